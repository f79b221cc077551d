//! The window's benchmark: frame rate, jump time and the size of the scene, over a whole history.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use bevy::ecs::resource::IsResource;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::window::PresentMode;
use bevy::winit::WinitSettings;

use super::panels::{Desk, Tab};
use super::story::{Stories, Story};
use super::{Brief, Encoder, Link, Production, Quality, window};
use crate::world::Tick;

const JUMPS: u32 = 200;
const WARM_UP: Duration = Duration::from_secs(5);
const STOPS: u32 = 10;
const TIME_AT_A_STOP: Duration = Duration::from_secs(2);

/// `links` are two links to one world.
pub fn benchmark([for_jumps, for_frames]: [Link; 2], quality: Option<Quality>) -> anyhow::Result<()> {
    time_jumps(Story::new(for_jumps))?;
    let mut app = window::windowed(for_frames, quality)?;
    app.insert_resource(WinitSettings::continuous()).add_systems(Update, tour);
    app.add_systems(Startup, |mut window: Single<&mut Window>| {
        window.present_mode = PresentMode::AutoNoVsync
    });
    // Nothing is being written, so a signal may end the process where it stands.
    window::run(app, default())
}

fn time_jumps(mut story: Story) -> anyhow::Result<()> {
    let settle = |story: &mut Story| {
        let started = Instant::now();
        story.settle().map(|()| started.elapsed())
    };
    let (years, plotted) = (story.live.tick().0, settle(&mut story)?);
    let mut jumps: Vec<Duration> = (0..JUMPS)
        .map(|jump| {
            // A large prime scatters the jumps over the history, and over the gaps between snapshots.
            story.seek(Tick(jump * 7_919 % years.max(1)));
            settle(&mut story)
        })
        .collect::<anyhow::Result<_>>()?;
    jumps.sort();
    let (median, slowest) = (jumps[jumps.len() / 2], jumps[jumps.len() - 1]);
    Ok(writeln!(
        std::io::stdout(),
        "{years} years, read for the plots in {plotted:.2?}. {JUMPS} jumps: median {median:.1?}, slowest {slowest:.1?}."
    )?)
}

/// Draws the same frames with and without recording them, twice each and in turn, so that a busy
/// machine weighs on both alike. The film is left at `out`.
pub fn benchmark_film(link: Link, out: &Path, quality: Option<Quality>) -> anyhow::Result<()> {
    let (size, fps) = ((1280, 720), 30);
    let brief = Brief { first: Tick(1), last: link.opening.tick().max(Tick(1)), seconds: 5.0 };
    let mut production = Production::new(link, brief, (size, fps), true, quality)?;
    let mut spent = [Duration::ZERO; 2];
    for is_recorded in [false, true, true, false] {
        let started = Instant::now();
        let mut encoder = is_recorded.then(|| Encoder::start(out, size, fps)).transpose()?;
        for frame in 0..production.frames() {
            production.draw(frame)?;
            encoder.iter_mut().try_for_each(|encoder| encoder.add(&production.pixels()?))?;
        }
        encoder.map_or(Ok(()), Encoder::finish)?;
        spent[usize::from(is_recorded)] += started.elapsed();
    }
    let [drawn, recorded] = spent.map(|spent| spent / (2 * production.frames()));
    let ratio = recorded.div_duration_f64(drawn);
    Ok(writeln!(
        std::io::stdout(),
        "A frame: {drawn:.1?} drawn, {recorded:.1?} recorded, or {ratio:.2} times as long."
    )?)
}

#[derive(Default)]
struct Tour {
    stop: u32,
    arrived: Duration,
    frames: u32,
}

/// Stops at evenly spaced years, with the chronicle and the plots in turn.
fn tour(
    time: Res<Time<Real>>,
    mut tour: Local<Tour>,
    mut stories: ResMut<Stories>,
    mut desk: ResMut<Desk>,
    (adapter, quality): (Res<RenderAdapterInfo>, Res<Quality>),
    entities: Query<(), Without<IsResource>>,
    (meshes, images): (Res<Assets<Mesh>>, Res<Assets<Image>>),
    mut exit: MessageWriter<AppExit>,
) {
    tour.frames += 1;
    let spent = time.elapsed() - tour.arrived;
    if spent < if tour.stop == 0 { WARM_UP } else { TIME_AT_A_STOP } {
        return;
    }
    let report = match tour.stop {
        0 => format!("{}, {} quality", adapter.name, quality.name()),
        _ => format!(
            "year {:>6}, {:<9} {:5.1} frames a second, {} entities, {} meshes, {} images",
            stories.main.shown().tick().0,
            desk.tab.map_or("", Tab::name),
            f64::from(tour.frames) / spent.as_secs_f64(),
            entities.count(),
            meshes.len(),
            images.len()
        ),
    };
    if writeln!(std::io::stdout(), "{report}").is_err() || tour.stop == STOPS {
        exit.write(AppExit::Success);
    }
    *tour = Tour { stop: tour.stop + 1, arrived: time.elapsed(), frames: 0 };
    let year = Tick(stories.main.live.tick().0 / STOPS * tour.stop);
    stories.seek(year);
    desk.tab = Some(if tour.stop.is_multiple_of(2) { Tab::Drift } else { Tab::Chronicle });
}
