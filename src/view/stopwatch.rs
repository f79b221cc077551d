//! Timing the real window: its first picture, and the share of a frame that is our own code.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Context;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::winit::WinitSettings;
use bevy_egui::EguiPrimaryContextPass;

use super::panels::{Desk, Tab};
use super::{Link, Step, window};
use crate::sync::lock;

const FRAMES_FOR_EACH_TAB: usize = 40;
/// The middle of the window has more colours than this once the island is drawn in it.
const COLOURS_OF_AN_ISLAND: usize = 1_000;

pub struct WindowTimes {
    pub first_picture: Duration,
    /// The medians of the tab on which our own systems take longest.
    pub own_systems: Duration,
    pub whole_frame: Duration,
}

#[derive(Default)]
struct Laps {
    first_picture: Option<Instant>,
    running_since: Option<Instant>,
    this_frame: Duration,
    /// Our own time, and the whole frame's.
    frames: Vec<[Duration; 2]>,
}

#[derive(Resource, Clone, Default)]
struct Stopwatch(Arc<Mutex<Laps>>);

/// The clock starts before `open` does.
pub fn time_window(
    open: impl FnOnce() -> anyhow::Result<Link>,
    interrupted: Arc<AtomicBool>,
) -> anyhow::Result<WindowTimes> {
    let (started, stopwatch) = (Instant::now(), Stopwatch::default());
    let mut app = window::windowed(open()?, None)?;
    app.insert_resource(WinitSettings::continuous()).insert_resource(stopwatch.clone());
    app.add_systems(Update, (start.before(Step::Listen), stop.after(Step::Show))).add_systems(Last, lap);
    app.add_systems(EguiPrimaryContextPass, (start.before(Step::Draw), stop.after(Step::Draw)));
    window::run(app, interrupted)?;

    let laps = lock(&stopwatch.0);
    let median = |frames: &[[Duration; 2]], which: usize| {
        let mut times: Vec<Duration> = frames.iter().map(|frame| frame[which]).collect();
        times.sort();
        times[times.len() / 2]
    };
    let tabs = laps.frames.chunks(FRAMES_FOR_EACH_TAB).map(|frames| (median(frames, 0), median(frames, 1)));
    let is_complete = laps.frames.len() >= FRAMES_FOR_EACH_TAB * Tab::ALL.len();
    let ((own_systems, whole_frame), shown) = (tabs.max().zip(laps.first_picture))
        .filter(|_| is_complete)
        .context("the window was closed before every tab was timed. Leave it to close itself")?;
    Ok(WindowTimes { first_picture: shown - started, own_systems, whole_frame })
}

fn start(stopwatch: Res<Stopwatch>) {
    lock(&stopwatch.0).running_since = Some(Instant::now());
}

fn stop(stopwatch: Res<Stopwatch>) {
    let laps = &mut *lock(&stopwatch.0);
    laps.this_frame += laps.running_since.take().map_or(Duration::ZERO, |since| since.elapsed());
}

fn lap(
    mut commands: Commands,
    stopwatch: Res<Stopwatch>,
    time: Res<Time<Real>>,
    window: Single<&Window>,
    mut desk: ResMut<Desk>,
    mut exit: MessageWriter<AppExit>,
) {
    let laps = &mut *lock(&stopwatch.0);
    let own = std::mem::take(&mut laps.this_frame);
    if laps.first_picture.is_none() {
        if window.visible {
            commands.spawn(Screenshot::primary_window()).observe(look_for_the_island);
        }
        return;
    }
    laps.frames.push([own, time.delta()]);
    desk.tab = Tab::ALL.get(laps.frames.len() / FRAMES_FOR_EACH_TAB).copied();
    if desk.tab.is_none() {
        exit.write(AppExit::Success);
    }
}

fn look_for_the_island(captured: On<ScreenshotCaptured>, stopwatch: Res<Stopwatch>) {
    let (image, width) = (&captured.image, captured.image.width() as usize);
    let rows = image.data.iter().flat_map(|bytes| bytes.as_chunks::<4>().0.chunks(width));
    let band = rows.skip(image.height() as usize * 2 / 5).take(image.height() as usize / 8);
    if band.flat_map(|row| &row[width / 4..width * 3 / 4]).collect::<BTreeSet<_>>().len()
        > COLOURS_OF_AN_ISLAND
    {
        lock(&stopwatch.0).first_picture.get_or_insert_with(Instant::now);
    }
}
