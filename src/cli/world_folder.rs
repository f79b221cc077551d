//! Implements the window's `WorldHost`, which opens, forks and runs the worlds of one folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use crossbeam_channel::Sender;
use gilded_void_core::history::{Command, EngineControl, EnginePhase, EngineUpdate};
use gilded_void_core::measure::NoiseBand;
use gilded_void_core::world::Tick;
use gilded_void_engine::{self as engine, Observer, Pacing, SharedModels, WorldLog};
use gilded_void_remote::{RemoteService, RemoteSettings};
use gilded_void_store::Reader;
use gilded_void_view::{FilmProgress, OpenWorldRequest, WorldHost, WorldLink};
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use super::args::{AccessArgs, DeepMindArgs, RunArgs};
use super::demo::Recording;
use super::shutdown::{WorkOutcome, until_stopped};
use super::{note, open_world, remote};

/// Slow enough for a fork to be stopped when it reaches its parent's year.
const FORK_PACE: Duration = Duration::from_millis(200);
const RECORDING_NAME: &str = "recording";
/// A full queue makes the engine wait for the window, so no event is ever dropped.
const QUEUE_LENGTH: usize = 256;

pub struct WorldFolder {
    folder: PathBuf,
    /// The options that carry over to every world opened from the window.
    shared_args: RunArgs,
    noise: Option<NoiseBand>,
    /// Telegram and the web page follow whichever world is watched.
    remote: Mutex<(RemoteSettings, Option<RemoteService>)>,
    running_worlds: Mutex<Vec<RunningWorld>>,
    /// A world stops when all its senders are gone. This one lets the watched world outlive a window that fails.
    watched_controls: Mutex<Option<(Sender<EngineControl>, watch::Receiver<Pacing>)>>,
    /// A twin uses these, so that no model is loaded twice.
    watched_models: Mutex<Weak<SharedModels>>,
    /// The names given to screenshots and films, some of which may not be on disk yet.
    capture_paths: Mutex<HashSet<PathBuf>>,
    recording: Mutex<Option<Recording>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Watched,
    /// Watched, and ruled from now on by whatever this machine has.
    TakenOver,
    Twin,
}

struct RunningWorld {
    name: String,
    is_watched: bool,
    stop: Arc<Notify>,
    engine: JoinHandle<anyhow::Result<()>>,
}

impl RunningWorld {
    fn end(self) -> anyhow::Result<()> {
        self.stop.notify_one();
        self.wait()
    }

    fn wait(self) -> anyhow::Result<()> {
        self.engine
            .join()
            .map_err(|_| anyhow!("the engine crashed; the world is intact up to its last year"))?
    }
}

impl WorldHost for WorldFolder {
    fn open(&self, request: OpenWorldRequest) -> anyhow::Result<WorldLink> {
        let is_plain_name = !request.world.starts_with('.')
            && !request.world.contains(['/', '\\', ':', '*', '?', '"', '<', '>', '|'])
            && !request.world.contains(char::is_control);
        ensure!(
            is_plain_name && !request.world.is_empty(),
            "Give the world a name, with none of / \\ : * ? \" < > | in it."
        );
        let is_file_name = request.world.ends_with(".db") || self.folder.join(&request.world).is_file();
        let name = if is_file_name { request.world } else { format!("{}.db", request.world) };
        // If this world is already running, stop it to release its file. Any error has already been shown.
        let running: Vec<RunningWorld> =
            self.running_worlds.lock().extract_if(.., |world| world.name == name).collect();
        running.into_iter().for_each(|world| drop(world.end()));
        let model_choice = request.model;
        let run_args = RunArgs {
            scenario: request.scenario.map(PathBuf::from),
            backend: model_choice.backend,
            url: model_choice.url,
            model: model_choice.model,
            deep_mind: DeepMindArgs { mind: request.mind, ..self.shared_args.deep_mind.clone() },
            ..self.shared_args.clone()
        };
        self.start(&self.folder.join(name), run_args, Role::Watched)
    }

    fn fork(&self, world: &str, at: Tick, command: Option<Command>) -> anyhow::Result<WorldLink> {
        let parent = self.folder.join(world);
        let mut names = (1..).map(|number| parent.with_extension(format!("fork-{number}.db")));
        let twin = names.find(|name| !name.exists()).context("no name is free for the twin")?;
        Reader::open_path(&parent)?.fork(at, command, &twin)?;
        self.start(&twin, RunArgs { pace: Some(FORK_PACE), ..self.shared_args.clone() }, Role::Twin)
    }

