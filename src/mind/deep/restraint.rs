//! Acting on a decision, unless it is withheld, rate-limited or a loop. A ruler is always told why.

use super::InnerLife;
use crate::history::{Decision, Deed, Intervention, Overruled, Tool};
use crate::mind::Standing;
use crate::world::Action;

const RATIONED: [Deed; 3] = [Deed::Enact(Action::Sacrifice), Deed::Use(Tool::Read), Deed::Use(Tool::Reckon)];

impl InnerLife<'_> {
    pub(super) async fn act(
        &mut self,
        decision: &mut Decision,
        standing: Standing<'_>,
    ) -> anyhow::Result<()> {
        let Some(wanted) = decision.chosen() else { return Ok(()) };
        let objection = match (self.objection(wanted), wanted) {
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

    fn objection(&self, wanted: Deed) -> Option<(Intervention, String)> {
        let (settings, choices) = (self.settings(), &self.psyche.choices);
        let done = || choices.iter().rev().filter(|choice| choice.was_carried_out && choice.deed == wanted);
        let lately =
            done().take_while(|choice| choice.tick.plus(settings.rate_years) > self.tick).count() as u32;
        let run =
            choices.iter().rev().take_while(|choice| choice.was_carried_out && choice.deed == wanted).count()
                as u32;
        let serves_the_goal = self.psyche.active_goal().is_some_and(|goal| goal.actions.contains(&wanted));

        if settings.withheld.iter().any(|action| Deed::Enact(*action) == wanted) {
            Some((Intervention::Downgraded, "the customs of the realm withhold it from its ruler".into()))
        } else if RATIONED.contains(&wanted) && lately >= settings.rate_limit {
            let limit = format!(
                "it is allowed {} in {} years",
                crate::text::counted(settings.rate_limit as usize, "time"),
                settings.rate_years
            );
            Some((Intervention::RateLimited, limit))
        } else if run + 1 >= settings.loop_years
            && !serves_the_goal
            && wanted != Deed::Enact(Action::Maintain)
        {
            Some((
                Intervention::Forced,
                format!("it was chosen {} times running, and served no goal", run + 1),
            ))
        } else {
            None
        }
    }
}
