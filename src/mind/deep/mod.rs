//! The deep mind, after the Prometheus architecture. Each year it perceives, remembers, feels,
//! thinks, decides, acts, reflects, expresses and rests. `docs/deep-mind.md` has the rules.

mod aims;
mod background;
mod envoy;
mod feeling;
mod goals;
mod hearing;
mod reckoner;
mod recollection;
mod restraint;
mod thoughts;
mod tools;

#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use background::Reverie;
pub use envoy::{AllowedHost, Envoy};
pub(super) use thoughts::Thoughts;

use super::{Minds, Standing};
use crate::history::psyche::{Drives, InnerYear, Note, Psyche, Step};
use crate::history::{Court, Decision, Path, Present, Provenance, Queued};
use crate::memory::Meaning;
use crate::world::scenario::Deep;
use crate::world::{CivId, Dice, Purpose, Tick, World};

/// What the user allows deep rulers, this time.
#[derive(Default)]
pub struct Containment {
    pub review: bool,
    pub envoy: Envoy,
}

/// One deep ruler in the course of one year. Its methods are spread over this module.
pub struct InnerLife<'a> {
    minds: &'a Minds,
    meaning: &'a Meaning,
    civ: CivId,
    tick: Tick,
    psyche: Arc<Psyche>,
    earlier_goals: u32,
    steps: Vec<Step>,
    waking_steps: usize,
    relief: Drives,
}

impl<'a> InnerLife<'a> {
    /// For the year after `present`.
    pub fn begin(minds: &'a Minds, meaning: &'a Meaning, present: &Present, civ: CivId) -> Self {
        Self {
            minds,
            meaning,
            civ,
            tick: present.world.tick.next(),
            psyche: present.court(civ).psyche.clone().unwrap_or_default(),
            earlier_goals: present.goals[civ.index()],
            steps: Vec::new(),
            waking_steps: 0,
            relief: Drives::default(),
        }
    }

    /// Lives the year up to the ruler's deed. Also gives the court as its prompt saw it.
    pub async fn rule(
        &mut self,
        standing: Standing<'_>,
        commands: &[Queued],
        reverie: Option<Reverie>,
    ) -> anyhow::Result<(Decision, Court)> {
        self.perceive(standing);
        let was_addressed = self.hear(standing, commands).await?;
        if let Some(reverie) = reverie {
            self.wake_from(reverie, standing).await?;
        }
        let thinks = was_addressed || self.must_think(standing);
        if thinks {
            self.recall(standing).await?;
            self.wish(standing).await?;
        }
        self.select_goal();
        self.waking_steps = self.steps.len();

        let court = self.court(standing);
        if !thinks {
            let model = self.minds.voices(self.civ).sovereign.name();
            return Ok((Decision::undecided(Provenance::blank(Path::Habit, model, String::new())), court));
        }
        let standing = Standing { court: &court, ..standing };
        let mut decision = self.minds.decide(standing).await?;
        self.act(&mut decision, standing).await?;
        Ok((decision, court))
    }

    /// Takes in how the year ended. `spring` is the world that the ruler decided in.
    pub async fn close(
        mut self,
        decision: &Decision,
        spring: &World,
        world: &World,
    ) -> anyhow::Result<InnerYear> {
        self.track_goals(decision, world).await?;
        let pleasure = self.appraise(decision, world);
        self.remember(decision, pleasure, spring, world)?;
        if world.realm(self.civ).fallen.is_none() {
            self.sleep(world);
        }
        let Self { psyche, steps, waking_steps, relief, .. } = self;
        Ok(InnerYear { steps, waking_steps, drives: psyche.drives, relief, mood: psyche.mood })
    }

    /// Every change to the mind, but for its feelings, is made here and so is in the log.
    fn take(&mut self, step: Step) {
        Arc::make_mut(&mut self.psyche).take(self.tick, &step);
        self.steps.push(step);
    }

    fn note(&mut self, text: String) {
        self.take(Step::Noted { note: Note { tick: self.tick, text, is_owed: false } });
    }

    /// A ruler that is not told why it was stopped invents a reason, and comes to believe it.
    fn explain(&mut self, text: String) {
        self.take(Step::Noted { note: Note { tick: self.tick, text, is_owed: true } });
    }

    fn court(&self, standing: Standing) -> Court {
        Court { psyche: Some(self.psyche.clone()), ..standing.court.clone() }
    }

    fn settings(&self) -> &'a Deep {
        &self.minds.scenario().deep
    }

    fn dice(&self, purpose: Purpose) -> Dice {
        self.minds.rules().dice(self.tick, self.civ, purpose)
    }

    async fn similarity(&self, first: &str, second: &str) -> anyhow::Result<f64> {
        Ok(1.0 - self.meaning.distance(first, second).await?.unwrap_or(1.0))
    }
}

/// Three places say all that these numbers mean, and keep the log small.
fn rounded(value: f64) -> f64 {
    (value * 1_000.0).round() / 1_000.0
}
