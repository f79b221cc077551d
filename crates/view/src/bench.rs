//! Benchmarks the window over a whole history: frame rate, jump time and the size of the scene.

use std::io::Write;

use std::time::{Duration, Instant};

use bevy::ecs::resource::IsResource;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::window::PresentMode;
use bevy::winit::WinitSettings;
use gilded_void_core::world::Tick;

use super::panels::{Tab, UiState};
use super::world_view::{Playback, WorldView};
use super::{Quality, WorldLink, window};

const JUMPS: u32 = 200;
const WARM_UP: Duration = Duration::from_secs(5);
const STOPS: u32 = 10;
const TIME_PER_STOP: Duration = Duration::from_secs(2);

/// Both links must be to the same world.
pub fn benchmark([for_jumps, for_frames]: [WorldLink; 2], quality: Option<Quality>) -> anyhow::Result<()> {
    time_jumps(WorldView::new(for_jumps))?;
    let mut app = window::windowed(for_frames, quality)?;
    app.insert_resource(WinitSettings::continuous()).add_systems(Update, tour);
    app.add_systems(Startup, |mut window: Single<&mut Window>| {
        window.present_mode = PresentMode::AutoNoVsync
    });
    // Nothing is being written, so a signal may end the process at once.
    window::run(app, default())
}

fn time_jumps(mut view: WorldView) -> anyhow::Result<()> {
    let time_load = |view: &mut WorldView| {
        let started = Instant::now();
        view.wait_until_loaded().map(|()| started.elapsed())
    };
    let (years, overview_time) = (view.live.tick().0, time_load(&mut view)?);
    let mut jumps: Vec<Duration> = (0..JUMPS)
        .map(|jump| {
            // A large prime scatters the jumps over the history, and over the gaps between snapshots.
            view.seek(Tick(jump * 7_919 % years.max(1)));
            time_load(&mut view)
        })
        .collect::<anyhow::Result<_>>()?;
    jumps.sort();
    let (median, slowest) = (jumps[jumps.len() / 2], jumps[jumps.len() - 1]);
    Ok(writeln!(
        std::io::stdout(),
        "{years} years, read for the plots in {overview_time:.2?}. {JUMPS} jumps: median {median:.1?}, slowest {slowest:.1?}."
    )?)
}

#[derive(Default)]
struct BenchTour {
    stop: u32,
    arrived: Duration,
    frames: u32,
}

/// Stops at evenly spaced years. It shows the Chronicle, the Drift tab and a scene in turn.
fn tour(
    time: Res<Time<Real>>,
    mut tour: Local<BenchTour>,
    mut playback: ResMut<Playback>,
    mut ui_state: ResMut<UiState>,
    (adapter, quality): (Res<RenderAdapterInfo>, Res<Quality>),
    entities: Query<(), Without<IsResource>>,
    (meshes, images): (Res<Assets<Mesh>>, Res<Assets<Image>>),
    mut exit: MessageWriter<AppExit>,
) {
    tour.frames += 1;
    if ui_state.tab.is_none() && playback.stage.is_idle() && playback.main.is_loaded() {
        let beats = playback.stage.beats().len();
        playback.stage.encore(tour.stop as usize % beats.max(1));
    }
    let spent = time.elapsed() - tour.arrived;
    if spent < if tour.stop == 0 { WARM_UP } else { TIME_PER_STOP } {
        return;
    }
    let report = match tour.stop {
        0 => format!("{}, {} quality", adapter.name, quality.name()),
        _ => format!(
            "year {:>6}, {:<9} {:5.1} frames a second, {} entities, {} meshes, {} images",
            playback.main.shown().tick().0,
            ui_state.tab.map_or("a scene", Tab::name),
            f64::from(tour.frames) / spent.as_secs_f64(),
            entities.count(),
            meshes.len(),
            images.len()
        ),
    };
    if writeln!(std::io::stdout(), "{report}").is_err() || tour.stop == STOPS {
        exit.write(AppExit::Success);
    }
    *tour = BenchTour { stop: tour.stop + 1, arrived: time.elapsed(), frames: 0 };
    let year = Tick(playback.main.live.tick().0 / STOPS * tour.stop);
    playback.seek(year);
    ui_state.tab = [None, Some(Tab::Chronicle), Some(Tab::Drift)][tour.stop as usize % 3];
}
