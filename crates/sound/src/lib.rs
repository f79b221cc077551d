//! Synthesizes all sound, with no sample files. A [`Mixer`] fills any buffer, `Speakers` runs one on the
//! system's sound device, and a [`VoiceOver`] lays speech over one. Nothing here knows about the world.

mod ambience;
mod cue;
#[cfg(not(target_family = "wasm"))]
mod loudness;
mod mixer;
mod music;
mod signal;
#[cfg(not(target_family = "wasm"))]
mod speakers;
mod voice;
mod voice_over;

#[cfg(test)]
mod tests;

pub use cue::Cue;
#[cfg(not(target_family = "wasm"))]
pub use loudness::LoudnessMeter;
pub use mixer::{Mixer, MixerMessage, Soundscape};
#[cfg(not(target_family = "wasm"))]
pub use speakers::Speakers;
pub use voice_over::VoiceOver;

/// Frames a second. A frame is a left sample and a right one.
pub const SAMPLE_RATE: u32 = 48_000;
