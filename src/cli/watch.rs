//! `watch`: the window on the main thread, and each world that it opens on threads of its own.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use tokio::sync::{Notify, watch};

use super::args::{Depth, Living};
use super::stopping::{Ending, flag_on_signal, until_stopped};
use super::{note, open, remote};
use crate::engine::{self, Ledger, Observer, Tempo};
use crate::history::{Command, Phase, Update};
use crate::measure::Noise;
use crate::remote::{Channels, Remote};
use crate::store::Reader;
use crate::sync::lock;
use crate::view::{self, Choice, Filming, Host, Link, Quality};
use crate::world::Tick;

/// Long enough to read both rulers' orders.
const DEFAULT_PACE: Duration = Duration::from_secs(8);
/// Slow enough for a twin to be stopped level with its parent.
const TWIN_PACE: Duration = Duration::from_millis(200);
/// A full queue makes the engine wait for the window, so no event is ever dropped.
const QUEUE_LENGTH: usize = 256;

pub fn watch(
    path: &Path,
    living: Living,
    quality: Option<Quality>,
    noise: Option<Noise>,
) -> anyhow::Result<()> {
    view::check_display()?;
    let host = Arc::new(Worlds {
        folder: std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default(),
        usual: Living {
            pace: living.pace.or(Some(DEFAULT_PACE)),
            parallel: living.parallel,
            prompts: living.prompts.clone(),
            depth: Depth { allow_host: living.depth.allow_host.clone(), ..Depth::default() },
            ..Living::default()
        },
        noise,
        afar: Mutex::new((remote::prepare(&living)?, None)),
        sessions: Mutex::default(),
        captures: Mutex::default(),
    });
    // The window listens for itself, because it may be showing a world that no longer runs.
    let interrupted = flag_on_signal();
    let link = host.start(path, Living { pace: host.usual.pace, ..living }, true)?;
    let shown = view::show(link, host.clone(), quality, interrupted);
    // Only the world last watched decides the exit status: the user has moved on from the rest.
    let sessions = std::mem::take(&mut *host.sessions());
    let endings: Vec<_> = sessions.into_iter().map(|session| (session.is_watched, session.end())).collect();
    shown.and(endings.into_iter().rfind(|(is_watched, _)| *is_watched).map_or(Ok(()), |(_, ending)| ending))
}

/// The worlds in one folder.
struct Worlds {
    folder: PathBuf,
    /// The options that carry over to every world opened from the window.
    usual: Living,
    noise: Option<Noise>,
    /// Telegram and the web page follow whichever world is watched.
    afar: Mutex<(Channels, Option<Remote>)>,
    sessions: Mutex<Vec<Session>>,
    /// The names given to screenshots and films, some of which may not be on disk yet.
    captures: Mutex<HashSet<PathBuf>>,
}

/// One running world.
struct Session {
    name: String,
    is_watched: bool,
    stop: Arc<Notify>,
    engine: JoinHandle<anyhow::Result<()>>,
}

impl Session {
    fn end(self) -> anyhow::Result<()> {
        self.stop.notify_one();
        self.engine
            .join()
            .map_err(|_| anyhow!("the engine crashed; the world is intact up to its last year"))?
    }
}

impl Host for Worlds {
    fn open(&self, choice: Choice) -> anyhow::Result<Link> {
        let is_plain = !choice.world.starts_with('.')
            && !choice.world.contains(['/', '\\', ':'])
            && !choice.world.contains(char::is_control);
        ensure!(is_plain && !choice.world.is_empty(), "Give the world a name, with no slash or colon in it.");
        let is_whole = choice.world.ends_with(".db") || self.folder.join(&choice.world).is_file();
        let name = if is_whole { choice.world } else { format!("{}.db", choice.world) };
        // A world that is running here must let go of its file. Its failure has already been shown.
        let running: Vec<Session> = self.sessions().extract_if(.., |session| session.name == name).collect();
        running.into_iter().for_each(|session| drop(session.end()));
        let seat = choice.seat;
        let living = Living {
            scenario: choice.scenario.map(PathBuf::from),
            backend: seat.backend,
            url: seat.url,
            model: seat.model,
            depth: Depth { mind: choice.mind, ..self.usual.depth.clone() },
            ..self.usual.clone()
        };
        self.start(&self.folder.join(name), living, true)
    }

