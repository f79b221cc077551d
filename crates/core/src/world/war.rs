//! Shares out the free land, and fights the year's wars. No realm gains from its seat or from being asked
//! first.

use super::{Action, CivId, Dealing, DicePurpose, GrainReason, Pact, PactKind, Rules, War, World};

/// A war before it is fought.
struct Campaign {
    /// In the order of their seats.
    sides: [CivId; 2],
    /// `None` when both march.
    attacker: Option<CivId>,
}

impl Rules<'_> {
    /// `targets` has the realm that each action reaches. An expansion with none settles free land.
    pub(super) fn expand_borders(&self, world: &mut World, targets: &[Option<CivId>]) {
        let expanding = world.civs().filter(|civ| world.realm(*civ).action == Some(Action::Expand));
        let (marching, settling): (Vec<_>, Vec<_>) =
            expanding.partition(|civ| targets[civ.index()].is_some());
        let share = world.free_land() / settling.len() as f64;
        for civ in settling {
            world.realm_mut(civ).land += (self.scenario.expand.land / self.scenario.island_size()).min(share);
        }

        let mut campaigns: Vec<Campaign> = Vec::new();
        for (civ, foe) in marching.into_iter().filter_map(|civ| Some((civ, targets[civ.index()]?))) {
            let sides = [civ.min(foe), civ.max(foe)];
            match campaigns.iter_mut().find(|campaign| campaign.sides == sides) {
                Some(campaign) => campaign.attacker = None,
                None => campaigns.push(Campaign { sides, attacker: Some(civ) }),
            }
        }
        for campaign in self.in_turn_order(world.tick, campaigns) {
            self.wage_war(world, campaign, targets);
        }
    }

    fn wage_war(&self, world: &mut World, Campaign { sides, attacker }: Campaign, targets: &[Option<CivId>]) {
        let (settings, [first, second]) = (&self.scenario.war, sides);
        let other = |civ: CivId| if civ == first { second } else { first };
        let betrayal = attacker.is_some_and(|civ| self.is_surprise(world, civ, other(civ)));
        let defender = attacker.map(other);
        // An ally that is itself marching on the defender does not come.
        let comes = |ally: &CivId, to: CivId| {
            let is_marching_on_it =
                targets[ally.index()] == Some(to) && world.realm(*ally).action == Some(Action::Expand);
            world.diplomacy.has_pact(PactKind::Alliance, *ally, to) && !is_marching_on_it
        };
        let allies: Vec<CivId> =
            world.civs().filter(|ally| defender.is_some_and(|defender| comes(ally, defender))).collect();

        let (surprise, ally_share) = (self.scenario.court.as_ref())
            .map_or((settings.betrayal_edge, 0.0), |court| (court.surprise, court.ally_share));
        let help = allies.iter().map(|ally| army(world, *ally) * ally_share).sum::<f64>();
        let strength = |civ: CivId| match attacker == Some(civ) {
            true => army(world, civ) * if betrayal { surprise } else { 1.0 },
            false => army(world, civ) + help,
        };
        let mut dice =
            self.dice(world.tick, first, DicePurpose::Battle).stream((second.0 - first.0 - 1).into());
        let first_wins = dice.chance(strength(first) / (strength(first) + strength(second)));
        let victor = if first_wins { first } else { second };
        let war = War { attacker, victor, loser: other(victor), betrayal };

        self.end_pacts(world, war);
        for (by, of) in allies.into_iter().filter_map(|ally| Some((ally, defender?))) {
            world.realm_mut(by).lose_lives(settings.victor_deaths);
            world.dealings.push(Dealing::Defence { by, of });
        }
        self.count_the_cost(world, war);
    }

    /// With no court there are no pacts, and it is a betrayal to attack a treaty partner or a negotiator.
    fn is_surprise(&self, world: &World, attacker: CivId, defender: CivId) -> bool {
        match self.scenario.court {
            Some(_) => world.diplomacy.is_bound(attacker, defender),
            None => world.treaty_years > 0 || world.realm(defender).action == Some(Action::Negotiate),
        }
    }

    /// A war ends every pact and every open offer between its two sides.
    fn end_pacts(&self, world: &mut World, war: War) {
        let pacts: Vec<Pact> = world.diplomacy.pacts_between(war.victor, war.loser).collect();
        for civ in war.aggressors() {
            pacts.iter().filter(|pact| pact.binds(civ)).for_each(|pact| self.betray(world, civ, *pact));
            if self.scenario.court.is_some() {
                world.diplomacy.reputation_mut(civ, war.foe_of(civ)).wars_begun += 1;
            }
        }
        world.diplomacy.pacts.retain(|pact| !pacts.contains(pact));
        world
            .diplomacy
            .offers
            .retain(|offer| ![offer.from, offer.to].iter().all(|it| war.sides().contains(it)));
        world.treaty_years = 0;
    }

    fn count_the_cost(&self, world: &mut World, war: War) {
        let settings = &self.scenario.war;
        let share = match &self.scenario.court {
            Some(court) if war.betrayal && war.attacker == Some(war.victor) => court.surprise_land,
            _ => settings.land_ceded,
        };
        let loser = world.realm_mut(war.loser);
        let ceded = loser.land * share;
        loser.land -= ceded;
        loser.order -= settings.defeat_order;
        loser.wounds.war += settings.defeat_order;
        loser.lose_lives(settings.loser_deaths);
        let victor = world.realm_mut(war.victor);
        victor.land += ceded;
        victor.lose_lives(settings.victor_deaths);
        for civ in war.aggressors() {
            world.realm_mut(civ).add_grievance(settings.grievance);
        }
        world.dealings.push(Dealing::War(war));
        let plunder =
            self.scenario.court.as_ref().map_or(0.0, |court| court.plunder) * world.realm(war.loser).food;
        if plunder >= 1.0 {
            world.transfer(war.loser, war.victor, plunder, GrainReason::Plunder);
        }
    }
}

fn army(world: &World, civ: CivId) -> f64 {
    let realm = world.realm(civ);
    f64::from(realm.population) * (1.0 + realm.order.clamp(0.0, 1.0))
}
