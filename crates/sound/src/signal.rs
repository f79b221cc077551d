//! Defines the parts that sounds are built from. Each advances by one sample when it is called.

use std::f32::consts::{PI, TAU};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

pub const RATE: f32 = super::SAMPLE_RATE as f32;

pub struct Noise(ChaCha8Rng);

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// From −1 to 1.
    pub fn white(&mut self) -> f32 {
        self.0.next_u32() as i32 as f32 / -(i32::MIN as f32)
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.white() + 1.0) / 2.0
    }

    /// Whether something that happens this often each second happens in this sample.
    pub fn happens(&mut self, per_second: f32) -> bool {
        self.between(0.0, RATE) < per_second
    }
}

/// Follows a target smoothly. It is also a gentle low-pass filter.
#[derive(Default, Clone, Copy)]
pub struct Smoothed(f32);

impl Smoothed {
    pub fn follow(&mut self, target: f32, seconds: f32) -> f32 {
        let next = self.0 + (target - self.0) / (seconds * RATE).max(1.0);
        // Arriving exactly keeps silence silent, and keeps slow subnormal floats out.
        self.0 = if (target - next).abs() < 1e-5 { target } else { next };
        self.0
    }
}

/// A state-variable filter, for frequencies well below a sixth of the sample rate.
#[derive(Default, Clone, Copy)]
pub struct BandPass {
    low: f32,
    band: f32,
}

impl BandPass {
    /// A smaller `width` rings more.
    pub fn filter(&mut self, input: f32, hertz: f32, width: f32) -> f32 {
        let step = TAU * hertz / RATE;
        self.low += step * self.band;
        self.band += step * (input - self.low - width * self.band);
        self.band * width
    }
}

/// Wanders between 0 and 1.
#[derive(Default, Clone, Copy)]
pub struct Wander {
    target: f32,
    stages: [Smoothed; 2],
}

impl Wander {
    pub fn next(&mut self, noise: &mut Noise, seconds: f32) -> f32 {
        if noise.happens(1.0 / seconds) {
            self.target = noise.between(0.0, 1.0);
        }
        self.stages.iter_mut().fold(self.target, |value, stage| stage.follow(value, seconds / 4.0))
    }
}

/// A small hall: four echoes that feed each other.
pub struct Reverb {
    lines: [(Vec<f32>, Smoothed); 4],
    position: usize,
}

impl Default for Reverb {
    fn default() -> Self {
        let lines = [2_903, 3_701, 4_561, 5_717].map(|length| (vec![0.0; length], Smoothed::default()));
        Self { lines, position: 0 }
    }
}

impl Reverb {
    pub fn process(&mut self, input: f32) -> [f32; 2] {
        self.position = self.position.wrapping_add(1);
        let echoes = self.lines.each_ref().map(|(line, _)| line[self.position % line.len()]);
        let shared = echoes.iter().sum::<f32>() / 2.0;
        for ((line, damping), echo) in self.lines.iter_mut().zip(echoes) {
            let at = self.position % line.len();
            line[at] = damping.follow(input + 0.76 * (echo - shared), 1.0 / (PI * 6_000.0));
        }
        [echoes[0] - echoes[2], echoes[1] - echoes[3]]
    }
}