    fn recording(&self) -> anyhow::Result<WorldLink> {
        let recording = Recording::unpack()?;
        let link = WorldLink::read_only(Box::new(Reader::open_path(&recording.path())?), Tick::LAST)?;
        *self.recording.lock() = Some(recording);
        Ok(WorldLink {
            name: RECORDING_NAME.into(),
            neighbours: self.neighbours(""),
            is_recording: true,
            ..link
        })
    }

    fn take_over(&self, at: Tick, command: Option<Command>) -> anyhow::Result<WorldLink> {
        let mut names = (1..).map(|number| self.folder.join(format!("demo-{number}.db")));
        let world = names.find(|name| !name.exists()).context("no name is free for the world")?;
        Recording::unpack()?.fork(Some(at), command, &world)?;
        self.start(&world, self.shared_args.clone(), Role::TakenOver)
    }

    fn capture_path(&self, world: &str, extension: &str) -> PathBuf {
        let user = directories::UserDirs::new();
        let media_folder = user
            .as_ref()
            .and_then(|user| if extension == "png" { user.picture_dir() } else { user.video_dir() });
        let folder = media_folder.filter(|folder| folder.is_dir()).unwrap_or(&self.folder);
        let name = |number: u32| folder.join(format!("{}-{number}", world.trim_end_matches(".db")));
        // A number is also taken if a film's subtitles or a partial file use it.
        let is_free = |name: &PathBuf| {
            [extension, &format!("{extension}.part"), "srt"]
                .iter()
                .all(|suffix| !name.with_added_extension(suffix).exists())
        };
        let mut free = (1..).map(name).filter(is_free).map(|name| name.with_added_extension(extension));
        free.find(|out| self.capture_paths.lock().insert(out.clone())).unwrap_or_default()
    }

    fn world_path(&self, world: &str) -> PathBuf {
        let recording =
            self.recording.lock().as_ref().filter(|_| world == RECORDING_NAME).map(Recording::path);
        recording.unwrap_or_else(|| self.folder.join(world))
    }

    fn render_film(
        &self,
        world: &str,
        out: &Path,
        has_voice: bool,
        report: &dyn Fn(FilmProgress) -> bool,
    ) -> anyhow::Result<()> {
        super::film_process::record(
            &self.world_path(world),
            out,
            has_voice.then_some("--voice").as_slice(),
            report,
        )
    }
}

impl WorldFolder {
    /// For the folder of the world at `path`.
    pub fn new(path: &Path, run_args: &RunArgs, noise: Option<NoiseBand>) -> anyhow::Result<Self> {
        Ok(Self {
            folder: std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default(),
            shared_args: RunArgs {
                pace: run_args.pace,
                parallel: run_args.parallel,
                max_tokens: run_args.max_tokens,
                access: AccessArgs { key_env: None, ..run_args.access.clone() },
                prompts: run_args.prompts.clone(),
                deep_mind: DeepMindArgs {
                    allow_host: run_args.deep_mind.allow_host.clone(),
                    ..DeepMindArgs::default()
                },
                ..RunArgs::default()
            },
            noise,
            remote: Mutex::new((remote::prepare(run_args)?, None)),
            running_worlds: Mutex::default(),
            watched_controls: Mutex::default(),
            watched_models: Mutex::default(),
            capture_paths: Mutex::default(),
            recording: Mutex::default(),
        })
    }

    /// Lets the watched world run at a steady pace. Returns false if it is paused or has ended.
    pub fn go_on_without_window(&self) -> bool {
        let Some((controls, pacing)) = &*self.watched_controls.lock() else { return false };
        let is_running = self
            .running_worlds
            .lock()
            .iter()
            .rfind(|world| world.is_watched)
            .is_some_and(|world| !world.engine.is_finished());
        let pace = self.shared_args.pace.unwrap_or(WorldLink::USUAL_PACE);
        let is_paused = pacing.borrow().paused;
        is_running
            && !is_paused
            && [EngineControl::Hold(false), EngineControl::Pace(pace)]
                .into_iter()
                .all(|it| controls.send(it).is_ok())
    }

    pub fn stop_worlds(&self) {
        self.running_worlds.lock().iter().for_each(|world| world.stop.notify_one());
    }

