//! Measures loudness as video sites do (EBU R 128).

use ebur128::{EbuR128, Mode};

use super::SAMPLE_RATE;

pub struct LoudnessMeter(EbuR128);

impl LoudnessMeter {
    pub fn new() -> Result<Self, ebur128::Error> {
        EbuR128::new(2, SAMPLE_RATE, Mode::I | Mode::HISTOGRAM).map(Self)
    }

    /// Takes interleaved stereo samples.
    pub fn add(&mut self, samples: &[f32]) -> Result<(), ebur128::Error> {
        self.0.add_frames_f32(samples)
    }

    /// The loudness of all that was added, or `None` if that is silent or too short to tell.
    pub fn lufs(&self) -> Option<f64> {
        self.0.loudness_global().ok().filter(|lufs| lufs.is_finite())
    }
}
