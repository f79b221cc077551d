//! Computes the shader's light and colours from the time of day and the gauges.

use std::f32::consts::TAU;

use bevy::prelude::*;
use gilded_void_core::world::{CivId, MAX_REALMS};

use super::material::SceneUniform;
use super::{Gauge, GaugeValues};
use crate::Quality;
use crate::island::{SUN, smoothstep};
use crate::palette::{self, DAY, DUSK, NIGHT};

const SECONDS_PER_DAY: f32 = 360.0;
/// The shader's clock wraps after this many seconds, before its floats lose precision.
const CLOCK_WRAP: f32 = 7_200.0;

/// Animation time. It runs even while the world is paused, but the hour does not.
#[derive(Resource, Clone, Copy)]
pub struct DioramaClock {
    pub seconds: f32,
    /// From 0 to 24.
    pub hour: f32,
    /// From 0 to 1, over a year that begins and ends in summer.
    pub season: f32,
}

impl Default for DioramaClock {
    fn default() -> Self {
        Self { seconds: 0.0, hour: 9.0, season: 0.0 }
    }
}

impl DioramaClock {
    pub fn advance(&mut self, seconds: f32, is_playing: bool) {
        self.seconds = (self.seconds + seconds) % CLOCK_WRAP;
        if is_playing {
            self.hour = (self.hour + seconds * 24.0 / SECONDS_PER_DAY) % 24.0;
        }
    }

    /// Toward a sun that moves. It stays in front of the island, and the moon takes the same path back.
    pub(super) fn sun(&self) -> Vec3 {
        let past_noon = (self.hour - 12.0) / 24.0 * TAU;
        let (azimuth, elevation) = (-0.55 - 0.85 * past_noon.sin(), 0.62 + 0.2 * (2.0 * past_noon).cos());
        Quat::from_euler(EulerRot::YXZ, azimuth, -elevation, 0.0) * Vec3::Z
    }

    /// From 0 by day to 1 at midnight.
    fn night(&self) -> f32 {
        ((self.hour / 24.0 * TAU).cos()).remap(0.05, 0.8, 0.0, 1.0).clamp(0.0, 1.0)
    }
}

pub fn scene(gauges: &GaugeValues, clock: &DioramaClock, quality: Quality) -> SceneUniform {
    let season = |peak: f32| smoothstep(0.2, 0.05, (clock.season - peak).abs());
    let night = clock.night();
    let (from, to, share) =
        if night < 0.5 { (DAY, DUSK, night * 2.0) } else { (DUSK, NIGHT, night * 2.0 - 1.0) };
    let sides: [CivId; MAX_REALMS] = std::array::from_fn(|index| CivId(index as u8));
    let anywhere = |gauge: Gauge| sides.iter().map(|side| gauges[gauge.of(*side)]).fold(0.0, f32::max);
    let dimming = 1.0
        - 0.45
            * anywhere(Gauge::Prayer).max(0.5 * anywhere(Gauge::Burning)).max(0.5 * anywhere(Gauge::Decree));
    let read = |side: CivId| move |gauge: Gauge| gauges[gauge.of(side)];
    SceneUniform {
        sun: if quality.has_shadows() { clock.sun() } else { SUN }.extend(clock.seconds),
        season: vec4(season(0.4), season(0.6), season(0.8), 0.0),
        sunlight: (from.sun.lerp(to.sun, share) * dimming).extend(night),
        skylight: (from.sky.lerp(to.sky, share) * (0.4 + 0.6 * dimming)).extend(quality.glow()),
        faction: sides.map(|side| {
            let read = read(side);
            palette::livery(side)
                .linear()
                .lerp(palette::TYRANNY.linear(), read(Gauge::Cruelty).powf(0.7))
                .extend(read(Gauge::Land))
        }),
        crop: sides.map(|side| {
            let read = read(side);
            let ripeness = read(Gauge::Surplus).max(read(Gauge::Stores) * 0.4);
            let healthy = palette::GREEN_CROP.linear().lerp(palette::RIPE_CROP.linear(), ripeness);
            healthy
                .lerp(palette::DEAD_CROP.linear(), (0.55 * read(Gauge::Drought)).max(read(Gauge::Hunger)))
                .extend(read(Gauge::Stability))
        }),
        blight: sides.map(|side| {
            let read = read(side);
            // A dry year turns the grass ochre; only hunger strips it bare.
            let parched = (0.7 * read(Gauge::Drought) + 0.8 * read(Gauge::Hunger)).min(1.0);
            vec4(
                parched,
                read(Gauge::Plague),
                read(Gauge::Cruelty) * (1.0 - 0.6 * read(Gauge::Hunger)),
                read(Gauge::Burning),
            )
        }),
        dials: std::array::from_fn(|row| Vec4::from_slice(&gauges.0[row * 4..])),
    }
}
