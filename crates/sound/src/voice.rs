//! Defines a voice: one tone or one burst of noise, which swells and dies away.

use std::f32::consts::TAU;

use super::signal::{BandPass, Noise, RATE};

/// Any quicker start would be heard as a click.
const SHORTEST_ATTACK: f32 = 0.004;
const INAUDIBLE: f32 = 1e-4;

#[derive(Clone, Copy)]
pub struct Voice {
    hertz: f32,
    gain: f32,
    /// What the gain is multiplied by in each sample.
    decay: f32,
    attack_samples: f32,
    /// Negative until it begins.
    age_samples: i32,
    /// From 0 to 1.
    phase: f32,
    noise_filter: Option<BandPass>,
}

impl Voice {
    /// It falls to about a third of `gain` in `seconds`.
    pub fn tone(hertz: f32, gain: f32, seconds: f32) -> Self {
        let (decay, attack_samples) = ((-1.0 / (seconds * RATE)).exp(), SHORTEST_ATTACK * RATE);
        Self { hertz, gain, decay, attack_samples, age_samples: 0, phase: 0.0, noise_filter: None }
    }

    pub fn noise(hertz: f32, gain: f32, seconds: f32) -> Self {
        Self { noise_filter: Some(BandPass::default()), ..Self::tone(hertz, gain, seconds) }
    }

    /// One tone for each `(ratio, gain)`. The higher ones die sooner, as in any struck or plucked thing.
    pub fn chord(hertz: f32, seconds: f32, partials: &[(f32, f32)]) -> impl Iterator<Item = Self> {
        partials.iter().map(move |(ratio, gain)| Self::tone(hertz * ratio, *gain, seconds / ratio.sqrt()))
    }

    pub fn after(self, seconds: f32) -> Self {
        Self { age_samples: self.age_samples - (seconds * RATE) as i32, ..self }
    }

    pub fn swelling(self, seconds: f32) -> Self {
        Self { attack_samples: seconds.max(SHORTEST_ATTACK) * RATE, ..self }
    }

    pub fn is_over(&self) -> bool {
        self.gain < INAUDIBLE
    }

    pub fn next(&mut self, noise: &mut Noise) -> f32 {
        self.age_samples += 1;
        if self.age_samples <= 0 {
            return 0.0;
        }
        let rise = (self.age_samples as f32 / self.attack_samples).min(1.0);
        self.gain *= self.decay;
        self.phase = (self.phase + self.hertz / RATE).fract();
        let wave = match &mut self.noise_filter {
            Some(filter) => filter.filter(noise.white(), self.hertz, 0.7),
            None => (self.phase * TAU).sin(),
        };
        wave * self.gain * rise * rise * (3.0 - 2.0 * rise)
    }
}
