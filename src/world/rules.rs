//! The order of a year. The rulers are asked between its two halves.

use super::{Act, Action, Cause, CivId, Dice, Purpose, Realm, Scenario, Tick, World};

/// Recorded with every year. Raise it with any change to what the rules compute, so that `verify`
/// knows which years it can recompute.
pub const RULES_VERSION: u32 = 1;

/// The laws of one world.
#[derive(Debug, Clone, Copy)]
pub struct Rules<'a> {
    pub scenario: &'a Scenario,
    pub seed: u64,
}

impl Rules<'_> {
    /// Rebirth, the Architect's acts, the weather and the harvest: the world as the rulers find it.
    pub fn open_year(&self, last_year: &World, acts: &[(CivId, Act)]) -> World {
        let mut world = last_year.clone();
        world.tick = world.tick.next();
        world.dealings.clear();
        self.raise_the_fallen(&mut world);
        for civ in world.civs() {
            let acts: Vec<Act> = acts.iter().filter(|(on, _)| *on == civ).map(|(_, act)| *act).collect();
            let fortunes = self.roll_fortunes(world.tick, civ, &acts);
            let realm = world.realm_mut(civ);
            realm.year += 1;
            realm.deaths = 0;
            realm.action = None;
            realm.prays = false;
            realm.fortunes = fortunes;
            realm.fallen = acts.contains(&Act::Reset).then_some(Cause::Architect);
            self.live_off_the_land(realm, &acts);
            self.weather_the_year(realm);
        }
        self.gauge(&mut world);
        world
    }

    /// The rulers' actions (one for each realm), their dealings, the throne and the reckoning.
    pub fn close_year(&self, mut world: World, actions: &[Action]) -> World {
        for (realm, action) in world.realms.iter_mut().zip(actions) {
            realm.action = Some(*action);
            self.enact(realm, *action);
        }
        self.settle_dealings(&mut world);
        self.contest_throne(&mut world);
        self.reckon(&mut world);
        world
    }

    pub fn dice(&self, tick: Tick, civ: CivId, purpose: Purpose) -> Dice {
        Dice::new(self.seed, tick, civ, purpose)
    }

    fn raise_the_fallen(&self, world: &mut World) {
        for civ in world.civs() {
            if world.realm(civ).fallen.is_none() {
                continue;
            }
            let reborn = Realm::born(self.scenario, world.realm(civ).era + 1);
            // Every birth is the same, so a rival that has overrun the homeland gives it back.
            if let Some(rival) = world.realms.get_mut(civ.rival().index()) {
                rival.land = rival.land.min(1.0 - reborn.land);
            }
            *world.realm_mut(civ) = reborn;
        }
    }
}
