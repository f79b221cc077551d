//! Tracks what the engine is doing right now.

use std::collections::BTreeMap;
use std::time::Duration;

use bevy::platform::time::Instant;

use gilded_void_core::history::{Draft, EnginePhase, EngineUpdate, Event, QueuedCommand, SetupQuestion};
use gilded_void_core::world::MAX_REALMS;

pub struct EngineStatus {
    /// `None` until the world first reports.
    pub phase: Option<EnginePhase>,
    pub since: Instant,
    pub thinking: [bool; MAX_REALMS],
    /// What each ruler has last written for the year that is being decided.
    pub drafts: [Option<Draft>; MAX_REALMS],
    /// When the year that is under way was begun.
    pub deciding_since: Option<Instant>,
    /// How long the last year took to decide and commit.
    pub last_decision: Duration,
    /// Whether the last year was held back by its models and not by the pace.
    pub is_model_bound: bool,
    /// The reason for each unavailable server, by server name.
    pub outages: BTreeMap<String, String>,
    pub failure: Option<String>,
    /// Why some of the past cannot be shown. The world itself may be running.
    pub unreadable: Option<String>,
    /// Notices and receipts are kept until `UiState::take_notices` takes them.
    pub notices: Vec<String>,
    pub receipts: Vec<Result<QueuedCommand, String>>,
    pub remote_pause: Option<bool>,
    pub question: Option<SetupQuestion>,
    pub tokens_used: Option<u64>,
}

impl Default for EngineStatus {
    fn default() -> Self {
        Self {
            phase: None,
            since: Instant::now(),
            thinking: [false; MAX_REALMS],
            drafts: Default::default(),
            deciding_since: None,
            last_decision: Duration::ZERO,
            is_model_bound: false,
            outages: BTreeMap::new(),
            failure: None,
            unreadable: None,
            notices: Vec::new(),
            receipts: Vec::new(),
            remote_pause: None,
            question: None,
            tokens_used: None,
        }
    }
}

impl EngineStatus {
    pub(super) fn apply_update(&mut self, update: EngineUpdate) {
        match update {
            EngineUpdate::Event(event) if matches!(*event, Event::Year(_)) => {
                self.drafts = Default::default();
                self.last_decision =
                    self.deciding_since.take().map(|since| since.elapsed()).unwrap_or_default();
            }
            EngineUpdate::Event(_) | EngineUpdate::RemoteCommand(_) => {}
            EngineUpdate::Draft(draft) => {
                let at = draft.civ.index();
                self.drafts[at] = Some(draft);
            }
            EngineUpdate::RemotePause(paused) => self.remote_pause = Some(paused),
            EngineUpdate::Phase(phase) => {
                match phase {
                    EnginePhase::Deciding => {
                        self.deciding_since = Some(Instant::now());
                        self.is_model_bound =
                            matches!(self.phase, Some(EnginePhase::Narrating | EnginePhase::Summarizing))
                    }
                    EnginePhase::LastWords | EnginePhase::Summarizing | EnginePhase::Narrating => {}
                    _ => self.is_model_bound = false,
                }
                (self.phase, self.since, self.question) = (Some(phase), Instant::now(), None);
            }
            EngineUpdate::Question(question) => (self.phase, self.question) = (None, Some(question)),
            EngineUpdate::TokensUsed(used) => self.tokens_used = Some(used),
            EngineUpdate::Thinking { civ, thinking } => self.thinking[civ.index()] = thinking,
            EngineUpdate::Outage { server, reason: Some(reason) } => {
                drop(self.outages.insert(server, reason))
            }
            EngineUpdate::Outage { server, reason: None } => drop(self.outages.remove(&server)),
            EngineUpdate::Notice(notice) => self.notices.push(notice),
            EngineUpdate::Receipt(receipt) => self.receipts.push(receipt),
            EngineUpdate::Failed(failure) => {
                *self = Self { failure: Some(failure), phase: Some(EnginePhase::Finished), ..Self::default() }
            }
        }
    }
}