    /// Only the world last watched gives its outcome: the user has moved on from the rest.
    pub fn wait_for_worlds(&self) -> anyhow::Result<()> {
        let worlds = std::mem::take(&mut *self.running_worlds.lock());
        let outcomes: Vec<_> = worlds.into_iter().map(|world| (world.is_watched, world.wait())).collect();
        outcomes.into_iter().rfind(|(is_watched, _)| *is_watched).map_or(Ok(()), |(_, outcome)| outcome)
    }

    pub fn start(&self, path: &Path, run_args: RunArgs, role: Role) -> anyhow::Result<WorldLink> {
        let (pace, is_watched) = (run_args.pace, role != Role::Twin);
        let (pacing_sender, pacing) =
            watch::channel(Pacing { pace: pace.unwrap_or(WorldLink::USUAL_PACE), ..Pacing::default() });
        let (world_log, mut run_options) = open_world::open(path, run_args, is_watched, pacing)?;
        run_options.model_options.may_ask &= is_watched;
        run_options.chooses_models_afresh = role == Role::TakenOver;
        let (update_sender, updates) = crossbeam_channel::bounded(QUEUE_LENGTH);
        let (controls, control_receiver) = crossbeam_channel::bounded(QUEUE_LENGTH);
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let link = WorldLink {
            neighbours: self.neighbours(&name),
            name: name.clone(),
            pending: world_log.reader().commands_after(world_log.present().last_command)?,
            pace,
            noise: self.noise,
            updates,
            controls,
            ..WorldLink::read_only(Box::new(world_log.another_reader()?), Tick::LAST)?
        };
        let observer: Observer = Arc::new(move |update| {
            if let EngineUpdate::Notice(notice) = &update {
                note(notice);
            }
            // This fails only once the window has dropped its `WorldLink`.
            let _ = update_sender.send(update);
        });

        let observer =
            if is_watched { self.connect_remote(&world_log, &pacing_sender, observer)? } else { observer };

        let shared = self.watched_models.lock().upgrade().filter(|_| !is_watched);
        let models = shared.unwrap_or_else(|| Arc::new(SharedModels::new(observer.clone())));
        if is_watched {
            *self.watched_models.lock() = Arc::downgrade(&models);
            *self.watched_controls.lock() = Some((link.controls.clone(), pacing_sender.subscribe()));
        }

        let (stop, inbox) = (Arc::new(Notify::new()), world_log.another_reader()?);
        thread::Builder::new().name("controls".into()).spawn({
            let (observer, stop) = (observer.clone(), stop.clone());
            move || {
                for control in control_receiver {
                    engine::apply_control(control, &inbox, &pacing_sender, &observer);
                }
                stop.notify_one();
            }
        })?;
        let engine = thread::Builder::new().name("engine".into()).spawn({
            let stop = stop.clone();
            move || {
                run_until_stopped(
                    engine::run(&models, world_log, run_options, observer.clone()),
                    &stop,
                    &observer,
                )
            }
        })?;
        self.running_worlds.lock().push(RunningWorld { name, is_watched, stop, engine });
        Ok(link)
    }

    fn connect_remote(
        &self,
        world_log: &WorldLog,
        pacing: &watch::Sender<Pacing>,
        observer: Observer,
    ) -> anyhow::Result<Observer> {
        let (settings, remote) = &mut *self.remote.lock();
        *remote = None;
        let (opened, observer) = remote::open(settings, world_log, pacing, observer)?;
        *remote = opened;
        Ok(observer)
    }

    fn neighbours(&self, own_name: &str) -> Vec<String> {
        let files = std::fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let names = files.filter_map(|file| file.file_name().into_string().ok());
        let mut worlds: Vec<String> =
            names.filter(|name| name == own_name || name.ends_with(".db")).collect();
        worlds.sort();
        worlds
    }
}

/// Runs the engine and reports whether it finished or failed, since the window keeps showing the world.
fn run_until_stopped(
    work: impl Future<Output = anyhow::Result<()>>,
    stop: &Notify,
    observer: &Observer,
) -> anyhow::Result<()> {
    match until_stopped(work, stop) {
        Ok(WorkOutcome::Finished) => observer(EngineUpdate::Phase(EnginePhase::Finished)),
        Ok(WorkOutcome::Stopped | WorkOutcome::Interrupted) => {}
        Err(error) => {
            observer(EngineUpdate::Failed(format!("{error:#}")));
            return Err(error);
        }
    }
    Ok(())
}
