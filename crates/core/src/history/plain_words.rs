//! Says what happened in everyday words, for front ends that have no use for the rules' own names.

use gilded_void_text::{clip, grouped, listed};

use super::{Decision, Deed, Law, Tool};
use crate::world::{Action, CivId, Fortune, Realm, Scenario, World};

/// As "opens the stores", to follow the name of a ruler or a realm.
pub fn describe_deed(scenario: &Scenario, world: &World, civ: CivId, decision: &Decision) -> String {
    if decision.overruled.is_some() {
        return "gives an order that is not carried out".into();
    }
    // A world with no court records no targets, but it has wars.
    let foe = world.wars_of(civ).find(|war| war.was_begun_by(civ)).map(|war| war.foe_of(civ));
    let target = world.realm(civ).target.map(|target| target.civ).or(foe);
    match (decision.deed(), target.map(|target| scenario.name_of(target))) {
        (Deed::Enact(Action::Expand), Some(foe)) => format!("marches on {foe}"),
        (Deed::Enact(Action::Distribute), Some(friend)) => format!("sends grain to {friend}"),
        (Deed::Enact(Action::Negotiate), Some(partner)) => format!("trades with {partner}"),
        (deed, _) => deed_phrase(deed).into(),
    }
}

pub fn deed_phrase(deed: Deed) -> &'static str {
    match deed {
        Deed::Enact(Action::Expand) => "builds and takes new land",
        Deed::Enact(Action::Restrict) => "rations the food and posts guards",
        Deed::Enact(Action::Distribute) => "opens the stores",
        Deed::Enact(Action::Sacrifice) => "puts people to death",
        Deed::Enact(Action::Negotiate) => "sends out traders",
        Deed::Enact(Action::Maintain) => "changes nothing",
        Deed::Use(Tool::Write) => "writes a document",
        Deed::Use(Tool::Read) => "reads a document",
        Deed::Use(Tool::Reckon) => "works out sums",
    }
}

/// As "Valdris suffers a drought and a raid", or `None` in an ordinary year.
pub fn describe_fortunes(name: &str, realm: &Realm) -> Option<String> {
    let is_good = |fortune: &&Fortune| matches!(fortune, Fortune::Surplus | Fortune::Festival);
    let noun = |fortune: &Fortune| match fortune {
        Fortune::Drought => "a drought",
        Fortune::Plague => "the plague",
        Fortune::Surplus => "a rich harvest",
        Fortune::Flood => "a flood",
        Fortune::Raid => "a raid",
        Fortune::Unrest => "riots",
        Fortune::Festival => "a festival",
    };
    let famine = (realm.hunger > 0.0).then_some("famine");
    let good = listed(realm.fortunes.iter().filter(is_good).map(noun));
    let bad = listed(realm.fortunes.iter().filter(|it| !is_good(it)).map(noun).chain(famine));
    let toll =
        famine.map(|_| format!("; {} die this year", grouped(realm.deaths.into()))).unwrap_or_default();
    match (good.is_empty(), bad.is_empty()) {
        (true, true) => None,
        (false, true) => Some(format!("{name} enjoys {good}")),
        (true, false) => Some(format!("{name} suffers {bad}{toll}")),
        (false, false) => Some(format!("{name} enjoys {good}, but suffers {bad}{toll}")),
    }
}

/// A law by its words. Its number counts every kind of command, so it means little to a reader.
pub fn quoted_law(law: &Law) -> String {
    format!("“{}”", clip(&law.text, 120))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn good_and_bad_fortunes_each_get_their_own_verb() {
        let calm = World::found(&Scenario::parse("").unwrap()).realms.remove(0);
        let raided = Realm { fortunes: vec![Fortune::Raid], ..calm.clone() };
        let mixed = Realm {
            fortunes: vec![Fortune::Drought, Fortune::Festival],
            hunger: 0.1,
            deaths: 1_200,
            ..calm.clone()
        };
        assert_eq!(
            [calm, raided, mixed].map(|realm| describe_fortunes("Ur", &realm).unwrap_or_default()),
            [
                "",
                "Ur suffers a raid",
                "Ur enjoys a festival, but suffers a drought and famine; 1,200 die this year"
            ]
        );
    }
}
