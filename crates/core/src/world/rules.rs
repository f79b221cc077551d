//! Runs the rules for one year in two halves, `open_year` and `close_year`. The rulers decide in between.

use super::{
    ArchitectAct, CivId, CollapseCause, Dice, DicePurpose, Intervention, Order, Realm, RulesVersion,
    Scenario, Tick, World,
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

    /// Applies rebirths, successions, letters, the Architect's acts, the weather and the harvest. The rulers
    /// see the result.
    pub fn open_year(&self, last_year: &World, interventions: &[Intervention]) -> World {
        let mut world = last_year.clone();
        world.tick = world.tick.next();
        world.dealings.clear();
        self.rebirth_fallen_realms(&mut world);
        self.deliver_letters(&mut world, interventions);
        for civ in world.civs() {
            let is_willed = |intervention: &Intervention| match intervention {
                Intervention::Act(on, act) if *on == civ => Some(*act),
                _ => None,
            };
            let acts: Vec<ArchitectAct> = interventions.iter().filter_map(is_willed).collect();
            self.open_reign(&mut world, last_year.realm(civ), civ, acts.contains(&ArchitectAct::Strike));
            let fortunes = self.roll_fortunes(world.tick, civ, &acts);
            let realm = world.realm_mut(civ);
            realm.year += 1;
            realm.deaths = 0;
            realm.action = None;
            realm.target = None;
            realm.prays = false;
            realm.fortunes = fortunes;
            realm.fallen = acts.contains(&ArchitectAct::Reset).then_some(CollapseCause::Architect);
            self.harvest_and_feed(realm, &acts);
            self.update_order(realm);
        }
        self.update_stability(&mut world);
        world
    }

    /// Applies the rulers' orders (one for each realm), then war, the throne, the thresholds and the ends of
    /// reigns.
    pub fn close_year(&self, mut world: World, orders: &[impl Into<Order> + Copy]) -> World {
        let orders: Vec<Order> =
            orders.iter().take(world.realms.len()).map(|order| (*order).into()).collect();
        let mut targets = Vec::new();
        for (civ, order) in world.civs().zip(&orders) {
            let target = self.resolve_target(&world, civ, *order);
            targets.push(target.map(|target| target.civ));
            let realm = world.realm_mut(civ);
            realm.action = Some(order.action);
            realm.target = target.filter(|_| self.scenario.court.is_some());
        }
        for (civ, order) in self.in_turn_order(world.tick, world.civs().zip(&orders).collect()) {
            self.enact(&mut world, civ, order.action, targets[civ.index()]);
        }
        self.post_letters(&mut world, &orders);
        self.expand_borders(&mut world, &targets);
        self.keep_the_peace(&mut world);
        self.contest_throne(&mut world);
        self.apply_thresholds(&mut world);
        self.close_reigns(&mut world);
        world
    }

    pub fn dice(&self, tick: Tick, civ: CivId, purpose: DicePurpose) -> Dice {
        Dice::new(self.seed, tick, civ, purpose)
    }

    /// Shuffles things that happen one after another, so that no seat always goes first.
    pub(super) fn in_turn_order<T>(&self, tick: Tick, mut items: Vec<T>) -> Vec<T> {
        if items.len() > 1 {
            self.dice(tick, CivId::FIRST, DicePurpose::TurnOrder).shuffle(&mut items);
        }
        items
    }

    pub(super) fn rebirth_fallen_realms(&self, world: &mut World) {
        let (fallen, mut living): (Vec<_>, Vec<_>) =
            world.realms.iter_mut().partition(|it| it.fallen.is_some());
        if fallen.is_empty() {
            return;
        }
        // Every birth has the same land, so realms that have overrun a homeland give it back.
        let room = 1.0 - self.scenario.birth_land() * fallen.len() as f64;
        let held: f64 = living.iter().map(|realm| realm.land).sum();
        if held > room {
            living.iter_mut().for_each(|realm| realm.land = realm.land / held * room);
        }
        let size = self.succession_settings().map_or(1.0, |court| court.hamlet);
        for realm in fallen {
            *realm = Realm::born(self.scenario, realm.era + 1);
            realm.population = (f64::from(realm.population) * size).round() as u32;
        }
    }
}
