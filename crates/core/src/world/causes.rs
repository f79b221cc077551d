//! Explains a year's change in a realm's people, food and stability, by running the rules one step at a time.

use super::{
    Action, ArchitectAct, CivId, Dealing, Fortune, GrainReason, Intervention, Pact, Realm, Rules, World,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Figure {
    People,
    Food,
    Stability,
}

impl Figure {
    pub const ALL: [Self; 3] = [Self::People, Self::Food, Self::Stability];

    pub fn of(self, realm: &Realm) -> f64 {
        match self {
            Self::People => realm.population.into(),
            Self::Food => realm.food,
            Self::Stability => realm.stability,
        }
    }

    /// The smallest change that is worth naming.
    fn resolution(self) -> f64 {
        if self == Self::Stability { 0.005 } else { 0.5 }
    }
}

/// One reason for a change, as words that can follow the amount.
#[derive(Debug, Clone, PartialEq)]
pub struct Cause {
    pub amount: f64,
    pub reason: String,
}

impl Cause {
    const ORDER: &str = "the ruler's order";

    pub fn is_the_order(&self) -> bool {
        self.reason == Self::ORDER
    }
}

/// One realm at each step of a year.
struct YearSteps<'a> {
    rules: &'a Rules<'a>,
    civ: CivId,
    acts: Vec<ArchitectAct>,
    /// After any rebirth, and before all else.
    start: World,
    opened: World,
    /// With only this realm's order carried out.
    enacted: World,
    closed: &'a World,
}

type Causes = Vec<(f64, String)>;

impl Rules<'_> {
    /// Why a figure went from `last_year` to `year`, the largest reason first.
    pub fn causes(
        &self,
        [last_year, year]: [&World; 2],
        interventions: &[Intervention],
        civ: CivId,
        figure: Figure,
    ) -> Vec<Cause> {
        let (mut start, opened) = (last_year.clone(), self.open_year(last_year, interventions));
        self.rebirth_fallen_realms(&mut start);
        let (mut enacted, realm) = (opened.clone(), year.realm(civ));
        // A gift is among the year's dealings, with the amount that was really sent.
        let (action, target) = (realm.action.unwrap_or(Action::Maintain), realm.target.map(|it| it.civ));
        if action != Action::Distribute || target.is_none() {
            self.enact(&mut enacted, civ, action, target);
        }
        let acts = ArchitectAct::ALL
            .into_iter()
            .filter(|act| interventions.contains(&Intervention::Act(civ, *act)))
            .collect();
        let steps = YearSteps { rules: self, civ, acts, start, opened, enacted, closed: year };
        let (mut causes, remainder) = match figure {
            Figure::People => (steps.people(), "war"),
            Figure::Food => (steps.food(), "a neighbour's trade"),
            Figure::Stability => (steps.stability(), "the limit of the scale"),
        };
        let before = figure.of(last_year.realm(civ));
        causes.push((figure.of(steps.start.realm(civ)) - before, "a new beginning".into()));
        let explained: f64 = causes.iter().map(|(amount, _)| amount).sum();
        let remainder =
            if figure == Figure::Stability && realm.prays { "a prayer's respite" } else { remainder };
        causes.push((figure.of(realm) - before - explained, remainder.into()));
        causes.retain(|(amount, _)| amount.abs() >= figure.resolution());
        causes.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        causes.into_iter().map(|(amount, reason)| Cause { amount, reason }).collect()
    }
}

