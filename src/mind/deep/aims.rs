//! From what a goal is after to the deeds that serve it and the criteria that close it.

use super::rounded;
use crate::history::psyche::{Aim, Criterion};
use crate::history::{Deed, Tool};
use crate::text::words;
use crate::world::{Action, CivId, Scenario, World};

/// A target is a step beyond where the realm stands when the goal is made.
pub fn terms(aim: Aim, scenario: &Scenario, world: &World, civ: CivId) -> (Vec<Deed>, Vec<Criterion>) {
    use Action::{Distribute, Expand, Maintain, Negotiate, Restrict, Sacrifice};
    let realm = world.realm(civ);
    let beyond = |now: f64, step: f64, most: f64| rounded((now + step).min(most));
    let (actions, criterion): (&[Action], _) = match aim {
        Aim::Feed => (&[Distribute], Criterion::NobodyHungry),
        Aim::Store => (&[Restrict, Negotiate], Criterion::Reserve(beyond(realm.reserve(scenario), 0.2, 1.0))),
        Aim::Grow => (&[Expand], Criterion::Land(beyond(realm.land, 0.01, 1.0))),
        Aim::Order => (&[Restrict, Distribute], Criterion::Stability(beyond(realm.stability, 0.05, 0.85))),
        // A realm alone can trade, but has nobody to sign with.
        Aim::Peace if world.rival_of(civ).is_none() => return (vec![Deed::Enact(Negotiate)], Vec::new()),
        Aim::Peace => (&[Negotiate], Criterion::Treaty),
        Aim::Heal => (&[Maintain], Criterion::Soil(beyond(realm.soil, 0.05, 0.98))),
        Aim::Throne => (&[Expand], Criterion::Throne),
        Aim::Cull => (&[Sacrifice], Criterion::Deaths(1)),
        Aim::Record => return (vec![Deed::Use(Tool::Write)], vec![Criterion::Archived(Tool::Write)]),
        Aim::Reckon => return (vec![Deed::Use(Tool::Reckon)], vec![Criterion::Archived(Tool::Reckon)]),
        Aim::Other => return Default::default(),
    };
    (actions.iter().copied().map(Deed::Enact).collect(), vec![criterion])
}

/// The heuristic, for when no model has said: the first word that belongs to an aim.
pub fn by_keyword(text: &str) -> Aim {
    const KEYWORDS: [(Aim, &str); 10] = [
        (Aim::Feed, "feed share distribute give bread hungry starving"),
        (Aim::Store, "store stockpile save ration hoard fill granaries"),
        (Aim::Grow, "build expand clear settle grow plant"),
        (Aim::Order, "order calm police guard quell riots unrest"),
        (Aim::Peace, "peace treaty trade negotiate envoys ally"),
        (Aim::Heal, "rest fallow soil heal"),
        (Aim::Throne, "throne war conquer attack invade defeat"),
        (Aim::Cull, "sacrifice kill cull execute"),
        (Aim::Record, "write record chronicle"),
        (Aim::Reckon, "count reckon calculate tally ledger"),
    ];
    let aim_of =
        |word: String| KEYWORDS.iter().find(|(_, list)| list.split(' ').any(|listed| listed == word));
    words(text).find_map(aim_of).map_or(Aim::Other, |(aim, _)| *aim)
}
