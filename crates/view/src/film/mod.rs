//! Makes films and captures.
//!
//! `moments` lists what could be told of a history, `story` picks one thread of it, and `director` turns that
//! into the text of a cut file. `Film::read` checks a cut against the log, whoever wrote it. `FilmRenderer` and
//! `Soundtrack` then give its frames and samples to `VideoEncoder`. In the window, `capture` saves what is on
//! screen.

mod capture;
mod casting;
mod chapters;
mod cut;
mod director;
mod encoder;
mod ffmpeg;
mod live_recording;
mod moments;
mod pins;
mod quotation;
mod renderer;
mod shot;
mod soundtrack;
mod story;
mod subtitles;
mod take;
mod voices;

#[cfg(test)]
mod tests;

pub use capture::plugin;
pub use director::{FilmRequest, plan_film};
pub use encoder::{VideoEncoder, VideoFormat, VideoSettings};
pub use pins::{Pin, Pins};
pub use renderer::{FilmRenderer, FilmStyle};
pub use take::Film;
pub use voices::Voices;
