//! Makes films and captures. `director` splits a history into shots, `FilmRenderer` draws them and
//! `VideoEncoder` writes the file. In the window, `idle_camera` uses the same framing while the user is away,
//! and `capture` saves what is on screen.

mod camera_path;
mod capture;
mod director;
mod encoder;
mod idle_camera;
mod live_recording;
mod renderer;
mod shot;
mod subtitles;

#[cfg(test)]
mod tests;

pub use capture::{CaptureAction, CaptureStatus, FilmProgress};
pub use director::FilmRequest;
pub use encoder::{VideoEncoder, VideoFormat};
pub use renderer::{FilmOverlay, FilmRenderer};
pub use shot::{ShotCaption, ShotSubject};

/// Adds the systems that only the on-screen window needs.
pub fn plugin(app: &mut bevy::app::App) {
    app.add_plugins((idle_camera::plugin, capture::plugin));
}
