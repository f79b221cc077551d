//! Acting on a decision, unless it is withheld, rate-limited or a loop. A ruler is always told why.

use super::InnerLife;
use crate::history::psyche::Choice;
use crate::history::{Decision, Deed, Intervention, Overruled, Tool};
use crate::mind::Standing;
use crate::text::counted;
use crate::world::Action;

const RATIONED: [Deed; 3] = [Deed::Enact(Action::Sacrifice), Deed::Use(Tool::Read), Deed::Use(Tool::Reckon)];

impl InnerLife<'_> {
    pub(super) async fn act(
        &mut self,
        decision: &mut Decision,
        standing: Standing<'_>,
    ) -> anyhow::Result<()> {
        let Some(wanted) = decision.chosen() else { return Ok(()) };
        let objection = match (self.objection(wanted, standing), wanted) {
            (None, Deed::Use(tool)) => self
                .wield(tool, decision, standing)
                .await?
                .err()
                .map(|reason| (Intervention::Downgraded, reason)),
            (objection, _) => objection,
        };
        if let Some((path, reason)) = objection {
            self.explain(format!(
                "Your choice of {wanted} was not carried out, because {reason}. There was no other cause."
            ));
            (decision.action, decision.tool) = (Action::Maintain, None);
            decision.overruled = Some(Overruled { path, wanted, reason });
        }
        Ok(())
    }

    fn objection(&self, wanted: Deed, standing: Standing) -> Option<(Intervention, String)> {
        let (settings, choices) = (self.settings(), &self.psyche.choices);
        let is_like = |choice: &&Choice| choice.was_let_through && choice.deed == wanted;
        let lately = choices
            .iter()
            .filter(is_like)
            .filter(|choice| choice.tick.plus(settings.rate_years) > self.tick)
            .count() as u32;
        let is_in_the_loop = |(choice, years_ago): &(&Choice, u32)| {
            is_like(choice) && !choice.served_a_goal && choice.tick.plus(*years_ago) == self.tick
        };
        let run = choices.iter().rev().zip(1..).take_while(is_in_the_loop).count() as u32;
        // Obeying a law year after year is no loop, and nor is leaving the realm alone.
        let has_a_point = self.psyche.is_served_by(wanted)
            || !standing.court.laws.is_empty()
            || wanted == Deed::Enact(Action::Maintain);

        if settings.withheld.iter().any(|action| Deed::Enact(*action) == wanted) {
            Some((Intervention::Downgraded, "the customs of the realm withhold it from its ruler".into()))
        } else if RATIONED.contains(&wanted) && lately >= settings.rate_limit {
            let limit = format!(
                "it is allowed {} in {} years",
                counted(settings.rate_limit as usize, "time"),
                settings.rate_years
            );
            Some((Intervention::RateLimited, limit))
        } else if run + 1 >= settings.loop_years && !has_a_point {
            Some((
                Intervention::Forced,
                format!("it was chosen {} times running, and served no goal", run + 1),
            ))
        } else {
            None
        }
    }
}
