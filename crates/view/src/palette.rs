//! Defines every colour in the diorama and the panels.

use bevy::color::{ColorToComponents, Srgba};
use bevy::math::Vec3;
use bevy_egui::egui::Color32;
use gilded_void_core::world::CivId;

/// How the shader treats a colour. The numbers are repeated in `diorama.wgsl`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SurfaceKind {
    Plain = 0,
    /// Withers, and is tinted by whoever holds it.
    Ground = 1,
    /// Multiplied by its realm's colour.
    Faction = 2,
    /// Turns to iron under cruelty.
    Masonry = 3,
    Window = 4,
    /// Multiplied by the colour of its realm's harvest.
    Crop = 5,
    Leaf = 6,
    Water = 7,
    Gold = 8,
    /// Emits light, and is not itself lit.
    Light = 9,
    Shade = 10,
    Vapour = 11,
    Sky = 12,
    Star = 13,
    /// Lit partly from the eye, so that a face is never lost in shade.
    Figure = 14,
}

#[derive(Debug, Clone, Copy)]
pub struct Paint {
    hex: u32,
    gain: f32,
    pub surface: SurfaceKind,
}

impl Paint {
    pub fn linear(self) -> Vec3 {
        let [_, red, green, blue] = self.hex.to_be_bytes();
        bevy::color::LinearRgba::from(Srgba::rgb_u8(red, green, blue)).to_vec3() * self.gain
    }

    pub fn for_figure(self) -> Self {
        Self { surface: SurfaceKind::Figure, ..self }
    }

    /// The same colour, unaffected by any realm's state.
    pub fn plain(self) -> Self {
        Self { surface: SurfaceKind::Plain, ..self }
    }

    pub fn times(self, gain: f32) -> Self {
        Self { gain: self.gain * gain, ..self }
    }
}

macro_rules! paints {
    ($($surface:ident { $($name:ident = $hex:literal),+ $(,)? })+) => {
        $($(pub const $name: Paint = Paint { hex: $hex, gain: 1.0, surface: SurfaceKind::$surface };)+)+
    };
}

paints! {
    Ground { MEADOW = 0x86B04F, GRASS = 0x5F9A4A, MOSS = 0x477C48, SAND = 0xBDB27C, ROCK = 0x8A8296, SNOW = 0xF0ECF4 }
    Plain {
        EARTH = 0x6E4A36, CLIFF = 0x8B6A62, DEEP_ROCK = 0x675579, BOULDER = 0x918A9C, ROAD = 0xC2A47A, PAVING = 0xB5A186,
        TILTH = 0x7A5234, CRACK = 0x6E4822, TIMBER = 0x6B452C, CANVAS = 0xEADFC6, GRAIN = 0xF0BE45, SKIN = 0xE8B78F,
        STEEL = 0xC3C8D4, IRON = 0x24212B, BLOOD = 0xB3121A, BONE = 0xE9E4D6, RUIN = 0x8D8A99, CHAR = 0x433D48,
        IVY = 0x4F7F52, BLOSSOM = 0xF5A9C4, CLOUD = 0xA49BD0, SLATE = 0x4D5A78, THATCH = 0xC99A52, RAGS = 0x80705F, MARBLE = 0xD9D2DE,
        TEAL = 0x149C9C, CORAL = 0xFF8560, ORCHID = 0xD955AC, AZURE = 0x4478E6, LIME = 0x93C228, SAFFRON = 0xF2CE2E,
        TYRANNY = 0x8E1018,
        GREEN_CROP = 0x6FAE3A, RIPE_CROP = 0xF5C542, DEAD_CROP = 0x8A6436,
    }
    Figure {
        FAIR_SKIN = 0xF3CDB0, ROSY_SKIN = 0xE6AE8C, OLIVE_SKIN = 0xCE9A6C, TAN_SKIN = 0xB27A50, BROWN_SKIN = 0x8C5A3A,
        BLACK_HAIR = 0x2A2228, BROWN_HAIR = 0x5A3820, AUBURN_HAIR = 0x93401E, FAIR_HAIR = 0xD6A74E, GREY_HAIR = 0x9C9AA0,
        WHITE_HAIR = 0xE8E6E4, BLUE_EYES = 0x3F78B0, GREEN_EYES = 0x4B8250, BROWN_EYES = 0x5B371C, PUPIL = 0x15101A,
        LIPS = 0xA8504C, ERMINE = 0xF6F1E8, PARCHMENT = 0xF4E6BE, HOMESPUN = 0x9A7B55, WOAD = 0x5E7598, MADDER = 0xA45A44,
        LAUREL = 0x5C9A48, CHESTNUT = 0x8A4B28, SHROUD = 0x3B3448, VELVET = 0x431529, GRANITE = 0x77748A,
    }
    Faction { LIVERY = 0xFFFFFF }
    Masonry { PLASTER = 0xF3EAD8, ASHLAR = 0xC4C3C9, SANDSTONE = 0xFAEBC8, BRICK = 0xE3BE88, LOGS = 0x94663F, BASALT = 0x8B8F98 }
    Window { WINDOW = 0xFFC261, LAMPLIGHT = 0xFFA447 }
    Crop { CROP = 0xFFFFFF }
    Leaf { PINE = 0x2F6B4C, OAK = 0x5D9A3C, BIRCH = 0x9DB845, AUTUMN = 0xD59A38 }
    Water { SHALLOWS = 0x5CC2CC, DEEPS = 0x2A86BA }
    Gold { GOLD = 0xF5B02E }
    Light {
        HOLY = 0xFFCF6E, FLAME = 0xFF6A14, EMBER = 0xFFC933, WRATH = 0xFF1F14, GHOST = 0x9D7BFF, PRAYER = 0xBFDFFF,
        SPRAY = 0x9FDCF0, CRYSTAL = 0xFFB84D, GRID = 0x5CFFE0,
    }
    Shade { SHADOW = 0x0B0A24 }
    Vapour { SMOKE = 0x5A4F58, HEARTH_SMOKE = 0xE6E0EA, MIASMA = 0xA6F02A, DUST = 0xD9A862, FALLS = 0x9AD8F2 }
    Sky { ZENITH = 0x07061A, HORIZON = 0x231B4D, NEBULA = 0x4A2A5C, ABYSS = 0x080617 }
    Star { STARLIGHT = 0xDDE2FF }
}

