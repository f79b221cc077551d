//! What a running world is doing at this instant.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::history::{Phase, Queued, Update};

pub struct Status {
    /// `None` until the world first reports.
    pub phase: Option<Phase>,
    pub since: Instant,
    pub thinking: [bool; 2],
    /// Whether the last year was held back by its models and not by the pace.
    pub is_model_bound: bool,
    /// Why each absent server is absent.
    pub outages: BTreeMap<String, String>,
    pub failure: Option<String>,
    /// Why some of the past cannot be shown. The world itself may be running.
    pub unreadable: Option<String>,
    /// These wait here until a panel takes them.
    pub notices: Vec<String>,
    pub receipts: Vec<Result<Queued, String>>,
    pub paused_from_afar: Option<bool>,
}

impl Default for Status {
    fn default() -> Self {
        Self {
            phase: None,
            since: Instant::now(),
            thinking: [false; 2],
            is_model_bound: false,
            outages: BTreeMap::new(),
            failure: None,
            unreadable: None,
            notices: Vec::new(),
            receipts: Vec::new(),
            paused_from_afar: None,
        }
    }
}

impl Status {
    pub(super) fn hear(&mut self, update: Update) {
        match update {
            Update::Event(_) | Update::CommandedFromAfar(_) => {}
            Update::PausedFromAfar(paused) => self.paused_from_afar = Some(paused),
            Update::Phase(phase) => {
                match phase {
                    Phase::Deciding => {
                        self.is_model_bound =
                            matches!(self.phase, Some(Phase::Narrating | Phase::Summarizing))
                    }
                    Phase::LastWords | Phase::Summarizing | Phase::Narrating => {}
                    _ => self.is_model_bound = false,
                }
                (self.phase, self.since) = (Some(phase), Instant::now());
            }
            Update::Thinking { civ, thinking } => self.thinking[civ.index()] = thinking,
            Update::Outage { server, reason: Some(reason) } => drop(self.outages.insert(server, reason)),
            Update::Outage { server, reason: None } => drop(self.outages.remove(&server)),
            Update::Notice(notice) => self.notices.push(notice),
            Update::Receipt(receipt) => self.receipts.push(receipt),
            Update::Failed(failure) => {
                *self = Self { failure: Some(failure), phase: Some(Phase::Finished), ..Self::default() }
            }
        }
    }
}
