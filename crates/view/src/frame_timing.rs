//! Times the on-screen window: how long its first picture takes, and how much of a frame is our own code.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use anyhow::Context;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::winit::WinitSettings;
use bevy_egui::EguiPrimaryContextPass;
use parking_lot::Mutex;

use super::panels::{Tab, UiState};
use super::{FrameSet, WorldLink, window};

const FRAMES_PER_TAB: usize = 40;
/// The middle of the window has more colours than this once the island is drawn in it.
const MIN_ISLAND_COLOURS: usize = 1_000;

pub struct WindowTimes {
    pub first_picture: Duration,
    /// The medians of the tab on which our own systems take longest.
    pub own_systems: Duration,
    pub whole_frame: Duration,
}

#[derive(Default)]
struct FrameTimings {
    first_picture: Option<Instant>,
    running_since: Option<Instant>,
    this_frame: Duration,
    /// For each frame, the time in our own systems and the total.
    frames: Vec<[Duration; 2]>,
}

#[derive(Resource, Clone, Default)]
struct FrameTimer(Arc<Mutex<FrameTimings>>);

/// The time includes the call to `open`.
pub fn time_window(
    open: impl FnOnce() -> anyhow::Result<WorldLink>,
    interrupted: Arc<AtomicBool>,
) -> anyhow::Result<WindowTimes> {
    let (started, timer) = (Instant::now(), FrameTimer::default());
    let mut app = window::windowed(open()?, None)?;
    app.insert_resource(WinitSettings::continuous()).insert_resource(timer.clone());
    app.add_systems(Update, (start.before(FrameSet::Receive), stop.after(FrameSet::Camera)))
        .add_systems(Last, end_frame);
    app.add_systems(EguiPrimaryContextPass, (start.before(FrameSet::Panels), stop.after(FrameSet::Panels)));
    window::run(app, interrupted)?;

    let timings = timer.0.lock();
    let median = |frames: &[[Duration; 2]], which: usize| {
        let mut times: Vec<Duration> = frames.iter().map(|frame| frame[which]).collect();
        times.sort();
        times[times.len() / 2]
    };
    let tabs = timings.frames.chunks(FRAMES_PER_TAB).map(|frames| (median(frames, 0), median(frames, 1)));
    let is_complete = timings.frames.len() >= FRAMES_PER_TAB * Tab::ALL.len();
    let ((own_systems, whole_frame), shown) = (tabs.max().zip(timings.first_picture))
        .filter(|_| is_complete)
        .context("the window was closed before every tab was timed. Leave it to close itself")?;
    Ok(WindowTimes { first_picture: shown - started, own_systems, whole_frame })
}

fn start(timer: Res<FrameTimer>) {
    timer.0.lock().running_since = Some(Instant::now());
}

fn stop(timer: Res<FrameTimer>) {
    let timings = &mut *timer.0.lock();
    timings.this_frame += timings.running_since.take().map_or(Duration::ZERO, |since| since.elapsed());
}

fn end_frame(
    mut commands: Commands,
    timer: Res<FrameTimer>,
    time: Res<Time<Real>>,
    window: Single<&Window>,
    mut ui_state: ResMut<UiState>,
    mut exit: MessageWriter<AppExit>,
) {
    let timings = &mut *timer.0.lock();
    let own = std::mem::take(&mut timings.this_frame);
    if timings.first_picture.is_none() {
        if window.visible {
            commands.spawn(Screenshot::primary_window()).observe(detect_island);
        }
        return;
    }
    timings.frames.push([own, time.delta()]);
    ui_state.tab = Tab::ALL.get(timings.frames.len() / FRAMES_PER_TAB).copied();
    if ui_state.tab.is_none() {
        exit.write(AppExit::Success);
    }
}

fn detect_island(captured: On<ScreenshotCaptured>, timer: Res<FrameTimer>) {
    let (image, width) = (&captured.image, captured.image.width() as usize);
    let rows = image.data.iter().flat_map(|bytes| bytes.as_chunks::<4>().0.chunks(width));
    let band = rows.skip(image.height() as usize * 2 / 5).take(image.height() as usize / 8);
    if band.flat_map(|row| &row[width / 4..width * 3 / 4]).collect::<BTreeSet<_>>().len() > MIN_ISLAND_COLOURS
    {
        timer.0.lock().first_picture.get_or_insert_with(Instant::now);
    }
}
