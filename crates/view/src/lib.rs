//! Draws a world in a window, a picture or a film. This is the only crate that depends on Bevy, and it reads
//! a world only through `gilded_void_core::history`.

// What only films and the native window call is left unused in a browser.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

mod actors;
mod answers;
mod audience;
#[cfg(not(target_family = "wasm"))]
mod bench;
mod camera;
mod canvas;
mod diorama;
mod effects;
mod engine_bridge;
mod figure;
#[cfg(not(target_family = "wasm"))]
mod film;
#[cfg(not(target_family = "wasm"))]
mod frame_timing;
#[cfg(not(target_family = "wasm"))]
mod graphics_failure;
mod island;
mod log_reader;
#[cfg(not(target_family = "wasm"))]
mod offscreen;
mod palette;
mod panels;
mod picking;
mod quality;
mod realm;
mod settings;
#[cfg(not(target_family = "wasm"))]
mod settings_file;
mod sound;
mod stage;
#[cfg(not(target_family = "wasm"))]
mod still;
#[cfg(not(target_family = "wasm"))]
mod window;
mod wording;
mod world_link;
mod world_view;

use bevy::app::PluginGroupBuilder;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::log::{BoxedFmtLayer, Level, LogPlugin, tracing_subscriber};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy_egui::EguiPrimaryContextPass;

pub use audience::ChatLink;
#[cfg(not(target_family = "wasm"))]
pub use bench::benchmark;
pub use canvas::{CanvasOptions, CanvasReport, show_in_canvas};
#[cfg(not(target_family = "wasm"))]
pub use film::{
    Film, FilmRenderer, FilmRequest, FilmStyle, Pins, VideoEncoder, VideoFormat, VideoSettings, Voices,
    plan_film,
};
#[cfg(not(target_family = "wasm"))]
pub use frame_timing::time_window;
#[cfg(not(target_family = "wasm"))]
pub use graphics_failure::WindowFailure;
#[cfg(not(target_family = "wasm"))]
pub use offscreen::adapter;
pub use panels::FilmProgress;
pub use quality::Quality;
pub use settings::Settings;
pub use stage::SceneKind;
#[cfg(not(target_family = "wasm"))]
pub use still::{StillOptions, render_still};
#[cfg(not(target_family = "wasm"))]
pub use window::{WindowOptions, check_display, show};
pub use world_link::{Access, OpenWorldRequest, WorldHost, WorldLink};

use self::world_view::Playback;

/// The phases of a frame, in order.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
enum FrameSet {
    /// Apply updates from the engine and actions from the panels.
    Receive,
    /// Handle the pointer and the keyboard.
    Input,
    /// Update the islands and their actors.
    Scene,
    Camera,
    /// Draw the panels. The next frame's `Receive` applies the `UiAction`s that they emit.
    Panels,
}

fn bevy_plugins() -> PluginGroupBuilder {
    // Bevy logs an error if a screenshot is still in flight at exit. We report lost pictures ourselves.
    let filter = "bevy_render::view::window::screenshot=off".into();
    let plugins = DefaultPlugins
        .set(LogPlugin { level: Level::ERROR, filter, fmt_layer: plain_log, ..default() })
        // Otherwise a frame can be shown before its shaders exist, with parts of the island missing.
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() });
    // It would race our own handler, and Ctrl-C would exit with a failure whenever it won.
    #[cfg(not(target_family = "wasm"))]
    let plugins = plugins.disable::<bevy::app::TerminalCtrlCHandlerPlugin>();
    plugins
}

/// Bevy's own format writes colour codes even to a file, or to a console that shows them as text.
fn plain_log(_: &mut App) -> Option<BoxedFmtLayer> {
    Some(Box::new(tracing_subscriber::fmt::layer().with_ansi(false).with_writer(std::io::stderr)))
}

/// Adds what the window and off-screen rendering share. A `quality` of `None` picks one for the adapter.
fn add_shared_plugins(app: &mut App, playback: Playback, quality: Option<Quality>) {
    app.insert_resource(playback).configure_sets(
        Update,
        (FrameSet::Receive, FrameSet::Input, FrameSet::Scene, FrameSet::Camera).chain(),
    );
    app.add_plugins((
        engine_bridge::plugin,
        quality::plugin(quality),
        diorama::plugin,
        actors::plugin,
        camera::plugin,
        picking::plugin,
        panels::plugin,
    ));
    // Our systems are short and run in order, so handing them to other threads costs more than it saves.
    let on_one_thread = |schedule: &mut Schedule| _ = schedule.set_executor(SingleThreadedExecutor::new());
    app.edit_schedule(Update, on_one_thread).edit_schedule(EguiPrimaryContextPass, on_one_thread);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bevy_leaves_ctrl_c_to_us() {
        assert!(!bevy_plugins().enabled::<bevy::app::TerminalCtrlCHandlerPlugin>());
    }
}
