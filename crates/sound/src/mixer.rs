//! Mixes the ambience, the music and the cues. The same seed and the same calls give the same samples.

use super::Cue;
use super::ambience::Ambience;
use super::music::Music;
use super::signal::{Noise, Reverb, Smoothed};
use super::voice::Voice;

/// No sample is louder than this, which is 1 dB below full scale.
pub(super) const CEILING: f32 = 0.89;
/// Further cues are dropped, so that a flood of them cannot stall the device.
const MAX_VOICES: usize = 160;
const VOLUME_SECONDS: f32 = 0.012;

/// What there is to hear. Each field runs from 0 to 1.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Soundscape {
    pub volume: f32,
    /// Beyond the usual breeze.
    pub wind: f32,
    pub town: f32,
    pub fire: f32,
    pub march: f32,
    pub stability: f32,
    pub harshness: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MixerMessage {
    Soundscape(Soundscape),
    Cue(Cue),
}

pub struct Mixer {
    pub soundscape: Soundscape,
    noise: Noise,
    ambience: Ambience,
    music: Music,
    voices: Vec<Voice>,
    reverb: Reverb,
    volume: Smoothed,
}

impl Mixer {
    pub fn new(seed: u64) -> Self {
        Self {
            soundscape: Soundscape::default(),
            noise: Noise::new(seed),
            ambience: Ambience::default(),
            music: Music::default(),
            voices: Vec::with_capacity(2 * MAX_VOICES),
            reverb: Reverb::default(),
            volume: Smoothed::default(),
        }
    }

    pub fn apply(&mut self, message: MixerMessage) {
        match message {
            MixerMessage::Soundscape(soundscape) => self.soundscape = soundscape,
            MixerMessage::Cue(cue) => self.play(cue),
        }
    }

    /// The cue begins with the next sample.
    pub fn play(&mut self, cue: Cue) {
        if self.voices.len() < MAX_VOICES && self.soundscape.volume > 0.0 {
            self.voices.extend(cue.voices());
        }
    }

    /// Fills a buffer of interleaved stereo samples.
    pub fn render(&mut self, samples: &mut [f32]) {
        for frame in samples.chunks_exact_mut(2) {
            // Loudness is heard roughly as the square root of amplitude.
            let volume = self.volume.follow(self.soundscape.volume.powi(2), VOLUME_SECONDS);
            if volume == 0.0 {
                self.voices.clear();
                frame.fill(0.0);
                continue;
            }
            self.music.advance(&self.soundscape, &mut self.noise, &mut self.voices);
            let bed = self.ambience.next(&self.soundscape, &mut self.noise, &mut self.voices);
            let dry: f32 = self.voices.iter_mut().map(|voice| voice.next(&mut self.noise)).sum();
            self.voices.retain(|voice| !voice.is_over());
            for ((sample, bed), wet) in frame.iter_mut().zip(bed).zip(self.reverb.process(dry)) {
                *sample = (1.4 * (bed + dry + 0.16 * wet)).tanh() * CEILING * volume;
            }
        }
    }
}
