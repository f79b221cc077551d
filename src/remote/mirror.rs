//! A world as the remote channels know it.

use std::collections::BTreeMap;

use crate::history::{Annals, Event, Founding, Moment, Phase, Timeline, Update};
use crate::world::{CivId, Scenario, Tick};

/// The fold of the log, a moment behind the world at most.
pub struct Mirror {
    timeline: Box<dyn Timeline + Send>,
    pub founding: Founding,
    pub moment: Moment,
    pub annals: Annals,
}

impl Mirror {
    pub fn new(timeline: Box<dyn Timeline + Send>) -> anyhow::Result<Self> {
        let founding = timeline.founding()?;
        let moment = Moment::at(timeline.as_ref(), &founding.scenario, Tick::LAST)?;
        let annals = Annals::read(timeline.as_ref(), &founding.scenario)?;
        Ok(Self { timeline, founding, moment, annals })
    }

    pub fn scenario(&self) -> &Scenario {
        &self.founding.scenario
    }

    pub fn timeline(&self) -> &dyn Timeline {
        self.timeline.as_ref()
    }

    /// Takes in what the log has gained, and shows itself to `after_year` at each new year.
    pub fn catch_up(&mut self, after_year: &mut dyn FnMut(&Self)) -> anyhow::Result<()> {
        const PAGE: usize = 256;
        loop {
            let events = self.timeline.events_after(self.moment.present.seq, PAGE)?;
            for (_, event) in &events {
                self.moment.apply(&self.founding.scenario, event)?;
                self.annals.apply(&self.founding.scenario, event);
                if matches!(event, Event::Year(_)) {
                    after_year(self);
                }
            }
            if events.len() < PAGE {
                return Ok(());
            }
        }
    }

    /// Whom a command with no name is for: a realm that is praying, or else the least stable.
    pub fn neediest(&self) -> CivId {
        let world = &self.moment.present.world;
        // A realm that has just fallen will be newborn by the time that a command reaches it.
        let need = |civ: &CivId| {
            let realm = world.realm(*civ);
            (
                !realm.prays,
                if realm.fallen.is_some() { self.scenario().birth.stability } else { realm.stability },
            )
        };
        world
            .civs()
            .min_by(|a, b| need(a).partial_cmp(&need(b)).unwrap_or(std::cmp::Ordering::Equal))
            .unwrap_or(CivId::FIRST)
    }
}

/// What the world is doing at this instant.
#[derive(Default, Clone)]
pub struct Status {
    pub phase: Option<Phase>,
    outages: BTreeMap<String, String>,
    failure: Option<String>,
}

impl Status {
    pub fn hear(&mut self, update: &Update) {
        match update {
            Update::Phase(phase) => self.phase = Some(phase.clone()),
            Update::Outage { server, reason: Some(reason) } => {
                drop(self.outages.insert(server.clone(), reason.clone()))
            }
            Update::Outage { server, reason: None } => drop(self.outages.remove(server)),
            Update::Failed(failure) => {
                (self.phase, self.failure) = (Some(Phase::Finished), Some(failure.clone()))
            }
            _ => {}
        }
    }

    pub fn activity(&self) -> &'static str {
        match self.phase {
            None | Some(Phase::Downloading { .. } | Phase::Loading { .. }) => "Waking the rulers",
            Some(Phase::Deciding) => "The rulers are deciding",
            Some(Phase::LastWords) => "A ruler speaks its last words",
            Some(Phase::Summarizing | Phase::Narrating) => "Writing the year",
            Some(Phase::Resting) => "",
            Some(Phase::Paused) => "Paused",
            Some(Phase::Praying { .. }) => "Waiting for your answer",
            Some(Phase::Finished) => "The world has stopped",
        }
    }

    pub fn trouble(&self) -> Option<String> {
        let stopped =
            self.failure.iter().map(|failure| format!("The world has stopped, and is intact: {failure}."));
        stopped.chain(self.outages.values().map(|reason| format!("The world waits: {reason}."))).next()
    }
}
