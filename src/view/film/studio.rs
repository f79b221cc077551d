//! Screenshots, recordings and films, asked for in the window. Each is saved on a thread of its own.

use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use crossbeam_channel::{Receiver, Sender, TrySendError, bounded};

use super::recording;
use crate::files::write_bytes;
use crate::view::bridge::HostCalls;
use crate::view::offscreen::png;
use crate::view::panels::{Desk, Intent};
use crate::view::story::Stories;
use crate::view::{Host, Step};

/// When the encoder falls behind, frames are dropped and the one before is shown for longer.
const FRAMES_QUEUED: usize = 4;
const LONGEST_WAIT_FOR_A_SCREENSHOT: Duration = Duration::from_secs(10);

pub fn plugin(app: &mut App) {
    app.init_resource::<Crew>().add_systems(Update, (obey, take_frame, report).chain().in_set(Step::Steer));
    app.add_systems(Last, |mut exits: MessageReader<AppExit>, mut crew: ResMut<Crew>| {
        if exits.read().count() > 0 {
            crew.wrap();
        }
    });
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Capture {
    Screenshot,
    ToggleRecording,
    Film,
    CancelFilm,
    /// Gives the director the camera now.
    Direct,
}

/// What the panels show of all this.
#[derive(Default)]
pub struct Studio {
    pub recording_since: Option<Instant>,
    pub filming: Option<Filming>,
    pub is_director_barred: bool,
}

/// How far a film has come.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Filming {
    pub share: f32,
    pub left: Option<Duration>,
}

#[derive(Resource, Default)]
struct Crew {
    /// Shared with frames still on their way back from the GPU, which must not keep it open.
    recording: Option<Arc<Sender<(Instant, Image)>>>,
    last_frame: Option<Instant>,
    film: Option<Receiver<Filming>>,
    /// Each ends with what to tell the user.
    jobs: Vec<JoinHandle<String>>,
}

impl Crew {
    fn save(
        &mut self,
        (host, world): (&Arc<dyn Host>, &str),
        extension: &'static str,
        work: impl FnOnce(&dyn Host, &str, &Path) -> anyhow::Result<()> + Send + 'static,
    ) {
        let (host, world) = (host.clone(), world.to_owned());
        self.jobs.push(std::thread::spawn(move || {
            let out = host.name_capture(&world, extension);
            match work(host.as_ref(), &world, &out) {
                Ok(()) => format!("Saved {}", out.display()),
                Err(error) => format!("Nothing was saved: {error:#}"),
            }
        }));
    }

    /// Closing the window keeps a recording, and abandons a film.
    fn wrap(&mut self) {
        (self.recording, self.film) = (None, None);
        self.jobs.drain(..).for_each(|job| drop(job.join()));
    }
}

fn obey(
    mut commands: Commands,
    mut intents: MessageReader<Intent>,
    (calls, stories): (Res<HostCalls>, Res<Stories>),
    mut desk: ResMut<Desk>,
    mut crew: ResMut<Crew>,
) {
    let Some(host) = &calls.host else { return };
    let subject = (host, stories.main.name.as_str());
    for intent in intents.read() {
        match intent {
            Intent::Capture(Capture::Screenshot) => {
                let (taken, picture) = bounded(1);
                commands
                    .spawn(Screenshot::primary_window())
                    .observe(move |shot: On<ScreenshotCaptured>| drop(taken.try_send(shot.image.clone())));
                crew.save(subject, "png", move |_, _, out| {
                    write_bytes(out, png(picture.recv_timeout(LONGEST_WAIT_FOR_A_SCREENSHOT)?)?)
                });
                // Bevy takes one picture of a window in a frame.
                crew.last_frame = Some(Instant::now());
            }
            Intent::Capture(Capture::ToggleRecording) if crew.recording.is_some() => crew.recording = None,
            Intent::Capture(Capture::ToggleRecording) => {
                let (sender, frames) = bounded(FRAMES_QUEUED);
                (crew.recording, desk.studio.recording_since) =
                    (Some(Arc::new(sender)), Some(Instant::now()));
                crew.save(subject, "mp4", move |_, _, out| recording::record(&frames, out));
            }
            Intent::Capture(Capture::Film) if crew.film.is_none() => {
                let (news, film) = bounded(1);
                (crew.film, desk.studio.filming) = (Some(film), Some(Filming::default()));
                crew.save(subject, "mp4", move |host, world, out| {
                    host.film(world, out, &|filming| {
                        !matches!(news.try_send(filming), Err(TrySendError::Disconnected(_)))
                    })
                });
            }
            Intent::Capture(Capture::CancelFilm) => crew.film = None,
            _ => {}
        }
    }
}

fn take_frame(mut commands: Commands, mut crew: ResMut<Crew>) {
    let (now, Some(recording)) = (Instant::now(), &crew.recording) else { return };
    // A little early, so that a display at a multiple of the rate does not just miss every turn.
    let interval = Duration::from_millis(900) / recording::FPS;
    if recording.is_full() || crew.last_frame.is_some_and(|last| now - last < interval) {
        return;
    }
    let recording = Arc::downgrade(recording);
    commands.spawn(Screenshot::primary_window()).observe(
        move |shot: On<ScreenshotCaptured>, mut crew: ResMut<Crew>| {
            if let Some(recording) = recording.upgrade()
                && let Err(TrySendError::Disconnected(_)) = recording.try_send((now, shot.image.clone()))
            {
                crew.recording = None;
            }
        },
    );
    crew.last_frame = Some(now);
}

fn report(mut crew: ResMut<Crew>, mut desk: ResMut<Desk>) {
    for job in crew.jobs.extract_if(.., |job| job.is_finished()) {
        desk.toast(job.join().unwrap_or_else(|_| "Nothing was saved.".into()));
    }
    match crew.film.as_ref().map(Receiver::try_recv) {
        Some(Ok(filming)) => desk.studio.filming = Some(filming),
        Some(Err(crossbeam_channel::TryRecvError::Empty)) => {}
        _ => (crew.film, desk.studio.filming) = (None, None),
    }
    desk.studio.recording_since.take_if(|_| crew.recording.is_none());
}
