//! Builds the `YearView` that front ends show. The live view applies events as they arrive, and the timeline
//! reads them from the log. Both give the same result, so a replay matches what was shown live.

use std::collections::VecDeque;

use gilded_void_text::short_model_name;

use super::{ChronicleLine, Event, EventLog, Narration, PresentState, Ruin, Year, chronicle_lines};
use crate::world::scenario::BackendKind;
use crate::world::{CivId, Scenario, Tick, World};

/// How many years of the chronicle a `YearView` holds.
const CHRONICLE_YEARS: u32 = 30;

#[derive(Debug, Clone, PartialEq)]
pub struct YearView {
    pub present: PresentState,
    /// `None` at the founding.
    pub year: Option<Year>,
    /// The world at the end of the year before.
    pub last_world: World,
    /// The latest narration, which may still be last year's.
    pub narration: Option<Narration>,
    /// Oldest first.
    pub chronicle_lines: VecDeque<ChronicleLine>,
}

impl YearView {
    /// The view at the end of year `tick`, or of the latest year if `tick` is in the future.
    pub fn at(event_log: &dyn EventLog, scenario: &Scenario, tick: Tick) -> anyhow::Result<Self> {
        let present = event_log.present_at(tick)?;
        let tick = present.world.tick;
        let mut year_view = Self {
            present,
            year: None,
            last_world: World::found(scenario),
            narration: None,
            chronicle_lines: VecDeque::new(),
        };
        for (seq, event) in event_log.events_between(tick.minus(CHRONICLE_YEARS), tick)? {
            // A running world may have narrated the year since `present` was read.
            if seq <= year_view.present.seq {
                year_view.record_event(scenario, &event);
            }
        }
        Ok(year_view)
    }

    pub fn tick(&self) -> Tick {
        self.present.world.tick
    }

    /// A realm's ruins, each with whether it is the source of a current dread. A ruin appears from the year
    /// after its fall, once its city has finished burning.
    pub fn ruins(&self, civ: CivId) -> impl Iterator<Item = (&Ruin, bool)> {
        let dread = &self.present.ruler_state(civ).dread;
        let visible = self.present.ruins[civ.index()].iter().filter(|ruin| ruin.fell < self.tick());
        visible.map(|ruin| (ruin, dread.iter().any(|dread| dread.ancestor == ruin.ancestor)))
    }

    /// Names the ruling models, and says what share of all decisions so far were a model's own.
    pub fn model_summary(&self) -> String {
        let Some(assignment) = &self.present.assignment else { return String::new() };
        // A scenario may override the assigned models, so prefer those in the year's own record.
        let records = self.year.iter().flat_map(|year| &year.realms);
        let mut models: Vec<&str> = records.map(|record| record.decision.provenance.model.as_str()).collect();
        models.dedup();
        if models.is_empty() {
            models.push(&assignment.sovereign.model);
        }
        let names = models.into_iter().map(short_model_name).collect::<Vec<_>>().join(", ");
        match (self.present.own_decisions * 100).checked_div(self.present.decisions) {
            Some(0) | None if assignment.sovereign.backend == BackendKind::Scripted => {
                format!("scripted ({names}): no model")
            }
            Some(share) => format!("{names} · {share}% own words"),
            None => names,
        }
    }

    pub fn apply(&mut self, scenario: &Scenario, event: &Event) -> anyhow::Result<()> {
        self.present.apply(scenario, event)?;
        self.record_event(scenario, event);
        Ok(())
    }

    fn record_event(&mut self, scenario: &Scenario, event: &Event) {
        match event {
            Event::Year(year) => {
                if let Some(last_year) = self.year.replace(year.clone()) {
                    self.last_world = last_year.world;
                }
            }
            Event::Narration(narration) => self.narration = Some(narration.clone()),
            Event::Founded(_) | Event::Cast(_) => {}
        }
        self.chronicle_lines.extend(chronicle_lines(scenario, event));
        let oldest = self.tick().minus(CHRONICLE_YEARS);
        self.chronicle_lines
            .drain(..self.chronicle_lines.partition_point(|chronicle_line| chronicle_line.tick < oldest));
    }
}
