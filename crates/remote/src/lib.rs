//! Lets the Architect watch and command a world over Telegram and the web. Both run on their own threads
//! and read the log themselves, so no client or network can hold up a year. `chat` reads a stream's viewers.

pub mod chat;
mod log_follower;
mod telegram;
mod web;

use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::sync::watch;

pub use telegram::TelegramSettings;
pub use web::{ViewerSource, WebSettings, viewer_files};

use gilded_void_core::history::{Command, CommandId, EngineControl, EngineUpdate, EventLog, QueuedCommand};

use self::log_follower::LogFollower;

/// How often the log is polled. Years that arrive faster are read in one batch.
const REFRESH_INTERVAL: Duration = Duration::from_millis(100);
/// How long startup waits for Telegram. Otherwise a fast world would reach its first prayer before the bot
/// had connected.
const FIRST_POLL_TIMEOUT: Duration = Duration::from_secs(2);

/// Offered with every prayer.
const PRAYER_ANSWERS: [&str; 3] = [
    "Share the grain with the hungry.",
    "Trade with your neighbour, and keep the peace.",
    "Ration the food, and keep order.",
];

/// What a remote Architect can do to a running world. These calls may wait for the disk.
pub trait EngineHandle: Send + Sync {
    /// Queues a command, or fails with the reason. One whose `source` has been seen before is not queued.
    fn command(&self, command: Command, source: Option<&str>) -> anyhow::Result<Option<QueuedCommand>>;

    /// Marks a source that gives no command as seen, and returns whether it was new.
    fn claim(&self, source: &str) -> anyhow::Result<bool>;

    fn pending(&self, after: CommandId) -> anyhow::Result<Vec<QueuedCommand>>;

    /// Applies any control other than a command.
    fn control(&self, control: EngineControl);

    fn is_paused(&self) -> bool;

    /// Raises or lowers the count of remote Architects who could answer a prayer.
    fn attend(&self, is_arriving: bool);

    fn notify(&self, notice: String);
}

/// Counts as one remote Architect until dropped. Prayers wait for an answer while any exists.
struct AttendanceGuard(Arc<dyn EngineHandle>);

impl AttendanceGuard {
    fn new(engine: &Arc<dyn EngineHandle>) -> Self {
        engine.attend(true);
        Self(engine.clone())
    }
}

impl Drop for AttendanceGuard {
    fn drop(&mut self) {
        self.0.attend(false);
    }
}

/// The state shared by the Telegram bot and the web server.
struct RemoteState {
    /// Tells a page that the window has opened another world, without giving away its path.
    world_id: String,
    engine: Arc<dyn EngineHandle>,
    follower: Mutex<LogFollower>,
    status: Arc<Mutex<log_follower::EngineStatus>>,
}

/// Runs work that may wait for the disk or the `LogFollower` lock, off the thread that serves the sockets.
async fn blocking<T: Send + 'static>(
    remote: &Arc<RemoteState>,
    work: impl FnOnce(&RemoteState) -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    let remote = remote.clone();
    tokio::task::spawn_blocking(move || work(&remote)).await?
}

#[derive(Default)]
pub struct RemoteSettings {
    pub web: Option<WebSettings>,
    pub telegram: Option<TelegramSettings>,
    /// The terminal may be seen on a stream.
    pub hides_token: bool,
}

/// Runs the bot and the web server for one world. Dropping it sends the last alerts and stops both.
pub struct RemoteService {
    status: Arc<Mutex<log_follower::EngineStatus>>,
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

impl RemoteService {
    /// Call this before the world runs: what is already in the log raises no alert.
    pub fn open(
        settings: &RemoteSettings,
        world: &Path,
        event_log: Box<dyn EventLog + Send>,
        engine: Arc<dyn EngineHandle>,
    ) -> anyhow::Result<Self> {
        let (status, (stop, stopping)) = (Arc::default(), watch::channel(false));
        let path = std::path::absolute(world)?;
        let remote = Arc::new(RemoteState {
            world_id: format!("{:.12x}", Sha256::digest(path.as_os_str().as_encoded_bytes())),
            engine,
            follower: Mutex::new(LogFollower::new(event_log)?),
            status: Arc::clone(&status),
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let runtime_guard = runtime.enter();
        if let Some(web_settings) = &settings.web {
            web::serve(web_settings, &remote)?;
        }
        let (first_poll_tx, first_poll_rx) = crossbeam_channel::bounded::<()>(0);
        let bot = settings
            .telegram
            .as_ref()
            .map(|telegram_settings| telegram::Bot::start(telegram_settings, &remote, first_poll_tx))
            .transpose()?;
        drop(runtime_guard);
        let thread = thread::Builder::new().name("remote".into()).spawn(move || {
            runtime.block_on(follow_log(&remote, bot, stopping));
            runtime.shutdown_timeout(Duration::from_secs(1));
        })?;
        let _ = first_poll_rx.recv_timeout(FIRST_POLL_TIMEOUT);
        Ok(Self { status, stop, thread: Some(thread) })
    }

    /// Returns a callback that the engine must call with every `EngineUpdate`. It never waits.
    pub fn listener(&self) -> impl Fn(&EngineUpdate) + Send + Sync + use<> {
        let status = self.status.clone();
        move |update| status.lock().apply(update)
    }
}

impl Drop for RemoteService {
    fn drop(&mut self) {
        self.stop.send_replace(true);
        self.thread.take().map(JoinHandle::join);
    }
}

async fn follow_log(
    remote: &Arc<RemoteState>,
    bot: Option<telegram::Bot>,
    mut stopping: watch::Receiver<bool>,
) {
    let mut is_last = false;
    while !is_last {
        is_last = tokio::time::timeout(REFRESH_INTERVAL, stopping.changed()).await.is_ok();
        let alerts = bot.as_ref().map(telegram::Bot::alerts);
        let caught_up = blocking(remote, move |remote| {
            remote
                .follower
                .lock()
                .catch_up(&mut |follower| alerts.iter().for_each(|alerts| alerts.announce(follower)))
        });
        if let Err(error) = caught_up.await {
            return remote.engine.notify(format!("Telegram and the web page have stopped: {error:#}."));
        }
    }
    if let Some(bot) = bot {
        bot.finish().await;
    }
}
