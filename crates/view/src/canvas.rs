//! Shows a world in a page's canvas. The page does all that needs the browser: the network, storage and sound.

use bevy::prelude::*;
use bevy::render::error_handler::{RenderErrorHandler, RenderErrorPolicy};
use gilded_void_core::world::Tick;
use gilded_void_sound::MixerMessage;
use serde::Serialize;

use super::panels::UiState;
use super::settings::Settings;
use super::world_view::Playback;
use super::{FrameSet, WorldLink, add_shared_plugins, bevy_plugins, sound, stage};

pub struct CanvasOptions {
    /// A CSS selector.
    pub canvas: String,
    pub settings: Settings,
    /// The year to open at.
    pub year: Option<Tick>,
    pub is_paused: bool,
}

/// What the page needs to know after each frame, for its address, its storage and screen readers.
#[derive(Clone, PartialEq, Serialize)]
pub struct CanvasReport {
    /// `None` while the year that is asked for is still being read.
    pub year: Option<Tick>,
    pub is_live: bool,
    /// The words of the letter that is open, or else of the scene that is playing.
    pub words: String,
    pub settings: Settings,
    pub has_failed: bool,
}

#[derive(Resource)]
struct GraphicsFailure;

/// In a browser this returns at once, and the frames follow.
pub fn show_in_canvas(
    link: WorldLink,
    options: CanvasOptions,
    speakers: fn(MixerMessage),
    report: fn(CanvasReport),
) {
    let window = Window { canvas: Some(options.canvas), fit_canvas_to_parent: true, ..default() };
    let mut playback = Playback::new(link);
    match (options.year, options.is_paused) {
        (Some(year), false) => playback.play_from(year),
        (Some(year), true) => playback.seek(year),
        (None, _) => {}
    }
    let mut app = App::new();
    app.add_plugins(bevy_plugins().set(WindowPlugin { primary_window: Some(window), ..default() }));
    add_shared_plugins(&mut app, playback, None);
    // Bevy's own handler would end the app before the page had heard why.
    app.insert_resource(RenderErrorHandler(|_, world, _| {
        world.insert_resource(GraphicsFailure);
        RenderErrorPolicy::StopRendering
    }));
    app.world_mut().resource_mut::<UiState>().settings = options.settings;
    app.add_plugins((stage::idle_camera::plugin, sound::plugin(speakers)))
        .add_systems(Update, stage::camera::follow_beats.in_set(FrameSet::Scene))
        .add_systems(
            Last,
            move |playback: Res<Playback>, ui_state: Res<UiState>, failure: Option<Res<GraphicsFailure>>| {
                report(CanvasReport {
                    year: playback.main.is_loaded().then(|| playback.main.shown().tick()),
                    is_live: playback.main.is_live() && !playback.main.is_recording,
                    words: ui_state
                        .open_letter()
                        .or_else(|| Some(playback.stage.current()?.0.to_string()))
                        .unwrap_or_default(),
                    settings: ui_state.settings.clone(),
                    has_failed: failure.is_some(),
                })
            },
        );
    app.run();
}
