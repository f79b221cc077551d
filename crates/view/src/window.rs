//! Opens the on-screen window and limits its frame rate.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bevy::diagnostic::FrameCount;
use bevy::ecs::system::NonSendMarker;
use bevy::image::ImageType;
use bevy::prelude::*;
use bevy::render::render_resource::PipelineCache;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::render::{MainWorld, RenderApp};
use bevy::window::{WindowOccluded, WindowResizeConstraints};
use bevy::winit::{UpdateMode, WINIT_WINDOWS, WinitSettings};

use gilded_void_platform::env::variable;
use gilded_void_sound::Speakers;
use winit::window::Icon;

use super::audience::{self, Audience, ChatLink};
use super::engine_bridge::HostCalls;
use super::graphics_failure::{run_window, start_graphics};
use super::panels::UiState;
use super::world_view::Playback;
use super::{
    FrameSet, Quality, WorldHost, WorldLink, add_shared_plugins, bevy_plugins, film, quality, settings_file,
    sound, stage,
};

const TITLE: &str = "The Gilded Void";
/// A window that would take more of the screen than this is maximized.
const MAX_SCREEN_SHARE: f32 = 0.95;
const HIDDEN_FRAME_TIME: Duration = Duration::from_millis(250);
/// After this many frames, the renderer has requested the shaders that it needs.
const FIRST_FRAMES: u32 = 3;
const MAX_SHADER_WAIT: Duration = Duration::from_secs(5);

/// Fails if there is no display. Call it first, so that no world is created for a window that cannot open.
pub fn check_display() -> anyhow::Result<()> {
    let needs_server = cfg!(all(unix, not(target_os = "macos")));
    let servers = ["WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DISPLAY"];
    anyhow::ensure!(
        !needs_server || servers.into_iter().any(|name| variable(name).is_some()),
        "there is no display to open a window on (DISPLAY is not set, nor is WAYLAND_DISPLAY). Use `gilded-void run`, \
         which needs none"
    );
    Ok(())
}

#[derive(Default)]
pub struct WindowOptions {
    /// `None` picks one for the adapter.
    pub quality: Option<Quality>,
    pub is_stream: bool,
    pub chat: Option<ChatLink>,
}

/// Shows a world until the window is closed or `interrupted` is set. Once the window is open, an error is a
/// [`WindowFailure`](super::WindowFailure).
pub fn show(
    link: WorldLink,
    host: Arc<dyn WorldHost>,
    options: WindowOptions,
    interrupted: Arc<AtomicBool>,
) -> anyhow::Result<()> {
    let mut app = windowed(link, options.quality)?;
    let mut ui_state = app.world_mut().resource_mut::<UiState>();
    (ui_state.is_stream, ui_state.audience) = (options.is_stream, options.chat.map(Audience::new));
    app.world_mut().resource_mut::<HostCalls>().host = Some(host);
    let speakers = Arc::new(Speakers::open(app.world().resource::<Playback>().main.founding.seed));
    app.add_plugins((
        settings_file::plugin,
        sound::plugin(move |message| speakers.send(message)),
        film::plugin,
        audience::plugin,
    ))
    .add_systems(Update, limit_frame_rate);
    run(app, interrupted)
}

pub(super) fn windowed(link: WorldLink, quality: Option<Quality>) -> anyhow::Result<App> {
    start_graphics(|| {
        let window = Window {
            title: TITLE.into(),
            name: Some("gilded-void".into()),
            resolution: (1280, 720).into(),
            visible: false,
            resize_constraints: WindowResizeConstraints { min_width: 640.0, min_height: 360.0, ..default() },
            ..default()
        };
        let mut app = App::new();
        app.add_plugins(bevy_plugins().set(WindowPlugin { primary_window: Some(window), ..default() }));
        add_shared_plugins(&mut app, Playback::new(link), quality);
        app.add_plugins(stage::idle_camera::plugin)
            .add_systems(First, show_window.run_if(resource_added::<ReadyToShow>))
            .add_systems(Update, stage::camera::follow_beats.in_set(FrameSet::Scene));
        app.sub_app_mut(RenderApp).add_systems(ExtractSchedule, detect_ready_shaders);
        app
    })
}

