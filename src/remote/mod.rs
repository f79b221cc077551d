//! The Architect from elsewhere: Telegram and the web. They run on threads of their own and read
//! the log for themselves, so nothing that a client or a network does can hold up a year.

mod mirror;
mod telegram;
mod web;

use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::sync::watch;

pub use telegram::TelegramSettings;
pub use web::WebSettings;

use self::mirror::Mirror;
use crate::history::{Command, CommandId, Control, Queued, Timeline, Update};
use crate::sync::lock;

/// How often the log is looked at. Years that come faster are taken in together.
const REFRESH: Duration = Duration::from_millis(100);
/// A world that starts at a run would meet its first prayer before Telegram had answered.
const FIRST_CONTACT: Duration = Duration::from_secs(2);

/// Offered with every prayer.
const PRAYER_ANSWERS: [&str; 3] = [
    "Share the grain with the hungry.",
    "Trade with your neighbour, and keep the peace.",
    "Ration the food, and keep order.",
];

/// What a remote Architect can do to a running world. These calls may wait for the disk.
pub trait Switchboard: Send + Sync {
    /// Queues a command, or fails with the reason. One whose `source` has been seen before is not queued.
    fn command(&self, command: Command, source: Option<&str>) -> anyhow::Result<Option<Queued>>;

    /// Notes a source that gives no command, and says whether it is new.
    fn claim(&self, source: &str) -> anyhow::Result<bool>;

    fn pending(&self, after: CommandId) -> anyhow::Result<Vec<Queued>>;

    /// Anything but a command.
    fn control(&self, control: Control);

    fn is_paused(&self) -> bool;

    /// Counts an Architect who could answer a prayer as arriving or leaving.
    fn attend(&self, is_arriving: bool);

    fn notify(&self, notice: String);
}

/// Prayers wait for as long as one of these lives.
struct Presence(Arc<dyn Switchboard>);

impl Presence {
    fn new(board: &Arc<dyn Switchboard>) -> Self {
        board.attend(true);
        Self(board.clone())
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.0.attend(false);
    }
}

/// What both channels share.
struct Station {
    board: Arc<dyn Switchboard>,
    mirror: Mutex<Mirror>,
    status: Arc<Mutex<mirror::Status>>,
}

/// Runs work that waits for the disk or the mirror, off the thread that serves the sockets.
async fn blocking<T: Send + 'static>(
    station: &Arc<Station>,
    work: impl FnOnce(&Station) -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    let station = station.clone();
    tokio::task::spawn_blocking(move || work(&station)).await?
}

#[derive(Default)]
pub struct Channels {
    pub web: Option<WebSettings>,
    pub telegram: Option<TelegramSettings>,
}

/// The channels to one world. Dropping it closes them, after a moment for the last alerts.
pub struct Remote {
    status: Arc<Mutex<mirror::Status>>,
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

impl Remote {
    /// Call this before the world runs: what is already in the log raises no alert.
    pub fn open(
        channels: &Channels,
        timeline: Box<dyn Timeline + Send>,
        board: Arc<dyn Switchboard>,
    ) -> anyhow::Result<Self> {
        let (status, (stop, stopping)) = (Arc::default(), watch::channel(false));
        let station = Arc::new(Station {
            board,
            mirror: Mutex::new(Mirror::new(timeline)?),
            status: Arc::clone(&status),
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let inside = runtime.enter();
        if let Some(settings) = &channels.web {
            web::serve(settings, &station)?;
        }
        let (contact, contacted) = crossbeam_channel::bounded::<()>(0);
        let bot = channels
            .telegram
            .as_ref()
            .map(|settings| telegram::Bot::start(settings, &station, contact))
            .transpose()?;
        drop(inside);
        let thread = thread::Builder::new().name("remote".into()).spawn(move || {
            runtime.block_on(follow(&station, bot, stopping));
            runtime.shutdown_timeout(Duration::from_secs(1));
        })?;
        let _ = contacted.recv_timeout(FIRST_CONTACT);
        Ok(Self { status, stop, thread: Some(thread) })
    }

    /// For the engine to call with all that it does. It never waits.
    pub fn listener(&self) -> impl Fn(&Update) + Send + Sync + use<> {
        let status = self.status.clone();
        move |update| lock(&status).hear(update)
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.stop.send_replace(true);
        self.thread.take().map(JoinHandle::join);
    }
}

async fn follow(station: &Arc<Station>, bot: Option<telegram::Bot>, mut stopping: watch::Receiver<bool>) {
    let mut is_last = false;
    while !is_last {
        is_last = tokio::time::timeout(REFRESH, stopping.changed()).await.is_ok();
        let alerts = bot.as_ref().map(telegram::Bot::alerts);
        let caught_up = blocking(station, move |station| {
            lock(&station.mirror)
                .catch_up(&mut |mirror| alerts.iter().for_each(|alerts| alerts.announce(mirror)))
        });
        if let Err(error) = caught_up.await {
            return station.board.notify(format!("Telegram and the web page have stopped: {error:#}."));
        }
    }
    if let Some(bot) = bot {
        bot.finish().await;
    }
}
