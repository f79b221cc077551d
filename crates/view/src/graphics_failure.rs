//! Turns the panics and errors of Bevy and the graphics driver into errors that say what to do.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::pipelined_rendering::{RenderAppChannels, RenderExtractApp};
use bevy::render::renderer::RenderDevice;
use bevy::winit::{EventLoopProxyWrapper, WINIT_WINDOWS, WinitUserEvent};
use gilded_void_text::{clip, one_line};

const DRIVER_REMEDY: &str = if cfg!(windows) {
    "Install a driver for DirectX 12, or put WGPU_BACKEND=vulkan in a file named .env"
} else {
    "Install a driver for Vulkan or Metal (on Debian: mesa-vulkan-drivers and libxkbcommon-x11-0)"
};

/// Bevy panics when it finds no graphics adapter or cannot open the display.
pub fn start_graphics<T>(start: impl FnOnce() -> T) -> anyhow::Result<T> {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let started = catch_panic(start);
    panic::set_hook(usual_hook);
    started.map_err(|reason| {
        let reason = reason.trim_start_matches("called `Result::unwrap()` on an `Err` value: ");
        anyhow::anyhow!("cannot start the graphics ({reason}). {DRIVER_REMEDY}, or use `gilded-void run`, which needs none")
    })
}

/// The error is the panic's message. wgpu panics in many calls once its device is lost.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let message =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        clip(&one_line(message.unwrap_or("no reason given")), 160)
    })
}

/// Why a window closed by itself.
#[derive(Debug, Clone, Copy)]
pub enum WindowFailure {
    DeviceLost,
    OutOfMemory,
    Other,
}

impl fmt::Display for WindowFailure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::DeviceLost => {
                "the window closed because its GPU was lost. If that happens again, update the driver, or add --quality low"
            }
            Self::OutOfMemory => {
                "the window closed because the GPU ran out of memory. Add --quality low, or choose a smaller --model"
            }
            Self::Other => "the window closed on a graphics error. Try --quality low, or `gilded-void run`",
        })
    }
}

impl std::error::Error for WindowFailure {}

/// The first failure causes many more, so only it is reported.
#[derive(Resource, Default, Clone)]
struct FirstFailure(Arc<OnceLock<WindowFailure>>);

impl FirstFailure {
    fn get(&self) -> Option<WindowFailure> {
        self.0.get().copied()
    }

    /// A driver that runs out of memory may report that its device is lost, with this as the reason.
    fn report(&self, kind: WindowFailure, message: &str) {
        let is_full = message.to_lowercase().contains("out of memory");
        if self.0.set(if is_full { WindowFailure::OutOfMemory } else { kind }).is_ok() {
            error!("{message}");
        }
    }

    /// Does `work` unless the graphics have failed. A panic in it is a failure.
    fn guard(&self, work: impl FnOnce()) {
        if self.get().is_none()
            && let Err(message) = catch_panic(work)
        {
            self.report(WindowFailure::Other, &message);
        }
    }
}

/// Runs the app until its window is closed.
pub fn run_window(mut app: App) -> Result<(), WindowFailure> {
    let first = FirstFailure::default();
    app.insert_resource(first.clone()).add_systems(PreStartup, listen_to_device);
    silence_later_panics(first.clone());
    wake_on_panic(app.world().resource());
    guard_renderer(app.sub_app_mut(RenderApp), first.clone());
    exit_after_failure(app.sub_app_mut(RenderExtractApp), first.clone());
    if catch_panic(move || app.run()).is_ok_and(|exit| exit.is_success()) {
        return Ok(());
    }
    hide_windows();
    Err(first.get().unwrap_or(WindowFailure::Other))
}

/// Replaces Bevy's listeners. It reads them only at the next frame, and a panic often comes before that.
fn listen_to_device(device: Res<RenderDevice>, first: Res<FirstFailure>) {
    let (device, on_loss, on_error) = (device.wgpu_device(), first.clone(), first.clone());
    device.set_device_lost_callback(move |_, message| on_loss.report(WindowFailure::DeviceLost, &message));
    device.on_uncaptured_error(Arc::new(move |error| {
        on_error.report(WindowFailure::Other, &format!("{error}"))
    }));
}

fn silence_later_panics(first: FirstFailure) {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let file = info.location().map_or("", |place| place.file());
        let is_in_graphics = file.contains("wgpu") || file.contains("bevy_");
        if !is_in_graphics || first.get().is_none() {
            usual_hook(info);
        }
    }));
}

/// On Windows, winit holds a panic back until the next message, and a window that is still hidden gets none.
fn wake_on_panic(event_loop: &EventLoopProxyWrapper) {
    let (usual_hook, event_loop) = (panic::take_hook(), (**event_loop).clone());
    panic::set_hook(Box::new(move |info| {
        usual_hook(info);
        let _ = event_loop.send_event(WinitUserEvent::WakeUp);
    }));
}

#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
struct GuardedRender;

/// A failed renderer must never be dropped: its destructors panic, and a second panic aborts the program.
fn guard_renderer(renderer: &mut SubApp, first: FirstFailure) {
    if let Some(schedule) = renderer.update_schedule.replace(GuardedRender.intern()) {
        let first = first.clone();
        renderer.add_systems(GuardedRender, move |world: &mut World| {
            first.guard(|| world.run_schedule(schedule))
        });
    }
    if let Some(mut extract) = renderer.take_extract() {
        renderer.set_extract(move |main, render| first.guard(|| extract(main, render)));
    }
}

/// The handover to the render thread ends each frame. It is the last moment before Bevy drops everything.
fn exit_after_failure(handover: &mut SubApp, first: FirstFailure) {
    let Some(mut hand_over) = handover.take_extract() else { return };
    handover.set_extract(move |main, render| {
        if first.get().is_none() {
            hand_over(main, render);
        }
        if first.get().is_some() {
            std::mem::forget(main.remove_resource::<RenderAppChannels>());
            hide_windows();
            main.write_message(AppExit::error());
        }
    });
}

/// A renderer that is never dropped keeps its window open, with nothing to draw it.
fn hide_windows() {
    WINIT_WINDOWS.with_borrow(|all| all.windows.values().for_each(|window| window.set_visible(false)));
}
