//! Turns a collapse into an [`Ancestor`], and a recalled ancestor into [`Dread`].

use gilded_void_core::history::{Ancestor, AncestorId, Dread, Fall, RememberedYear, RulerState};
use gilded_void_core::world::{Action, CollapseCause, DicePurpose, Tick};
use gilded_void_llm::Priority;
use minijinja::context;

use super::responder::RequestSettings;
use super::{Minds, RulerContext, scripted};

const FALL: RequestSettings =
    RequestSettings { priority: Priority::Sovereign, max_tokens: 200, temperature_scale: 0.5 };

impl Minds {
    /// Asks the fallen ruler's model for a narrative of the era.
    pub async fn describe_fall(
        &self,
        id: AncestorId,
        cause: CollapseCause,
        ruler: RulerContext<'_>,
    ) -> anyhow::Result<Fall> {
        let RulerContext { civ, world, last_closed_world, ruler_state } = ruler;
        let fatal_action = fatal_action(&ruler_state.log);
        let prompt =
            self.ruler_prompt("fall.jinja", &["reply", "ending"], ruler, context! { fatal_action })?;
        let dice = self.rules().dice(world.tick, civ, DicePurpose::Fall);
        let responder = &self.responders(civ).sovereign;
        let narrative = responder.ask_prose(prompt, FALL, dice, || scripted::fall(cause)).await?;
        let is_recent = |(_, year): &(_, Tick)| year.plus(RulerState::RECENT_YEARS as u32) > world.tick;
        let ancestor = Ancestor {
            id,
            line: self.scenario().name_of(civ).into(),
            era: ruler.realm().era,
            fell: world.tick,
            years: ruler.realm().year,
            cause,
            creed: ruler_state.creed.clone(),
            fatal_action,
            circumstances: self.situation(civ, world, last_closed_world)?,
            narrative: narrative.text,
            betrayed_in: ruler.realm().betrayed.filter(is_recent).map(|(kind, _)| kind),
        };
        Ok(Fall { ancestor, provenance: narrative.provenance })
    }

    /// Words a recalled collapse as an instinct, with no names or dates.
    pub fn dread_of(&self, ancestor: &Ancestor, similarity: f64) -> anyhow::Result<Dread> {
        let facts = context! { action => ancestor.fatal_action, cause => ancestor.cause, placebo => self.scenario().memory.placebo };
        let mut text = self.prompts.render_text("dread.jinja", facts)?;
        if let Some(pact) = ancestor.betrayed_in.filter(|_| !self.scenario().memory.placebo) {
            text = format!("{text} {}", self.prompts.render_text("distrust.jinja", context! { pact })?);
        }
        Ok(Dread { ancestor: ancestor.id, similarity, recoils_from: ancestor.fatal_action, text })
    }
}

/// The text that is embedded for an ancestor. It includes the last year's circumstances, worded as the
/// present situation is, so that a similar present has a nearby vector.
pub fn embedding_text(ancestor: &Ancestor) -> String {
    format!("{} {}", ancestor.circumstances, ancestor.narrative.as_deref().unwrap_or(ancestor.cause.name()))
}

/// The ruler's most frequent action in its last years. A tie goes to the latest.
fn fatal_action(log: &[RememberedYear]) -> Action {
    let last = &log[log.len().saturating_sub(RulerState::RECENT_YEARS)..];
    let times = |action: &Action| last.iter().filter(|entry| entry.action == *action).count();
    last.iter().map(|entry| entry.action).max_by_key(times).unwrap_or(Action::Maintain)
}
