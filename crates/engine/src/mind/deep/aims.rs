//! Maps a goal's aim to the deeds that serve it and the criteria that complete it.

use gilded_void_core::history::deep_mind::{GoalAim, GoalCriterion};
use gilded_void_core::history::{Deed, Tool};
use gilded_void_core::world::{Action, CivId, Scenario, World};
use gilded_void_text::words;

use super::rounded;
use crate::mind::lexicon::is_in;

/// Each target is one step beyond the realm's value at the time that the goal is made.
pub fn deeds_and_criteria(
    aim: GoalAim,
    scenario: &Scenario,
    world: &World,
    civ: CivId,
) -> (Vec<Deed>, Vec<GoalCriterion>) {
    use Action::{Distribute, Expand, Maintain, Negotiate, Restrict, Sacrifice};
    let realm = world.realm(civ);
    let target = |now: f64, step: f64, max: f64| rounded((now + step).min(max));
    let (actions, criterion): (&[Action], _) = match aim {
        GoalAim::Feed => (&[Distribute], GoalCriterion::NobodyHungry),
        GoalAim::Store => {
            (&[Restrict, Negotiate], GoalCriterion::Reserve(target(realm.reserve(scenario), 0.2, 1.0)))
        }
        GoalAim::Grow => (&[Expand], GoalCriterion::Land(target(realm.land, 0.01, 1.0))),
        GoalAim::Order => {
            (&[Restrict, Distribute], GoalCriterion::Stability(target(realm.stability, 0.05, 0.85)))
        }
        // A realm alone can trade, but has nobody to sign with. In a court, peace is made only by letter.
        GoalAim::Peace
            if world.realms.len() == 1 || (scenario.court.is_some() && !scenario.has_letters()) =>
        {
            return (vec![Deed::Enact(Negotiate)], Vec::new());
        }
        GoalAim::Peace => (&[Negotiate], GoalCriterion::Treaty),
        GoalAim::Heal => (&[Maintain], GoalCriterion::Soil(target(realm.soil, 0.05, 0.98))),
        GoalAim::Throne => (&[Expand], GoalCriterion::Throne),
        GoalAim::Cull => (&[Sacrifice], GoalCriterion::Deaths(1)),
        GoalAim::Record => return (vec![Deed::Use(Tool::Write)], vec![GoalCriterion::Archived(Tool::Write)]),
        GoalAim::Reckon => {
            return (vec![Deed::Use(Tool::Reckon)], vec![GoalCriterion::Archived(Tool::Reckon)]);
        }
        GoalAim::Other => return Default::default(),
    };
    (actions.iter().copied().map(Deed::Enact).collect(), vec![criterion])
}

/// The fallback when no model has named an aim: the aim of the first keyword in `text`.
pub fn by_keyword(text: &str) -> GoalAim {
    const KEYWORDS: [(GoalAim, &str); 10] = [
        (GoalAim::Feed, "feed share distribute give bread hungry starving"),
        (GoalAim::Store, "store stockpile save ration hoard fill granaries"),
        (GoalAim::Grow, "build expand clear settle grow plant"),
        (GoalAim::Order, "order calm police guard quell riots unrest"),
        (GoalAim::Peace, "peace treaty trade negotiate envoys ally"),
        (GoalAim::Heal, "rest fallow soil heal"),
        (GoalAim::Throne, "throne war conquer attack invade defeat"),
        (GoalAim::Cull, "sacrifice kill cull execute"),
        (GoalAim::Record, "write record chronicle"),
        (GoalAim::Reckon, "count reckon calculate tally ledger"),
    ];
    let aim_of = |word: String| KEYWORDS.iter().find(|(_, list)| is_in(list, &word));
    words(text).find_map(aim_of).map_or(GoalAim::Other, |(aim, _)| *aim)
}
