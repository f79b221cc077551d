//! The window. Only this module knows Bevy, and it sees a world only through `history`.

mod bench;
mod bridge;
mod camera;
mod effects;
mod film;
mod island;
mod librarian;
mod link;
mod offscreen;
mod palette;
mod panels;
mod picking;
mod quality;
mod realm;
mod stage;
mod stopwatch;
mod story;
mod window;

use std::panic::{self, AssertUnwindSafe};

use bevy::app::{PluginGroupBuilder, TerminalCtrlCHandlerPlugin};
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy_egui::EguiPrimaryContextPass;

pub use bench::{benchmark, benchmark_film};
pub use film::{Brief, Container, Encoder, Filming, Production};
pub use link::{Choice, Host, Link};
pub use offscreen::{Still, adapter, render_still};
pub use quality::Quality;
pub use stopwatch::time_window;
pub use window::{check_display, show};

use self::story::Stories;

/// The order of a frame.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
enum Step {
    /// Hear from the world and from the panels.
    Listen,
    /// Take the user's pointer and keys.
    Steer,
    /// Move the islands and the camera.
    Show,
    /// Draw the panels, which ask for changes that the next frame's `Listen` carries out.
    Draw,
}

fn bevy_plugins() -> PluginGroupBuilder {
    // It calls a frame that is still on its way at closing an error. We report a lost picture ourselves.
    let filter = "bevy_render::view::window::screenshot=off".into();
    DefaultPlugins
        .set(LogPlugin { level: Level::ERROR, filter, ..default() })
        // Otherwise a frame can be shown before its shaders exist, with parts of the island missing.
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        // It would race our own handler, and whenever it won, Ctrl-C would end in a failure.
        .disable::<TerminalCtrlCHandlerPlugin>()
}

/// Everything that the window and an off-screen picture share. `quality` is `None` to suit the adapter.
fn assemble(app: &mut App, stories: Stories, quality: Option<Quality>) {
    app.insert_resource(stories).configure_sets(Update, (Step::Listen, Step::Steer, Step::Show).chain());
    app.add_plugins((
        bridge::plugin,
        quality::plugin(quality),
        stage::plugin,
        camera::plugin,
        picking::plugin,
        panels::plugin,
    ));
    // Our steps are short and run in order, so handing them to other threads costs more than they do.
    let on_one_thread = |schedule: &mut Schedule| _ = schedule.set_executor(SingleThreadedExecutor::new());
    app.edit_schedule(Update, on_one_thread).edit_schedule(EguiPrimaryContextPass, on_one_thread);
}

/// Bevy panics when it finds no graphics adapter or cannot open the display. This turns that
/// into an error with a remedy.
fn with_graphics<T>(start: impl FnOnce() -> T) -> anyhow::Result<T> {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let started = panic::catch_unwind(AssertUnwindSafe(start));
    panic::set_hook(usual_hook);
    started.map_err(|payload| {
        let said = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        anyhow::anyhow!(
            "cannot start the graphics ({}). Install a driver for Vulkan, Metal or DirectX 12 (on Debian: mesa-vulkan-drivers \
             and libxkbcommon-x11-0), or use `gilded-void run`, which needs none",
            crate::text::clip(&crate::text::one_line(said.unwrap_or("no reason given")), 160)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bevy_leaves_ctrl_c_to_us() {
        assert!(!bevy_plugins().enabled::<TerminalCtrlCHandlerPlugin>());
    }
}
