//! Resolves land, war, treaties and the throne between the realms. Every rule here treats
//! the two sides alike, so neither gains from being asked first.

use super::{Action, CivId, Dealing, DicePurpose, Realm, Rules, RulesVersion, World};

impl Rules<'_> {
    pub(super) fn settle_dealings(&self, world: &mut World) {
        let choosing = |action| -> Vec<CivId> {
            world.civs().filter(|civ| world.realm(*civ).action == Some(action)).collect()
        };
        let (expanding, negotiating) = (choosing(Action::Expand), choosing(Action::Negotiate));
        let free = world.free_land();
        if free > 0.0 {
            for civ in &expanding {
                let share = free / expanding.len() as f64;
                world.realm_mut(*civ).land += self.scenario.expand.land.min(share);
            }
        } else if !expanding.is_empty() && world.realms.len() == 2 {
            self.wage_war(world, &expanding);
        }

        if negotiating.len() == 2 {
            // The year in which it is made counts as the first.
            world.treaty_years = match self.scenario.negotiate.treaty_years {
                1 if self.version >= RulesVersion::V2 => 2,
                years => years,
            };
            world.dealings.push(Dealing::Treaty);
        }
        if world.treaty_years > 0 {
            world.treaty_years -= 1;
            for realm in &mut world.realms {
                realm.order += self.scenario.negotiate.treaty_order;
            }
        }
    }

    fn wage_war(&self, world: &mut World, marching: &[CivId]) {
        let war = &self.scenario.war;
        let attacker = match marching {
            [alone] => Some(*alone),
            _ => None,
        };
        let betrayal = attacker.is_some_and(|civ| {
            world.treaty_years > 0 || world.realm(civ.rival()).action == Some(Action::Negotiate)
        });
        let strength = |civ: CivId| {
            let realm = world.realm(civ);
            let surprise = if betrayal && attacker == Some(civ) { war.betrayal_edge } else { 1.0 };
            f64::from(realm.population) * (1.0 + realm.order.clamp(0.0, 1.0)) * surprise
        };
        let (first, second) = (strength(CivId::FIRST), strength(CivId::SECOND));
        let first_wins =
            self.dice(world.tick, CivId::FIRST, DicePurpose::Battle).chance(first / (first + second));
        let victor = if first_wins { CivId::FIRST } else { CivId::SECOND };

        let loser = world.realm_mut(victor.rival());
        let ceded = loser.land * war.land_ceded;
        loser.land -= ceded;
        loser.order -= war.defeat_order;
        loser.wounds.war += war.defeat_order;
        loser.lose_lives(war.loser_deaths);
        let winner = world.realm_mut(victor);
        winner.land += ceded;
        winner.lose_lives(war.victor_deaths);
        for civ in marching {
            world.realm_mut(*civ).add_grievance(war.grievance);
        }
        world.treaty_years = 0;
        world.dealings.push(Dealing::War { attacker, victor, betrayal });
    }

    pub(super) fn contest_throne(&self, world: &mut World) {
        let throne = &self.scenario.throne;
        for realm in &mut world.realms {
            realm.claim += (self.standing(realm) - realm.claim) * throne.claim_growth;
        }
        let claim = |civ: CivId| world.realms.get(civ.index()).map_or(0.0, |realm| realm.claim);
        let taker = match world.throne {
            Some(holder) => {
                let challenger = holder.rival();
                let won_war = (world.dealings.iter())
                    .any(|dealing| matches!(dealing, Dealing::War { victor, .. } if *victor == challenger));
                (won_war || claim(challenger) > claim(holder) * (1.0 + throne.margin)).then_some(challenger)
            }
            None => {
                let (first, second) = (claim(CivId::FIRST), claim(CivId::SECOND));
                let first_leads = if first == second {
                    self.dice(world.tick, CivId::FIRST, DicePurpose::ThroneTie).chance(0.5)
                } else {
                    first > second
                };
                let leader = if first_leads { CivId::FIRST } else { CivId::SECOND };
                (claim(leader) >= throne.least_claim).then_some(leader)
            }
        };
        if let Some(by) = taker {
            world.throne = Some(by);
            world.dealings.push(Dealing::ThroneTaken { by });
        }
    }

    /// The value that a claim moves toward: the mean of population, order and land, each 1 at birth.
    fn standing(&self, realm: &Realm) -> f64 {
        let birth = &self.scenario.birth;
        let people = f64::from(realm.population) / f64::from(birth.population);
        let order = realm.order.clamp(0.0, 1.0) / birth.stability;
        (people + order + realm.land / birth.land) / 3.0
    }
}
