//! One year as a watcher sees it. The live view folds events into a moment as they come, and the
//! timeline reads one from the log; both give the same, which is what makes replay true.

use std::collections::VecDeque;

use super::{Event, Narration, Present, Ruin, Tiding, Timeline, Year, tidings};
use crate::text::short_model_name;
use crate::world::scenario::BackendKind;
use crate::world::{CivId, Scenario, Tick};

/// How many years of the chronicle a moment holds.
const YEARS_TOLD: u32 = 30;

#[derive(Debug, Clone, PartialEq)]
pub struct Moment {
    pub present: Present,
    /// `None` at the founding.
    pub year: Option<Year>,
    /// The latest narration, which may still be last year's.
    pub narration: Option<Narration>,
    /// Oldest first.
    pub tidings: VecDeque<Tiding>,
}

impl Moment {
    /// The end of a year, or of the last year if `tick` has not come.
    pub fn at(timeline: &dyn Timeline, scenario: &Scenario, tick: Tick) -> anyhow::Result<Self> {
        let present = timeline.present_at(tick)?;
        let tick = present.world.tick;
        let mut moment = Self { present, year: None, narration: None, tidings: VecDeque::new() };
        for (seq, event) in timeline.events_between(tick.minus(YEARS_TOLD), tick)? {
            // A running world may have narrated the year since `present` was read.
            if seq <= moment.present.seq {
                moment.tell(scenario, &event);
            }
        }
        Ok(moment)
    }

    pub fn tick(&self) -> Tick {
        self.present.world.tick
    }

    /// A realm's ruins, each with whether it haunts the living. One rises only once its city has finished burning.
    pub fn ruins(&self, civ: CivId) -> impl Iterator<Item = (&Ruin, bool)> {
        let dread = &self.present.court(civ).dread;
        let cold = self.present.ruins[civ.index()].iter().filter(|ruin| ruin.fell < self.tick());
        cold.map(|ruin| (ruin, dread.iter().any(|dread| dread.ancestor == ruin.ancestor)))
    }

    /// Who rules, and what share of all decisions so far were a model's own.
    pub fn speaker(&self) -> String {
        let Some(cast) = &self.present.cast else { return String::new() };
        // A scenario may seat other models than the cast's, so the year's own record comes first.
        let records = self.year.iter().flat_map(|year| &year.realms);
        let mut models: Vec<&str> = records.map(|record| record.decision.provenance.model.as_str()).collect();
        models.dedup();
        if models.is_empty() {
            models.push(&cast.sovereign.model);
        }
        let names = models.into_iter().map(short_model_name).collect::<Vec<_>>().join(", ");
        match (self.present.own_decisions * 100).checked_div(self.present.decisions) {
            Some(0) | None if cast.sovereign.backend == BackendKind::Scripted => {
                format!("scripted ({names}): no model")
            }
            Some(share) => format!("{names} · {share}% own words"),
            None => names,
        }
    }

    pub fn apply(&mut self, scenario: &Scenario, event: &Event) -> anyhow::Result<()> {
        self.present.apply(scenario, event)?;
        self.tell(scenario, event);
        Ok(())
    }

    fn tell(&mut self, scenario: &Scenario, event: &Event) {
        match event {
            Event::Year(year) => self.year = Some(year.clone()),
            Event::Narration(narration) => self.narration = Some(narration.clone()),
            Event::Founded(_) | Event::Cast(_) => {}
        }
        self.tidings.extend(tidings(scenario, event));
        let oldest = self.tick().minus(YEARS_TOLD);
        self.tidings.drain(..self.tidings.partition_point(|tiding| tiding.tick < oldest));
    }
}
