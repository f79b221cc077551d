//! Saves the screenshots, recordings and films requested in the window, each on a background thread.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use crossbeam_channel::{Receiver, Sender, TrySendError, bounded, unbounded};
use gilded_void_platform::files::write_bytes;
use gilded_void_sound::MixerMessage;

use super::{Pin, Pins, live_recording};
use crate::engine_bridge::HostCalls;
use crate::offscreen::png;
use crate::panels::{CaptureAction, FilmProgress, UiAction, UiState};
use crate::sound::Heard;
use crate::stage::SceneKind;
use crate::world_view::Playback;
use crate::{FrameSet, WorldHost};

/// When the encoder falls behind, frames are dropped and the one before is shown for longer.
const MAX_QUEUED_FRAMES: usize = 4;
const SCREENSHOT_TIMEOUT: Duration = Duration::from_secs(10);

pub fn plugin(app: &mut App) {
    app.init_resource::<CaptureJobs>().add_systems(
        Update,
        (handle_actions, take_frame, take_sound, update_status).chain().in_set(FrameSet::Input),
    );
    app.add_systems(Last, |mut exits: MessageReader<AppExit>, mut jobs: ResMut<CaptureJobs>| {
        if exits.read().count() > 0 {
            jobs.shut_down();
        }
    });
}

#[derive(Resource, Default)]
struct CaptureJobs {
    /// Frames still on their way back from the GPU hold weak references, so that they cannot keep it open.
    recording: Option<Arc<Sender<(Instant, Image)>>>,
    sounds: Option<Sender<(Instant, MixerMessage)>>,
    last_frame: Option<Instant>,
    film: Option<Receiver<FilmProgress>>,
    /// Held while the file of pins is rewritten.
    pin_turn: Arc<parking_lot::Mutex<()>>,
    /// Each returns a message for the user.
    threads: Vec<JoinHandle<String>>,
}

impl CaptureJobs {
    fn save(
        &mut self,
        (host, world): (&Arc<dyn WorldHost>, &str),
        extension: &'static str,
        work: impl FnOnce(&dyn WorldHost, &str, &Path) -> anyhow::Result<()> + Send + 'static,
    ) {
        let (host, world) = (host.clone(), world.to_owned());
        self.threads.push(std::thread::spawn(move || {
            let out = host.capture_path(&world, extension);
            match work(host.as_ref(), &world, &out) {
                Ok(()) => format!("Saved {}", out.display()),
                Err(error) => format!("Nothing was saved: {error:#}"),
            }
        }));
    }

    /// Pins the beat that is playing, or else the year's most important one.
    fn pin(&mut self, world: PathBuf, playback: &Playback) {
        let (stage, seed) = (&playback.stage, playback.main.founding.seed);
        let outcomes = stage.outcomes();
        let beats = stage
            .current()
            .map(|(beat, _)| beat)
            .into_iter()
            .chain(outcomes.iter().map(|at| &stage.beats()[*at]));
        let mut pins = beats.filter_map(|beat| {
            Some((
                Pin { tick: stage.tick()?, civ: beat.civ, scene: SceneKind::of(beat.kind)? },
                beat.heading.clone(),
            ))
        });
        let (pin, turn) = (pins.next(), self.pin_turn.clone());
        self.threads.push(std::thread::spawn(move || {
            let (Some((pin, heading)), _turn) = (pin, turn.lock()) else {
                return "There is no scene to pin yet.".into();
            };
            match Pins::toggle(&world, seed, pin) {
                Ok(true) => format!("Pinned for the film: {heading}."),
                Ok(false) => format!("No longer pinned: {heading}."),
                Err(error) => format!("Nothing was pinned: {error:#}"),
            }
        }));
    }

    /// Closing the window keeps a recording, and abandons a film.
    fn shut_down(&mut self) {
        (self.recording, self.film) = (None, None);
        self.threads.drain(..).for_each(|job| drop(job.join()));
    }
}

