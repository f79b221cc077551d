//! Lays speech over a [`Mixer`], which is turned down beneath it.

use std::sync::Arc;

use super::Mixer;
use super::signal::Smoothed;

/// The share of the mixer's level that speech takes away.
const DUCKING: f32 = 0.68;
const DUCK_SECONDS: f32 = 0.03;
/// Slow, so that the music does not surge between one line and the next.
const RECOVERY_SECONDS: f32 = 0.5;

pub struct VoiceOver {
    pub mixer: Mixer,
    line: Arc<[f32]>,
    /// The next sample of `line`. It is negative until the line begins.
    position: isize,
    ducking: Smoothed,
}

impl VoiceOver {
    pub fn new(mixer: Mixer) -> Self {
        Self { mixer, line: Arc::default(), position: 0, ducking: Smoothed::default() }
    }

    /// The mixer is turned down at once, and the mono `line` begins `delay` frames later.
    pub fn say(&mut self, line: Arc<[f32]>, delay: usize) {
        (self.line, self.position) = (line, -delay.cast_signed());
    }

    /// Fills a buffer of interleaved stereo samples.
    pub fn render(&mut self, samples: &mut [f32]) {
        self.mixer.render(samples);
        for frame in samples.chunks_exact_mut(2) {
            let is_speaking = !self.line.is_empty() && self.position < self.line.len().cast_signed();
            let ducking = match is_speaking {
                true => self.ducking.follow(DUCKING, DUCK_SECONDS),
                false => self.ducking.follow(0.0, RECOVERY_SECONDS),
            };
            let speech = usize::try_from(self.position).ok().and_then(|at| self.line.get(at)).unwrap_or(&0.0);
            frame.iter_mut().for_each(|sample| *sample = *sample * (1.0 - ducking) + speech);
            self.position += isize::from(is_speaking);
        }
    }
}
