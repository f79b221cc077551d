//! Runs the deep mind, which follows the Prometheus architecture. Each year it perceives, remembers, feels,
//! thinks, decides, acts, reflects, expresses and rests. `docs/deep-mind.md` has the rules.

mod action_limits;
mod aims;
mod dreams;
mod drives_and_mood;
mod episodic_memory;
mod goals;
mod http_client;
mod lua_sandbox;
mod messages;
mod prompt_facts;
mod tools;

#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use dreams::DreamOutcome;
pub use http_client::{AllowedHost, AllowlistClient};
pub(super) use prompt_facts::DeepMindFacts;

use gilded_void_core::history::deep_mind::{
    DeepMindState, DeepMindYear, Drives, MindStep, WorkingMemoryNote,
};
use gilded_void_core::history::{Decision, PresentState, Provenance, QueuedCommand, RulerState, TextSource};
use gilded_void_core::world::scenario::DeepMindSettings;
use gilded_void_core::world::{CivId, Dice, DicePurpose, Tick, World};

use super::{Minds, RulerContext};
use crate::meters::Meters;

/// What the user allows deep rulers to do in this run.
#[derive(Default)]
pub struct Containment {
    pub review: bool,
    pub http_client: AllowlistClient,
}

/// One deep ruler's state during one year. Its methods are spread over the submodules.
pub struct DeepMindTurn<'a> {
    minds: &'a Minds,
    meters: &'a Meters,
    civ: CivId,
    tick: Tick,
    deep_mind: Arc<DeepMindState>,
    goal_count: u32,
    steps: Vec<MindStep>,
    waking_steps: usize,
    relief: Drives,
}

impl<'a> DeepMindTurn<'a> {
    /// Begins the turn for the year after `present`.
    pub fn begin(minds: &'a Minds, meters: &'a Meters, present: &PresentState, civ: CivId) -> Self {
        Self {
            minds,
            meters,
            civ,
            tick: present.world.tick.next(),
            deep_mind: present.ruler_state(civ).deep_mind.clone().unwrap_or_default(),
            goal_count: present.goals[civ.index()],
            steps: Vec::new(),
            waking_steps: 0,
            relief: Drives::default(),
        }
    }

    /// Runs the turn up to and including the ruler's deed. Also returns the [`RulerState`] that its prompt
    /// used.
    pub async fn decide(
        &mut self,
        ruler: RulerContext<'_>,
        commands: &[QueuedCommand],
        dream_outcome: Option<DreamOutcome>,
    ) -> anyhow::Result<(Decision, RulerState)> {
        self.perceive(ruler);
        let was_addressed = self.handle_commands(ruler, commands).await?;
        if let Some(dream_outcome) = dream_outcome {
            self.apply_dream_outcome(dream_outcome, ruler).await?;
        }
        let thinks = was_addressed || self.must_think(ruler);
        if thinks {
            self.recall(ruler).await?;
            self.wish(ruler).await?;
        }
        self.select_goal();
        self.waking_steps = self.steps.len();

        let ruler_state = self.ruler_state(ruler);
        if !thinks {
            let model = self.minds.responders(self.civ).sovereign.name();
            return Ok((
                Decision::undecided(Provenance::blank(TextSource::Habit, model, String::new())),
                ruler_state,
            ));
        }
        let ruler = RulerContext { ruler_state: &ruler_state, ..ruler };
        let mut decision = self.minds.decide(ruler).await?;
        self.act(&mut decision, ruler).await?;
        Ok((decision, ruler_state))
    }

    /// Updates the mind with the year's outcome. `opened` is the world in which the ruler decided.
    pub async fn close(
        mut self,
        decision: &Decision,
        opened: &World,
        world: &World,
    ) -> anyhow::Result<DeepMindYear> {
        self.track_goals(decision, world).await?;
        let pleasure = self.appraise(decision, world);
        self.record_episode(decision, pleasure, opened, world)?;
        if world.realm(self.civ).fallen.is_none() {
            self.schedule_dream(world);
        }
        let Self { deep_mind, steps, waking_steps, relief, .. } = self;
        Ok(DeepMindYear { steps, waking_steps, drives: deep_mind.drives, relief, mood: deep_mind.mood })
    }

    /// Every change to the mind, except to its drives and mood, goes through here and so reaches the log.
    fn record_step(&mut self, step: MindStep) {
        Arc::make_mut(&mut self.deep_mind).apply_step(self.tick, &step);
        self.steps.push(step);
    }

    fn note(&mut self, text: String) {
        self.record_step(MindStep::Noted {
            note: WorkingMemoryNote { tick: self.tick, text, is_owed: false },
        });
    }

    /// Adds a note that the next prompt must show. A ruler that is stopped with no explanation invents a
    /// reason, and comes to believe it.
    fn explain(&mut self, text: String) {
        self.record_step(MindStep::Noted {
            note: WorkingMemoryNote { tick: self.tick, text, is_owed: true },
        });
    }

    fn ruler_state(&self, ruler: RulerContext) -> RulerState {
        RulerState { deep_mind: Some(self.deep_mind.clone()), ..ruler.ruler_state.clone() }
    }

    fn settings(&self) -> &'a DeepMindSettings {
        &self.minds.scenario().deep
    }

    fn dice(&self, purpose: DicePurpose) -> Dice {
        self.minds.rules().dice(self.tick, self.civ, purpose)
    }

    async fn similarity(&self, first: &str, second: &str) -> anyhow::Result<f64> {
        Ok(1.0 - self.meters.distance(first, second).await?.unwrap_or(1.0))
    }
}

/// Three decimal places are enough for these numbers, and keep the log small.
fn rounded(value: f64) -> f64 {
    (value * 1_000.0).round() / 1_000.0
}
