//! One year as a watcher sees it. The live view folds events into a moment as they come, and the
//! timeline reads one from the log; both give the same, which is what makes replay true.

use std::collections::VecDeque;

use super::{Event, Narration, Present, Tiding, Timeline, Year, tidings};
use crate::world::{Scenario, Tick};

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
