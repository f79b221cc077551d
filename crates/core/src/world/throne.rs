//! Decides who holds the Hollow Throne.

use super::{CivId, Dealing, DicePurpose, Realm, Rules, World};

impl Rules<'_> {
    pub(super) fn contest_throne(&self, world: &mut World) {
        let throne = &self.scenario.throne;
        for realm in &mut world.realms {
            realm.claim += (self.standing(realm) - realm.claim) * throne.claim_growth;
        }
        let claim = |civ: &CivId| world.realm(*civ).claim;
        let challengers: Vec<CivId> = match world.throne {
            Some(holder) => {
                let has_won = |civ: &CivId| world.wars_of(holder).any(|war| war.victor == *civ);
                let outweighs = |civ: &CivId| claim(civ) > claim(&holder) * (1.0 + throne.margin);
                world.others(holder).filter(|civ| has_won(civ) || outweighs(civ)).collect()
            }
            None => world.civs().filter(|civ| claim(civ) >= throne.least_claim).collect(),
        };
        let best = challengers.iter().map(claim).fold(0.0, f64::max);
        let leaders: Vec<CivId> = challengers.into_iter().filter(|civ| claim(civ) == best).collect();
        if let Some(&by) = self.dice(world.tick, CivId::FIRST, DicePurpose::ThroneTie).pick(&leaders) {
            world.throne = Some(by);
            world.dealings.push(Dealing::ThroneTaken { by });
        }
    }

    /// The value that a claim moves toward: the mean of population, order and land, each 1 at birth.
    fn standing(&self, realm: &Realm) -> f64 {
        let birth = &self.scenario.birth;
        let people = f64::from(realm.population) / f64::from(birth.population);
        let order = realm.order.clamp(0.0, 1.0) / birth.stability;
        (people + order + realm.land / self.scenario.birth_land()) / 3.0
    }
}
