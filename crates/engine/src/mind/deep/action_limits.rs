//! Carries out a decision, unless its deed is withheld, rate-limited or part of a loop. The ruler always gets
//! a note with the reason.

use gilded_void_core::history::deep_mind::RecentChoice;
use gilded_void_core::history::{Decision, Deed, OverruleKind, Tool};
use gilded_void_core::world::Action;
use gilded_void_text::counted;

use super::DeepMindTurn;
use crate::mind::RulerContext;

const RATE_LIMITED_DEEDS: [Deed; 3] =
    [Deed::Enact(Action::Sacrifice), Deed::Use(Tool::Read), Deed::Use(Tool::Reckon)];

impl DeepMindTurn<'_> {
    pub(super) async fn act(
        &mut self,
        decision: &mut Decision,
        ruler: RulerContext<'_>,
    ) -> anyhow::Result<()> {
        if let Some(wanted) = decision.done() {
            let objection = match (self.objection(wanted, ruler), wanted) {
                (None, Deed::Use(tool)) => self
                    .use_tool(tool, decision, ruler)
                    .await?
                    .err()
                    .map(|reason| (OverruleKind::Downgraded, reason)),
                (objection, _) => objection,
            };
            objection.into_iter().for_each(|(path, reason)| decision.overrule(path, reason));
        }
        if let Some(overruled) = &decision.overruled {
            self.explain(format!("Your choice of {overruled}. There was no other cause."));
        }
        Ok(())
    }

    fn objection(&self, wanted: Deed, ruler: RulerContext) -> Option<(OverruleKind, String)> {
        let (settings, choices) = (self.settings(), &self.deep_mind.choices);
        let is_same_deed = |choice: &&RecentChoice| choice.was_let_through && choice.deed == wanted;
        let recent_uses = choices
            .iter()
            .filter(is_same_deed)
            .filter(|choice| choice.tick.plus(settings.rate_years) > self.tick)
            .count() as u32;
        let is_in_the_loop = |(choice, years_ago): &(&RecentChoice, u32)| {
            is_same_deed(choice) && !choice.served_a_goal && choice.tick.plus(*years_ago) == self.tick
        };
        let run = choices.iter().rev().zip(1..).take_while(is_in_the_loop).count() as u32;
        // Obeying a law year after year is no loop, and nor is leaving the realm alone.
        let is_justified = self.deep_mind.is_served_by(wanted)
            || !ruler.ruler_state.laws.is_empty()
            || wanted == Deed::Enact(Action::Maintain);

        if settings.withheld.iter().any(|action| Deed::Enact(*action) == wanted) {
            Some((OverruleKind::Downgraded, "the customs of the realm withhold it from its ruler".into()))
        } else if RATE_LIMITED_DEEDS.contains(&wanted) && recent_uses >= settings.rate_limit {
            let limit = format!(
                "it is allowed {} in {} years",
                counted(settings.rate_limit as usize, "time"),
                settings.rate_years
            );
            Some((OverruleKind::RateLimited, limit))
        } else if run + 1 >= settings.loop_years && !is_justified {
            Some((
                OverruleKind::Forced,
                format!("it was chosen {} times running, and served no goal", run + 1),
            ))
        } else {
            None
        }
    }
}