fn handle_actions(
    mut commands: Commands,
    mut actions: MessageReader<UiAction>,
    (calls, playback): (Res<HostCalls>, Res<Playback>),
    mut ui_state: ResMut<UiState>,
    mut jobs: ResMut<CaptureJobs>,
) {
    let Some(host) = &calls.host else { return };
    let subject = (host, playback.main.name.as_str());
    for action in actions.read() {
        match action {
            UiAction::Capture(CaptureAction::Screenshot) => {
                let (taken, picture) = bounded(1);
                commands
                    .spawn(Screenshot::primary_window())
                    .observe(move |shot: On<ScreenshotCaptured>| drop(taken.try_send(shot.image.clone())));
                jobs.save(subject, "png", move |_, _, out| {
                    write_bytes(out, png(picture.recv_timeout(SCREENSHOT_TIMEOUT)?)?)
                });
                // Bevy takes one picture of a window in a frame.
                jobs.last_frame = Some(Instant::now());
            }
            UiAction::Capture(CaptureAction::ToggleRecording) if jobs.recording.is_some() => {
                jobs.recording = None
            }
            UiAction::Capture(CaptureAction::ToggleRecording) => {
                let (sender, frames) = bounded(MAX_QUEUED_FRAMES);
                (jobs.recording, ui_state.capture.recording_since) =
                    (Some(Arc::new(sender)), Some(Instant::now()));
                let ((sound_sender, sounds), seed) = (unbounded(), playback.main.founding.seed);
                jobs.sounds = Some(sound_sender);
                jobs.save(subject, "mp4", move |_, _, out| {
                    live_recording::record(&frames, &sounds, seed, out)
                });
            }
            UiAction::Capture(CaptureAction::Film) if jobs.film.is_none() => {
                let (progress_sender, film) = bounded(1);
                (jobs.film, ui_state.capture.film_progress) = (Some(film), Some(FilmProgress::default()));
                let has_voice = ui_state.capture.has_voice;
                jobs.save(subject, "mp4", move |host, world, out| {
                    host.render_film(world, out, has_voice, &|film_progress| {
                        !matches!(progress_sender.try_send(film_progress), Err(TrySendError::Disconnected(_)))
                    })
                });
            }
            UiAction::Capture(CaptureAction::CancelFilm) => jobs.film = None,
            UiAction::Capture(CaptureAction::Pin) => jobs.pin(host.world_path(subject.1), &playback),
            _ => {}
        }
    }
}

fn take_sound(mut heard: MessageReader<Heard>, mut jobs: ResMut<CaptureJobs>) {
    let is_over = jobs.recording.is_none();
    jobs.sounds.take_if(|_| is_over);
    for Heard(message) in heard.read() {
        jobs.sounds.iter().for_each(|sounds| _ = sounds.send((Instant::now(), *message)));
    }
}

fn take_frame(mut commands: Commands, mut jobs: ResMut<CaptureJobs>) {
    let (now, Some(recording)) = (Instant::now(), &jobs.recording) else { return };
    // Slightly short, so that a display at a multiple of the rate does not narrowly miss every frame.
    let interval = Duration::from_millis(900) / live_recording::FPS;
    if recording.is_full() || jobs.last_frame.is_some_and(|last| now - last < interval) {
        return;
    }
    let recording = Arc::downgrade(recording);
    commands.spawn(Screenshot::primary_window()).observe(
        move |shot: On<ScreenshotCaptured>, mut jobs: ResMut<CaptureJobs>| {
            if let Some(recording) = recording.upgrade()
                && let Err(TrySendError::Disconnected(_)) = recording.try_send((now, shot.image.clone()))
            {
                jobs.recording = None;
            }
        },
    );
    jobs.last_frame = Some(now);
}

fn update_status(mut jobs: ResMut<CaptureJobs>, mut ui_state: ResMut<UiState>) {
    for job in jobs.threads.extract_if(.., |job| job.is_finished()) {
        ui_state.toast(job.join().unwrap_or_else(|_| "Nothing was saved.".into()));
    }
    match jobs.film.as_ref().map(Receiver::try_recv) {
        Some(Ok(film_progress)) => ui_state.capture.film_progress = Some(film_progress),
        Some(Err(crossbeam_channel::TryRecvError::Empty)) => {}
        _ => (jobs.film, ui_state.capture.film_progress) = (None, None),
    }
    ui_state.capture.recording_since.take_if(|_| jobs.recording.is_none());
}