pub(super) fn run(mut app: App, interrupted: Arc<AtomicBool>) -> anyhow::Result<()> {
    app.add_systems(First, move |mut exit: MessageWriter<AppExit>| {
        if interrupted.load(Ordering::Relaxed) {
            exit.write(AppExit::Success);
        }
    });
    Ok(run_window(app)?)
}

/// The window starts hidden, because a frame drawn without its shaders shows whatever was in memory.
#[derive(Resource)]
struct ReadyToShow;

fn detect_ready_shaders(mut main: ResMut<MainWorld>, pipelines: Res<PipelineCache>) {
    if main.contains_resource::<ReadyToShow>() || main.resource::<FrameCount>().0 < FIRST_FRAMES {
        return;
    }
    let is_late = main.resource::<Time<Real>>().elapsed() > MAX_SHADER_WAIT;
    if is_late || pipelines.waiting_pipelines().next().is_none() {
        main.insert_resource(ReadyToShow);
    }
}

/// This must happen within an update, whose end applies it. On Windows, Bevy runs no further update for a
/// window that is marked visible until the system has shown it.
fn show_window(mut window: Single<&mut Window>, _on_main_thread: NonSendMarker) {
    window.visible = true;
    WINIT_WINDOWS.with_borrow(|all| all.windows.values().for_each(|window| fit_to_desktop(window)));
}

fn fit_to_desktop(window: &winit::window::Window) {
    window.set_window_icon(icon());
    // Its size is logical, so at a scale of 150% it would reach under the task bar of a 1080p screen.
    let (size, screen) = (window.outer_size(), window.current_monitor().map(|monitor| monitor.size()));
    let fills = |side: u32, room: u32| side as f32 > MAX_SCREEN_SHARE * room as f32;
    if screen.is_some_and(|screen| fills(size.width, screen.width) || fills(size.height, screen.height)) {
        window.set_maximized(true);
    }
}

fn icon() -> Option<Icon> {
    let png = include_bytes!("../../../assets/icon/icon.png");
    let format = ImageType::Extension("png");
    let image = Image::from_buffer(png, format, default(), true, default(), default()).ok()?;
    let (width, height) = (image.width(), image.height());
    Icon::from_rgba(image.data?, width, height).ok()
}

/// Leaves the machine to the model, which needs it more. A hidden window draws nothing, and wakes only to
/// receive the engine's updates.
fn limit_frame_rate(
    mut occlusions: MessageReader<WindowOccluded>,
    mut is_covered: Local<bool>,
    _on_main_thread: NonSendMarker,
    (adapter, ui_state): (Res<RenderAdapterInfo>, Res<UiState>),
    mut settings: ResMut<WinitSettings>,
    mut camera: Single<&mut Camera>,
) {
    *is_covered = occlusions.read().last().map_or(*is_covered, |occlusion| occlusion.occluded);
    // Not every system counts a minimized window as covered.
    let is_minimized = WINIT_WINDOWS
        .with_borrow(|all| all.windows.values().any(|window| window.is_minimized() == Some(true)));
    // A stream is captured even while other windows cover it.
    let is_hidden = (*is_covered && !ui_state.is_stream) || is_minimized;
    camera.is_active = !is_hidden;
    if is_hidden {
        // With no frame to wait for, the event loop spins whatever its update mode.
        std::thread::sleep(HIDDEN_FRAME_TIME);
    }
    let every = |millis| UpdateMode::reactive_low_power(Duration::from_millis(millis));
    (settings.focused_mode, settings.unfocused_mode) = if quality::is_software(&adapter) {
        (every(80), every(80))
    } else {
        (UpdateMode::Continuous, every(33))
    };
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_icon_is_in_a_format_that_windows_take() {
        assert!(super::icon().is_some());
    }
}