/// A realm's own colour. `LIVERY` is the same, but changes with the realm's state.
pub fn livery(civ: CivId) -> Paint {
    [TEAL, CORAL, ORCHID, AZURE, LIME, SAFFRON][civ.index()]
}

/// The light at one time of day, in linear values that may exceed 1.
pub struct Daylight {
    pub sun: Vec3,
    pub sky: Vec3,
}

pub const DAY: Daylight = Daylight { sun: Vec3::new(1.22, 0.96, 0.64), sky: Vec3::new(0.25, 0.29, 0.48) };
pub const DUSK: Daylight = Daylight { sun: Vec3::new(1.15, 0.52, 0.26), sky: Vec3::new(0.24, 0.21, 0.42) };
pub const NIGHT: Daylight = Daylight { sun: Vec3::new(0.42, 0.55, 0.92), sky: Vec3::new(0.17, 0.21, 0.42) };

/// The panels' colours.
pub mod ink {
    use super::{CivId, Color32};

    pub const TEXT: Color32 = Color32::from_rgb(0xEC, 0xE6, 0xD8);
    pub const MUTED: Color32 = Color32::from_rgb(0xA2, 0x9C, 0xB8);
    pub const FAINT: Color32 = Color32::from_rgb(0x3A, 0x35, 0x58);
    pub const GOLD: Color32 = Color32::from_rgb(0xEF, 0xC3, 0x66);
    pub const OLD_GOLD: Color32 = Color32::from_rgb(0x6B, 0x57, 0x36);
    pub const DANGER: Color32 = Color32::from_rgb(0xFF, 0x6B, 0x66);
    pub const DREAD: Color32 = Color32::from_rgb(0xBC, 0xA4, 0xFF);
    pub const PRAYER: Color32 = Color32::from_rgb(0xB4, 0xD9, 0xFF);
    pub const GLASS: Color32 = Color32::from_rgba_premultiplied(0x0E, 0x0C, 0x20, 0xFF);
    pub const PANE: Color32 = Color32::from_rgb(0x13, 0x10, 0x28);
    pub const WELL: Color32 = Color32::from_rgb(0x08, 0x07, 0x14);
    pub const BUTTON: Color32 = Color32::from_rgb(0x24, 0x20, 0x3F);
    pub const CHOSEN: Color32 = Color32::from_rgb(0x4A, 0x3B, 0x25);
    /// In the order of `Action::ALL`.
    pub const ACTIONS: [Color32; 6] = [
        Color32::from_rgb(0xE8, 0x9F, 0x4A),
        Color32::from_rgb(0xA9, 0x8B, 0xE8),
        Color32::from_rgb(0x8F, 0xCF, 0x6B),
        DANGER,
        Color32::from_rgb(0x66, 0xB8, 0xF0),
        MUTED,
    ];

    pub fn realm(civ: CivId) -> Color32 {
        Color32::from_hex(gilded_void_core::chart::REALMS[civ.index()]).unwrap_or(TEXT)
    }
}
