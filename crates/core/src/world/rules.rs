//! Runs the rules for one year in two halves, `open_year` and `close_year`. The rulers decide in between.

use super::{
    Action, ArchitectAct, CivId, CollapseCause, Dice, DicePurpose, Realm, RulesVersion, Scenario, Tick, World,
};

/// The rules of one world.
#[derive(Debug, Clone, Copy)]
pub struct Rules<'a> {
    pub version: RulesVersion,
    pub scenario: &'a Scenario,
    pub seed: u64,
}

impl<'a> Rules<'a> {
    /// The rules that a world founded now would have.
    pub fn latest(scenario: &'a Scenario, seed: u64) -> Self {
        Self { version: RulesVersion::LATEST, scenario, seed }
    }

    /// Applies rebirths, the Architect's acts, the weather and the harvest. The rulers see the result.
    pub fn open_year(&self, last_year: &World, acts: &[(CivId, ArchitectAct)]) -> World {
        let mut world = last_year.clone();
        world.tick = world.tick.next();
        world.dealings.clear();
        self.rebirth_fallen_realms(&mut world);
        for civ in world.civs() {
            let acts: Vec<ArchitectAct> =
                acts.iter().filter(|(on, _)| *on == civ).map(|(_, act)| *act).collect();
            let fortunes = self.roll_fortunes(world.tick, civ, &acts);
            let realm = world.realm_mut(civ);
            realm.year += 1;
            realm.deaths = 0;
            realm.action = None;
            realm.prays = false;
            realm.fortunes = fortunes;
            realm.fallen = acts.contains(&ArchitectAct::Reset).then_some(CollapseCause::Architect);
            self.harvest_and_feed(realm, &acts);
            self.update_order(realm);
        }
        self.update_stability(&mut world);
        world
    }

    /// Applies the rulers' actions (one for each realm), then dealings, the throne and the thresholds.
    pub fn close_year(&self, mut world: World, actions: &[Action]) -> World {
        for (realm, action) in world.realms.iter_mut().zip(actions) {
            realm.action = Some(*action);
            self.enact(realm, *action);
        }
        self.settle_dealings(&mut world);
        self.contest_throne(&mut world);
        self.apply_thresholds(&mut world);
        world
    }

    pub fn dice(&self, tick: Tick, civ: CivId, purpose: DicePurpose) -> Dice {
        Dice::new(self.seed, tick, civ, purpose)
    }

    fn rebirth_fallen_realms(&self, world: &mut World) {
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
