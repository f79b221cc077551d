//! Turns the panics and errors of Bevy and the graphics driver into errors that say what to do.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use bevy::render::error_handler::{ErrorType, RenderErrorHandler, RenderErrorPolicy};
use bevy::winit::WINIT_WINDOWS;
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

#[derive(Resource, Default, Clone)]
struct FirstFailure(Arc<OnceLock<WindowFailure>>);

/// Runs the app until its window is closed.
pub fn run_window(mut app: App) -> Result<(), WindowFailure> {
    let first = FirstFailure::default();
    silence_wgpu_panics_after(first.clone());
    app.insert_resource(first.clone()).insert_resource(RenderErrorHandler(|error, main, _| {
        main.resource::<FirstFailure>().0.get_or_init(|| match error.ty {
            ErrorType::DeviceLost => WindowFailure::DeviceLost,
            ErrorType::OutOfMemory => WindowFailure::OutOfMemory,
            ErrorType::Validation | ErrorType::Internal => WindowFailure::Other,
        });
        hide_windows();
        main.write_message(AppExit::error());
        RenderErrorPolicy::StopRendering
    }));
    if catch_panic(move || app.run()).is_ok_and(|exit| exit.is_success()) {
        return Ok(());
    }
    hide_windows();
    WINIT_WINDOWS.with_borrow_mut(|all| all.windows.clear());
    Err(first.0.get().copied().unwrap_or(WindowFailure::Other))
}

/// A panic in wgpu leaks the surface, which keeps its window open with nothing to draw it.
fn hide_windows() {
    WINIT_WINDOWS.with_borrow(|all| all.windows.values().for_each(|window| window.set_visible(false)));
}

/// wgpu panics while it cleans up after a failure, which would bury the message that gives the cause.
fn silence_wgpu_panics_after(failure: FirstFailure) {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let is_in_wgpu = info.location().is_some_and(|place| place.file().contains("wgpu"));
        if !(is_in_wgpu && failure.0.get().is_some()) {
            usual_hook(info);
        }
    }));
}
