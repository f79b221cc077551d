//! What passes between a running world and those who watch it. None of this is history.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Command, Event, Queued};
use crate::world::CivId;

/// How long a prayer waits for the Architect (paper).
pub const PRAYER_WAIT: Duration = Duration::from_secs(60);

/// From the world to a watcher.
#[derive(Debug, Clone)]
pub enum Update {
    /// Sent once the event is committed.
    Event(Arc<Event>),
    Phase(Phase),
    /// A ruler was asked, or has answered.
    Thinking {
        civ: CivId,
        thinking: bool,
    },
    /// A server went away for this reason, or with none, came back.
    Outage {
        server: String,
        reason: Option<String>,
    },
    Notice(String),
    /// The answer to the watcher's command: its receipt, or why it was refused.
    Receipt(Result<Queued, String>),
    /// What an Architect elsewhere has done.
    CommandedFromAfar(Queued),
    PausedFromAfar(bool),
    /// The world has stopped for this reason, and its file is intact.
    Failed(String),
}

/// What the world is waiting for.
#[derive(Debug, Clone, PartialEq)]
pub enum Phase {
    Downloading {
        what: String,
        done: u64,
        total: Option<u64>,
    },
    Loading {
        what: String,
    },
    Deciding,
    /// Prayers, and the story of a fall.
    LastWords,
    Summarizing,
    Narrating,
    /// The pace, and no model, is holding the next year back.
    Resting,
    Paused,
    /// A prayer waits for the Architect.
    Praying {
        realms: Vec<CivId>,
        until: Instant,
    },
    Finished,
}

/// From a watcher to the world.
#[derive(Debug, Clone, PartialEq)]
pub enum Control {
    Command(Command),
    Pause(bool),
    /// The least time that a year takes.
    Pace(Duration),
    /// Leave one realm's prayer unanswered, or all of them.
    Silence(Option<CivId>),
}
