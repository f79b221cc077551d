//! Computes the shader's light and colours from the time of day and the gauges.

use std::f32::consts::TAU;

use bevy::prelude::*;
use gilded_void_core::world::{CivId, MAX_REALMS};

use super::material::SceneUniform;
use super::{Gauge, GaugeValues};
use crate::island::SUN;
use crate::palette::{self, DAY, DUSK, NIGHT};

const SECONDS_PER_DAY: f32 = 360.0;
/// The shader's clock wraps after this many seconds, before its floats lose precision.
const CLOCK_WRAP: f32 = 7_200.0;

/// Animation time, which runs even while the world is paused.
#[derive(Resource, Clone, Copy)]
pub struct DioramaClock {
    pub seconds: f32,
    /// From 0 to 24.
    pub hour: f32,
}

impl Default for DioramaClock {
    fn default() -> Self {
        Self { seconds: 0.0, hour: 9.0 }
    }
}

impl DioramaClock {
    pub fn advance(&mut self, seconds: f32) {
        self.seconds = (self.seconds + seconds) % CLOCK_WRAP;
        self.hour = (self.hour + seconds * 24.0 / SECONDS_PER_DAY) % 24.0;
    }

    /// Nights are short, because the island is hard to read in the dark.
    fn night(&self) -> f32 {
        ((self.hour / 24.0 * TAU).cos()).remap(0.05, 0.8, 0.0, 1.0).clamp(0.0, 1.0)
    }
}

/// `glow` is how far past white a light may go, which matters only with bloom.
pub fn scene(gauges: &GaugeValues, clock: &DioramaClock, glow: f32) -> SceneUniform {
    let night = clock.night();
    let (from, to, share) =
        if night < 0.5 { (DAY, DUSK, night * 2.0) } else { (DUSK, NIGHT, night * 2.0 - 1.0) };
    let sides: [CivId; MAX_REALMS] = std::array::from_fn(|index| CivId(index as u8));
    let anywhere = |gauge: Gauge| sides.iter().map(|side| gauges[gauge.of(*side)]).fold(0.0, f32::max);
    let dimming = 1.0
        - 0.62
            * anywhere(Gauge::Prayer).max(0.5 * anywhere(Gauge::Burning)).max(0.5 * anywhere(Gauge::Decree));
    let read = |side: CivId| move |gauge: Gauge| gauges[gauge.of(side)];
    SceneUniform {
        sun: SUN.extend(clock.seconds),
        sunlight: (from.sun.lerp(to.sun, share) * dimming).extend(night),
        skylight: (from.sky.lerp(to.sky, share) * (0.4 + 0.6 * dimming)).extend(glow),
        faction: sides.map(|side| {
            let read = read(side);
            palette::livery(side)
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
