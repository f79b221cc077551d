//! Film. The director cuts a history into shots, and a production renders them into an encoder.
//! In the window, the same director takes an idle camera, and the studio saves what is on screen.

mod director;
mod encoder;
mod idle;
mod motion;
mod production;
mod recording;
mod shot;
mod studio;
mod subtitles;

#[cfg(test)]
mod tests;

pub use director::Brief;
pub use encoder::{Container, Encoder};
pub use production::{Production, Slide};
pub use shot::{Caption, Subject};
pub use studio::{Capture, Filming, Studio};

/// What the window adds to an off-screen picture.
pub fn plugin(app: &mut bevy::app::App) {
    app.add_plugins((idle::plugin, studio::plugin));
}
