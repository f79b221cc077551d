//! Renders one picture of a year, or of one of its beats.

use anyhow::Context;
use gilded_void_core::world::CivId;

use super::camera::{DirectorOrbit, Orbit};
use super::diorama::DioramaClock;
use super::island::IslandLayout;
use super::offscreen::{OffscreenRenderer, png};
use super::panels::UiState;
use super::stage::camera::shot;
use super::stage::{BeatKind, Stage};
use super::world_view::Playback;
use super::{Quality, WorldLink};

/// How far into its beat a picture is taken.
const STILL_SHARE: f32 = 0.56;

pub struct StillOptions {
    pub size: (u32, u32),
    pub has_panels: bool,
    pub quality: Quality,
    /// From 0 to 24.
    pub hour: f32,
    pub close_on: Option<CivId>,
    pub scene: Option<StillScene>,
}

/// A kind of beat that a picture can show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StillScene {
    Petition,
    Order,
    Deed,
    Verdict,
    Letter,
    Grain,
    Pact,
    Betrayal,
    Battle,
    Prayer,
    Death,
    Accession,
}

impl StillScene {
    pub const ALL: [Self; 12] = [
        Self::Petition,
        Self::Order,
        Self::Deed,
        Self::Verdict,
        Self::Letter,
        Self::Grain,
        Self::Pact,
        Self::Betrayal,
        Self::Battle,
        Self::Prayer,
        Self::Death,
        Self::Accession,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Petition => "petition",
            Self::Order => "order",
            Self::Deed => "deed",
            Self::Verdict => "verdict",
            Self::Letter => "letter",
            Self::Grain => "grain",
            Self::Pact => "pact",
            Self::Betrayal => "betrayal",
            Self::Battle => "battle",
            Self::Prayer => "prayer",
            Self::Death => "death",
            Self::Accession => "accession",
        }
    }

    fn of(kind: BeatKind) -> Option<Self> {
        Some(match kind {
            BeatKind::Petition => Self::Petition,
            BeatKind::Order => Self::Order,
            BeatKind::Deed => Self::Deed,
            BeatKind::Verdict { .. } => Self::Verdict,
            BeatKind::Letter { .. } => Self::Letter,
            BeatKind::Grain { .. } => Self::Grain,
            BeatKind::Pact(_) => Self::Pact,
            BeatKind::Betrayal(_) => Self::Betrayal,
            BeatKind::Battle(_) => Self::Battle,
            BeatKind::Prayer => Self::Prayer,
            BeatKind::Death => Self::Death,
            BeatKind::Accession => Self::Accession,
            _ => return None,
        })
    }

    /// The index of the first such beat, in one realm or in any.
    fn find(self, stage: &Stage, civ: Option<CivId>) -> anyhow::Result<usize> {
        let in_realm = || {
            stage
                .beats()
                .iter()
                .map(|beat| Self::of(beat.kind).filter(|_| civ.is_none_or(|civ| civ == beat.civ)))
        };
        in_realm().position(|scene| scene == Some(self)).with_context(|| {
            let there = Self::ALL.into_iter().filter(|scene| in_realm().any(|it| it == Some(*scene)));
            let remedy = match gilded_void_text::listed(there.map(Self::name)) {
                names if names.is_empty() => "Choose a later year with --at".into(),
                names => format!("It has {names}. Choose one of those, or another year with --at"),
            };
            format!("year {} has no {} scene. {remedy}", stage.tick().unwrap_or_default(), self.name())
        })
    }
}

/// Draws `link.opening` and returns the bytes of a PNG file.
pub fn render_still(link: WorldLink, still: &StillOptions) -> anyhow::Result<Vec<u8>> {
    let layout = IslandLayout::for_realms(link.opening.present.world.realms.len());
    let stage = Stage::of(&link.founding, &link.opening);
    let beat = still.scene.map(|scene| scene.find(&stage, still.close_on)).transpose()?;
    let mut renderer = OffscreenRenderer::new(
        link,
        still.size,
        Some(still.quality),
        UiState::for_offscreen(still.has_panels),
    )?;
    renderer.world().insert_resource(DioramaClock { seconds: 20.0, hour: still.hour, season: 0.0 });
    renderer
        .world()
        .insert_resource(still.close_on.map_or_else(Orbit::default, |civ| Orbit::close_on(layout, civ)));
    if let Some(index) = beat {
        let mut playback = renderer.world().resource_mut::<Playback>();
        playback.stage = stage;
        playback.stage.freeze(index, STILL_SHARE);
        let orbit = playback.stage.current().map(|(beat, elapsed)| shot(&playback.main, beat, elapsed));
        renderer.world().insert_resource(DirectorOrbit(orbit));
    }
    renderer.settle()?;
    png(renderer.image()?)
}
