//! Plays a film's music, cues and speech into buffers.

use gilded_void_sound::{Mixer, SAMPLE_RATE, VoiceOver};

use super::Film;
use super::voices::SPEECH_DELAY_SECONDS;

/// A millisecond. Each event begins at the start of such a block.
const BLOCK_FRAMES: u64 = SAMPLE_RATE as u64 / 1_000;
const FADE_OUT_SECONDS: f32 = 0.3;

pub struct Soundtrack {
    voice_over: VoiceOver,
    frames_played: u64,
    take: Option<usize>,
    has_cued: bool,
}

impl Soundtrack {
    pub fn new(seed: u64) -> Self {
        Self { voice_over: VoiceOver::new(Mixer::new(seed)), frames_played: 0, take: None, has_cued: false }
    }

    /// The interleaved stereo samples from where it has got to until `end`, which counts frames of sound.
    pub fn play_until(&mut self, film: &Film, end: u64) -> Vec<f32> {
        let mut samples = vec![0.0; 2 * end.saturating_sub(self.frames_played) as usize];
        for block in samples.chunks_mut(2 * BLOCK_FRAMES as usize) {
            let now = (self.frames_played as f64 / f64::from(SAMPLE_RATE)) as f32;
            let (index, take) = (film.take_at(now), &film.takes[film.take_at(now)]);
            if self.take.replace(index) != Some(index) {
                (self.voice_over.mixer.soundscape, self.has_cued) = (take.soundscape, false);
                self.voice_over
                    .say(take.speech.clone(), (SPEECH_DELAY_SECONDS * SAMPLE_RATE as f32) as usize);
            }
            if let Some((cue, share)) = take.cue
                && now >= take.starts + share * take.seconds
                && !std::mem::replace(&mut self.has_cued, true)
            {
                self.voice_over.mixer.play(cue);
            }
            self.voice_over.mixer.soundscape.volume =
                ((film.seconds() - now) / FADE_OUT_SECONDS).clamp(0.0, 1.0);
            self.voice_over.render(block);
            self.frames_played += block.len() as u64 / 2;
        }
        samples
    }
}
