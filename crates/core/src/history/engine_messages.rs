//! Defines the messages between a running engine and its front ends. None of them is stored in the log.

use std::sync::{Arc, mpsc};
use std::time::Duration;

// The standard one, except in a browser.
use web_time::Instant;

use super::{Command, Event, QueuedCommand};
use crate::world::CivId;

/// How long a prayer waits for the Architect (paper).
pub const PRAYER_WAIT: Duration = Duration::from_secs(60);

/// A message from the engine to a front end.
#[derive(Debug, Clone)]
pub enum EngineUpdate {
    /// Sent once the event is committed.
    Event(Arc<Event>),
    Phase(EnginePhase),
    /// A ruler was asked, or has answered.
    Thinking {
        civ: CivId,
        thinking: bool,
    },
    /// Words that a ruler is still writing. They may yet be rejected.
    Draft(Draft),
    /// A server became unavailable for `reason`, or came back if that is `None`.
    Outage {
        server: String,
        reason: Option<String>,
    },
    Notice(String),
    /// It stands until the next `Phase`.
    Question(SetupQuestion),
    /// By all models, since the run began.
    TokensUsed(u64),
    /// The answer to the front end's command: its receipt, or why it was refused.
    Receipt(Result<QueuedCommand, String>),
    /// A command given through another front end.
    RemoteCommand(QueuedCommand),
    RemotePause(bool),
    /// The world has stopped for this reason, and its file is intact.
    Failed(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Draft {
    pub civ: CivId,
    pub part: DraftPart,
    /// All of this part that is written so far.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DraftPart {
    Answer,
    Thought,
    Order,
    Creed,
    Letter,
}

/// The time that a prayer still waits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Countdown {
    Running {
        until: Instant,
    },
    /// The world is paused or held.
    Stopped {
        left: Duration,
    },
}

impl Countdown {
    pub fn left(self) -> Duration {
        match self {
            Self::Running { until } => until.saturating_duration_since(Instant::now()),
            Self::Stopped { left } => left,
        }
    }

    pub fn is_running(self) -> bool {
        matches!(self, Self::Running { .. })
    }

    pub fn set_running(&mut self, is_running: bool) {
        if is_running != self.is_running() {
            let left = self.left();
            *self = if is_running {
                Self::Running { until: Instant::now() + left }
            } else {
                Self::Stopped { left }
            };
        }
    }
}

/// A choice about models that only the user can make.
#[derive(Debug, Clone)]
pub struct SetupQuestion {
    pub text: String,
    pub options: Vec<SetupOption>,
    /// The engine goes on without an answer then, or as soon as every copy of `answer` is dropped.
    pub until: Instant,
    /// Takes the index of an option.
    pub answer: mpsc::Sender<usize>,
}

#[derive(Debug, Clone)]
pub struct SetupOption {
    pub label: String,
    pub detail: String,
}

/// What the engine is waiting for.
#[derive(Debug, Clone, PartialEq)]
pub enum EnginePhase {
    Downloading {
        what: String,
        done: u64,
        total: Option<u64>,
    },
    Loading {
        what: String,
    },
    Deciding,
    /// Generating prayers, and the narrative of a fall.
    LastWords,
    Summarizing,
    Narrating,
    /// The next year is waiting for the pace, not for a model.
    Resting,
    Paused,
    /// A prayer waits for the Architect.
    Praying {
        realms: Vec<CivId>,
        countdown: Countdown,
    },
    Finished,
}

/// A message from a front end to the engine.
#[derive(Debug, Clone, PartialEq)]
pub enum EngineControl {
    Command(Command),
    Pause(bool),
    /// Like a pause, but asked for by a window that is still showing an earlier year, and not by the user.
    Hold(bool),
    /// The minimum time that a year takes.
    Pace(Duration),
    /// Leave one realm's prayer unanswered, or all of them.
    Silence(Option<CivId>),
}
