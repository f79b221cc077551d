//! Tracks a running world for the bot and the web server, from its log and its `EngineUpdate`s.

use std::collections::BTreeMap;

use gilded_void_core::history::{
    EnginePhase, EngineUpdate, Event, EventLog, Founding, HistoryOverview, YearView,
};
use gilded_void_core::world::{CivId, Scenario, Tick};

/// The world's state as rebuilt from its log. It may lag slightly behind the engine.
pub struct LogFollower {
    event_log: Box<dyn EventLog + Send>,
    pub founding: Founding,
    pub year_view: YearView,
    pub overview: HistoryOverview,
}

impl LogFollower {
    pub fn new(event_log: Box<dyn EventLog + Send>) -> anyhow::Result<Self> {
        let founding = event_log.founding()?;
        let year_view = YearView::at(event_log.as_ref(), &founding.scenario, Tick::LAST)?;
        let overview = HistoryOverview::read(event_log.as_ref(), &founding.scenario)?;
        Ok(Self { event_log, founding, year_view, overview })
    }

    pub fn scenario(&self) -> &Scenario {
        &self.founding.scenario
    }

    pub fn event_log(&self) -> &dyn EventLog {
        self.event_log.as_ref()
    }

    /// Applies the log's new events, and calls `after_year` after each new year.
    pub fn catch_up(&mut self, after_year: &mut dyn FnMut(&Self)) -> anyhow::Result<()> {
        const PAGE_SIZE: usize = 256;
        loop {
            let events = self.event_log.events_after(self.year_view.present.seq, PAGE_SIZE)?;
            for (_, event) in &events {
                self.year_view.apply(&self.founding.scenario, event)?;
                self.overview.apply(&self.founding.scenario, event);
                if matches!(event, Event::Year(_)) {
                    after_year(self);
                }
            }
            if events.len() < PAGE_SIZE {
                return Ok(());
            }
        }
    }

    /// The target of a command that names no realm: one that is praying, or else the least stable.
    pub fn default_target(&self) -> CivId {
        let world = &self.year_view.present.world;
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

/// What the engine is doing right now.
#[derive(Default, Clone)]
pub struct EngineStatus {
    pub phase: Option<EnginePhase>,
    outages: BTreeMap<String, String>,
    failure: Option<String>,
}

impl EngineStatus {
    pub fn apply(&mut self, update: &EngineUpdate) {
        match update {
            EngineUpdate::Phase(phase) => self.phase = Some(phase.clone()),
            EngineUpdate::Outage { server, reason: Some(reason) } => {
                drop(self.outages.insert(server.clone(), reason.clone()))
            }
            EngineUpdate::Outage { server, reason: None } => drop(self.outages.remove(server)),
            EngineUpdate::Failed(failure) => {
                (self.phase, self.failure) = (Some(EnginePhase::Finished), Some(failure.clone()))
            }
            _ => {}
        }
    }

    pub fn activity(&self) -> &'static str {
        match self.phase {
            None | Some(EnginePhase::Downloading { .. } | EnginePhase::Loading { .. }) => "Waking the rulers",
            Some(EnginePhase::Deciding) => "The rulers are deciding",
            Some(EnginePhase::LastWords) => "A ruler speaks its last words",
            Some(EnginePhase::Summarizing | EnginePhase::Narrating) => "Writing the year",
            Some(EnginePhase::Resting) => "",
            Some(EnginePhase::Paused) => "Paused",
            Some(EnginePhase::Praying { .. }) => "Waiting for your answer",
            Some(EnginePhase::Finished) => "The world has stopped",
        }
    }

    pub fn trouble(&self) -> Option<String> {
        let stopped =
            self.failure.iter().map(|failure| format!("The world has stopped, and is intact: {failure}."));
        stopped.chain(self.outages.values().map(|reason| format!("The world waits: {reason}."))).next()
    }
}