impl YearSteps<'_> {
    /// The realm as the weather finds it.
    fn before_harvest(&self) -> Realm {
        let Realm { year, fortunes, .. } = self.opened.realm(self.civ).clone();
        Realm { year, fortunes, deaths: 0, ..self.start.realm(self.civ).clone() }
    }

    fn effect_of_order(&self, measure: impl Fn(&Realm) -> f64) -> (f64, String) {
        let change = measure(self.enacted.realm(self.civ)) - measure(self.opened.realm(self.civ));
        (change, Cause::ORDER.into())
    }

    fn people(&self) -> Causes {
        let (start, opened) = (self.start.realm(self.civ), self.opened.realm(self.civ));
        let dead = f64::from(opened.deaths);
        let alive_before_plague =
            f64::from(opened.population) / (1.0 - self.rules.scenario.fortunes.plague_deaths);
        let plague = match (opened.has(Fortune::Plague), opened.hunger > 0.0) {
            (false, _) => 0.0,
            (true, false) => dead,
            (true, true) => (alive_before_plague - f64::from(opened.population)).round().min(dead),
        };
        vec![
            (f64::from(opened.population) + dead - f64::from(start.population), "births".into()),
            (plague - dead, "hunger".into()),
            (-plague, "plague".into()),
            self.effect_of_order(|realm| realm.population.into()),
        ]
    }

    fn food(&self) -> Causes {
        let (scenario, realm) = (self.rules.scenario, self.before_harvest());
        let (effects, need, crop) = (&scenario.fortunes, realm.need(scenario), self.rules.crop(&realm));
        let share_if = |happens: bool, share: f64| if happens { share } else { 0.0 };
        let stored = realm.food + self.transfers(&self.opened).map(|(sacks, _)| sacks).sum::<f64>();
        let blighted =
            stored * share_if(self.acts.contains(&ArchitectAct::Famine), effects.famine_act_stores);
        let sent =
            need * share_if(self.acts.contains(&ArchitectAct::Prosperity), effects.prosperity_act_food);
        let raided = (stored - blighted + sent) * share_if(realm.has(Fortune::Raid), effects.raid_stores);
        let available = stored - blighted + sent - raided + crop;
        let harvest = realm.fortunes.iter().find_map(|fortune| match fortune {
            Fortune::Drought => Some("a harvest cut by drought"),
            Fortune::Flood => Some("a harvest cut by flood"),
            Fortune::Surplus => Some("a rich harvest"),
            _ => None,
        });
        let mut causes = vec![
            (crop, harvest.unwrap_or("the harvest").into()),
            (-need.min(available), "eaten".into()),
            (self.opened.realm(self.civ).food - (available - need).max(0.0), "spoiled".into()),
            (-blighted, "the Architect's famine".into()),
            (sent, "the Architect's gift".into()),
            (-raided, "raiders".into()),
            self.effect_of_order(|realm| realm.food),
        ];
        causes.extend(self.transfers(self.closed));
        causes
    }

    fn transfers<'a>(&'a self, world: &'a World) -> impl Iterator<Item = (f64, String)> + 'a {
        world.dealings.iter().filter_map(|dealing| {
            let Dealing::Grain { from, to, sacks, reason } = *dealing else { return None };
            let what = match reason {
                GrainReason::Gift => "a gift",
                GrainReason::Aid => "aid",
                GrainReason::Tribute => "tribute",
                GrainReason::Plunder => "plunder",
            };
            let name = |civ| self.rules.scenario.name_of(civ);
            match self.civ {
                civ if civ == from => Some((-(sacks as f64), format!("{what} to {}", name(to)))),
                civ if civ == to => Some((sacks as f64, format!("{what} from {}", name(from)))),
                _ => None,
            }
        })
    }

    fn stability(&self) -> Causes {
        let (rules, civ, closed) = (self.rules, self.civ, self.closed);
        let terms =
            rules.order_terms(&Realm { hunger: self.opened.realm(civ).hunger, ..self.before_harvest() });
        let defeats = closed.wars_of(civ).filter(|war| war.loser == civ).count() as f64;
        let broke_faith = closed.realm(civ).broke_faith == Some(closed.tick);
        let shame = rules.scenario.court.as_ref().filter(|_| broke_faith).map_or(0.0, |it| it.betrayal_order);
        // A peace counts in the year in which a fall or its term ends it, but not if a war does.
        let is_unfought =
            |pact: &Pact| closed.wars_of(civ).all(|war| war.foe_of(civ) != pact.partner_of(civ));
        let mut pacts = self.opened.diplomacy.pacts.iter().filter(|pact| pact.parties().contains(&civ));
        let had_treaty = pacts.any(|pact| pact.kind.is_mutual() && is_unfought(pact))
            || closed.dealings.contains(&Dealing::Treaty)
            || (self.opened.treaty_years > 0 && closed.wars_of(civ).next().is_none());
        vec![
            (-terms.famine, "hunger".into()),
            (-terms.strife, "the people's grievances".into()),
            (-terms.plague, "plague".into()),
            (-terms.age, "an ageing realm".into()),
            (terms.cheer, "a festival".into()),
            (terms.recovery, "the passing of time".into()),
            self.effect_of_order(|realm| realm.order),
            (-defeats * rules.scenario.war.defeat_order, "defeat in war".into()),
            (-shame, "a broken oath".into()),
            (if had_treaty { rules.scenario.negotiate.treaty_order } else { 0.0 }, "sworn peace".into()),
            (rules.throne_bonus(closed, civ) - rules.throne_bonus(&self.start, civ), "the throne".into()),
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::{DicePurpose, Order, Proposal, Scenario, Target};

    /// The last cause takes up whatever the others leave, so it must appear only when it can be true.
    #[test]
    fn every_change_is_explained_by_something_that_happened() {
        let scenario = Scenario::parse(Scenario::built_in("four-crowns").unwrap()).unwrap();
        let (rules, mut world) = (Rules::latest(&scenario, 7), World::found(&scenario));
        let mut reasons = std::collections::BTreeSet::new();
        for _ in 0..400 {
            let mut dice = rules.dice(world.tick, CivId::FIRST, DicePurpose::Script);
            let act = *dice.pick(&ArchitectAct::ALL[..3]).unwrap();
            let acts: Vec<_> =
                dice.chance(0.2).then_some(Intervention::Act(CivId::FIRST, act)).into_iter().collect();
            let orders = [1, 0, 3, 2].map(|partner| Order {
                action: *dice.pick(&Action::ALL).unwrap(),
                target: dice.chance(0.2).then_some(Target::Unnamed),
                letter: Some((CivId(partner), *dice.pick(&Proposal::ALL).unwrap())),
            });
            let year = rules.close_year(rules.open_year(&world, &acts), &orders);
            for (civ, figure) in year.civs().flat_map(|civ| Figure::ALL.map(|figure| (civ, figure))) {
                let (causes, realm) = (rules.causes([&world, &year], &acts, civ, figure), year.realm(civ));
                let total: f64 = causes.iter().map(|cause| cause.amount).sum();
                let change = figure.of(realm) - figure.of(world.realm(civ));
                assert!((total - change).abs() < 6.0 * figure.resolution(), "{causes:?}");
                for Cause { reason, amount } in causes {
                    let is_true = match reason.as_str() {
                        "war" => year.dealings.iter().any(|it| {
                            matches!(it, Dealing::War(_) | Dealing::Defence { .. })
                                && it.realms().contains(&civ)
                        }),
                        "a neighbour's trade" => {
                            let is_partner = |other: &Realm| other.target.is_some_and(|it| it.civ == civ);
                            amount.abs() <= 1.0 || year.realms.iter().any(is_partner)
                        }
                        "the limit of the scale" => [world.realm(civ), realm]
                            .iter()
                            .any(|it| it.stability == 1.0 || it.fallen.is_some()),
                        _ => true,
                    };
                    assert!(is_true, "{amount} {reason} in year {} of {realm:?}", year.tick);
                    reasons.insert(reason);
                }
            }
            world = year;
        }
        assert!(
            ["hunger", "the throne", "raiders", "a broken oath", "war"]
                .iter()
                .all(|it| reasons.contains(*it))
        );
    }
}
