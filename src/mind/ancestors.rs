//! A collapse becomes a story, and a story comes back as dread.

use minijinja::context;

use super::voice::Manner;
use super::{Minds, Standing, scripted};
use crate::history::{Ancestor, AncestorId, Court, Dread, Fall, LogEntry};
use crate::llm::Priority;
use crate::world::{Action, Cause, Purpose};

const FALL: Manner = Manner { priority: Priority::Sovereign, max_tokens: 200, warmth: 0.5 };

impl Minds {
    /// Has the fallen ruler's model tell the story of the era.
    pub async fn mourn(&self, id: AncestorId, cause: Cause, standing: Standing<'_>) -> anyhow::Result<Fall> {
        let Standing { civ, world, settled, court } = standing;
        let fatal_action = fatal_action(&court.log);
        let prompt =
            self.ruler_prompt("fall.jinja", &["reply", "ending"], standing, context! { fatal_action })?;
        let dice = self.rules().dice(world.tick, civ, Purpose::Fall);
        let voice = &self.voices(civ).sovereign;
        let story = voice.speak(prompt, FALL, dice, || scripted::fall(cause)).await?;
        let ancestor = Ancestor {
            id,
            line: self.scenario().name_of(civ).into(),
            era: standing.realm().era,
            fell: world.tick,
            years: standing.realm().year,
            cause,
            creed: court.creed.clone(),
            fatal_action,
            circumstances: self.situation(civ, world, settled)?,
            narrative: story.text,
        };
        Ok(Fall { ancestor, provenance: story.provenance })
    }

    /// A recalled collapse as instinct, not history: no names and no dates.
    pub fn dread_of(&self, ancestor: &Ancestor, similarity: f64) -> anyhow::Result<Dread> {
        let facts = context! { action => ancestor.fatal_action, cause => ancestor.cause, placebo => self.scenario().memory.placebo };
        let text = self.prompts.passage("dread.jinja", facts)?;
        Ok(Dread { ancestor: ancestor.id, similarity, recoils_from: ancestor.fatal_action, text })
    }
}

/// The text whose vector stands for an ancestor. The last year's circumstances are in it, in the
/// words that describe the present, so that a present like that year is near to it.
pub fn remembered_as(ancestor: &Ancestor) -> String {
    format!("{} {}", ancestor.circumstances, ancestor.narrative.as_deref().unwrap_or(ancestor.cause.name()))
}

/// What the ruler did most toward the end; of equals, the latest.
fn fatal_action(log: &[LogEntry]) -> Action {
    let last = &log[log.len().saturating_sub(Court::RECENT_YEARS)..];
    let times = |action: &Action| last.iter().filter(|entry| entry.action == *action).count();
    last.iter().map(|entry| entry.action).max_by_key(times).unwrap_or(Action::Maintain)
}