    fn fork(&self, world: &str, at: Tick, command: Option<Command>) -> anyhow::Result<Link> {
        let parent = self.folder.join(world);
        let mut names = (1..).map(|number| parent.with_extension(format!("fork-{number}.db")));
        let twin = names.find(|name| !name.exists()).context("no name is free for the twin")?;
        Reader::at(&parent)?.fork(at, command, &twin)?;
        self.start(&twin, Living { pace: Some(TWIN_PACE), ..self.usual.clone() }, false)
    }

    fn name_capture(&self, world: &str, extension: &str) -> PathBuf {
        let user = directories::UserDirs::new();
        let usual = user
            .as_ref()
            .and_then(|user| if extension == "png" { user.picture_dir() } else { user.video_dir() });
        let folder = usual.filter(|folder| folder.is_dir()).unwrap_or(&self.folder);
        let name = |number: u32| folder.join(format!("{}-{number}", world.trim_end_matches(".db")));
        // A film claims its number for its subtitles too, and a draft for what it will become.
        let is_free = |name: &PathBuf| {
            [extension, &format!("{extension}.part"), "srt"]
                .iter()
                .all(|ending| !name.with_added_extension(ending).exists())
        };
        let mut free = (1..).map(name).filter(is_free).map(|name| name.with_added_extension(extension));
        free.find(|out| lock(&self.captures).insert(out.clone())).unwrap_or_default()
    }

    fn film(&self, world: &str, out: &Path, report: &dyn Fn(Filming) -> bool) -> anyhow::Result<()> {
        super::record::film_in_another_process(&self.folder.join(world), out, report)
    }
}

impl Worlds {
    fn sessions(&self) -> MutexGuard<'_, Vec<Session>> {
        lock(&self.sessions)
    }

    fn start(&self, path: &Path, living: Living, is_watched: bool) -> anyhow::Result<Link> {
        let pace = living.pace.unwrap_or_default();
        let (tempo_sender, tempo) = watch::channel(Tempo { pace, ..Tempo::default() });
        let (ledger, plan) = open::open(path, living, is_watched, tempo)?;
        let (update_sender, updates) = crossbeam_channel::bounded(QUEUE_LENGTH);
        let (controls, control_receiver) = crossbeam_channel::bounded(QUEUE_LENGTH);
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let link = Link {
            neighbours: self.neighbours(&name),
            name: name.clone(),
            pending: ledger.reader().commands_after(ledger.present().last_command)?,
            pace,
            noise: self.noise,
            updates,
            controls,
            ..Link::to_record(Box::new(ledger.another_reader()?), Tick::LAST)?
        };
        let observer: Observer = Arc::new(move |update| {
            if let Update::Notice(notice) = &update {
                note(notice);
            }
            // This fails only once the window has let the world go.
            let _ = update_sender.send(update);
        });

        let observer =
            if is_watched { self.connect_afar(&ledger, &tempo_sender, observer)? } else { observer };

        let (stop, inbox) = (Arc::new(Notify::new()), ledger.another_reader()?);
        thread::Builder::new().name("clerk".into()).spawn({
            let (observer, stop) = (observer.clone(), stop.clone());
            move || {
                for control in control_receiver {
                    engine::serve_control(control, &inbox, &tempo_sender, &observer);
                }
                stop.notify_one();
            }
        })?;
        let engine = thread::Builder::new().name("engine".into()).spawn({
            let stop = stop.clone();
            move || live_until_stopped(engine::run(ledger, plan, observer.clone()), &stop, &observer)
        })?;
        self.sessions().push(Session { name, is_watched, stop, engine });
        Ok(link)
    }

    fn connect_afar(
        &self,
        ledger: &Ledger,
        tempo: &watch::Sender<Tempo>,
        observer: Observer,
    ) -> anyhow::Result<Observer> {
        let (channels, remote) = &mut *lock(&self.afar);
        *remote = None;
        let (opened, observer) = remote::open(channels, ledger, tempo, observer)?;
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

/// A world that finishes or fails stays on show, and says which it did.
fn live_until_stopped(
    life: impl Future<Output = anyhow::Result<()>>,
    stop: &Notify,
    observer: &Observer,
) -> anyhow::Result<()> {
    match until_stopped(life, stop) {
        Ok(Ending::Finished) => observer(Update::Phase(Phase::Finished)),
        Ok(Ending::Stopped | Ending::Interrupted) => {}
        Err(error) => {
            observer(Update::Failed(format!("{error:#}")));
            return Err(error);
        }
    }
    Ok(())
}
