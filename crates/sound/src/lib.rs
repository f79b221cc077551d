//! Synthesizes all sound, with no sample files. A [`Mixer`] fills any buffer, and [`Speakers`] runs one on the
//! system's sound device. Nothing here knows about the world.

mod ambience;
mod cue;
mod mixer;
mod music;
mod signal;
mod speakers;
mod voice;

#[cfg(test)]
mod tests;

pub use cue::Cue;
pub use mixer::{Mixer, Soundscape};
pub use speakers::Speakers;

/// Frames a second. A frame is a left sample and a right one.
pub const SAMPLE_RATE: u32 = 48_000;
