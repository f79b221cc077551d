//! Reads a stream's chat over IRC. It never writes to the channel, and needs no account.

mod address;
mod connection;
mod line;
mod suggestions;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded};
use gilded_void_core::history::ChatUpdate;
use parking_lot::Mutex;

pub use address::ChatAddress;

use self::line::ViewerCommand;
use self::suggestions::Suggestions;

/// When it is full the reader waits, so that a flood loses no vote.
const QUEUE_LENGTH: usize = 4_096;
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

/// The host's side of the chat, which the audience must not see.
#[derive(Clone)]
pub struct ChatHost {
    suggestions: Arc<Mutex<Suggestions>>,
    updates: Sender<ChatUpdate>,
    tell: Arc<dyn Fn(&str) + Send + Sync>,
}

impl ChatHost {
    /// Connects on a thread of its own, and again whenever the connection is lost. `tell` gets lines for the
    /// host. The thread ends once the receiver is dropped.
    pub fn start(
        address: ChatAddress,
        tell: impl Fn(&str) + Send + Sync + 'static,
    ) -> std::io::Result<(Self, Receiver<ChatUpdate>)> {
        let (updates, receiver) = bounded(QUEUE_LENGTH);
        let host = Self { suggestions: Arc::default(), updates, tell: Arc::new(tell) };
        let reader = host.clone();
        std::thread::Builder::new().name("chat".into()).spawn(move || reader.stay_connected(&address))?;
        Ok((host, receiver))
    }

    /// Takes what the host typed: a suggestion's number to approve it, or the number after a minus to drop it.
    pub fn review(&self, typed: &str) {
        let taken = typed
            .trim()
            .parse::<i64>()
            .ok()
            .and_then(|number| Some((number > 0, self.suggestions.lock().take(number.unsigned_abs())?)));
        match taken {
            Some((true, law)) => {
                (self.tell)(&format!("Approved for the next vote: {law}"));
                let _ = self.updates.send(ChatUpdate::ApprovedLaw(law));
            }
            Some((false, _)) => (self.tell)("Dropped."),
            None => (self.tell)(
                "No suggestion waits under that number. Type 3 to approve number 3, or -3 to drop it.",
            ),
        }
    }

    fn stay_connected(&self, address: &ChatAddress) {
        let (mut delay, mut last_reason) = (FIRST_RETRY, None);
        loop {
            let began = Instant::now();
            let Err(error) = connection::read(address, &mut |heard| match heard {
                connection::Heard::Joined => {
                    last_reason = None;
                    (self.tell)(&format!("Reading the chat of {address}."));
                    Ok(self.updates.send(ChatUpdate::Connected)?)
                }
                connection::Heard::Viewer(viewer, command) => self.obey(viewer, command),
            });
            if self.updates.send(ChatUpdate::Disconnected).is_err() {
                return;
            }
            let reason = format!("{error:#}");
            if last_reason.replace(reason.clone()).as_ref() != Some(&reason) {
                (self.tell)(&format!(
                    "Cannot read the chat of {address}: {reason}. The world goes on, and so do the tries."
                ));
            }
            if began.elapsed() > LONGEST_RETRY {
                delay = FIRST_RETRY;
            }
            std::thread::sleep(delay);
            delay = (delay * 2).min(LONGEST_RETRY);
        }
    }

    fn obey(&self, viewer: String, command: ViewerCommand) -> anyhow::Result<()> {
        match command {
            ViewerCommand::Vote(number) => self.updates.send(ChatUpdate::Vote { viewer, number })?,
            ViewerCommand::Suggest(law) => {
                let number = self.suggestions.lock().add(&viewer, &law, Instant::now());
                if let Some(number) = number {
                    (self.tell)(&format!(
                        "Type {number} to approve, or -{number} to drop, this law from {viewer}: {law}"
                    ));
                }
            }
        }
        Ok(())
    }
}
