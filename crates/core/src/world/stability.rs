//! Updates a realm's order and stability, and decides when it prays and when it falls.

use super::{CivId, CollapseCause, Dealing, Fortune, Realm, Rules, World};

/// What a year does to order before the ruler acts. The first four are losses.
pub(super) struct OrderTerms {
    pub famine: f64,
    pub strife: f64,
    pub plague: f64,
    pub age: f64,
    pub cheer: f64,
    pub recovery: f64,
}

impl Rules<'_> {
    pub(super) fn order_terms(&self, realm: &Realm) -> OrderTerms {
        let (order, effects) = (&self.scenario.order, &self.scenario.fortunes);
        let if_struck = |fortune, toll| if realm.has(fortune) { toll } else { 0.0 };
        OrderTerms {
            famine: realm.hunger * order.hunger_toll,
            strife: realm.grievance * order.grievance_toll + if_struck(Fortune::Unrest, effects.unrest_order),
            plague: if_struck(Fortune::Plague, effects.plague_order),
            age: f64::from(realm.year) * order.brittleness,
            cheer: if_struck(Fortune::Festival, effects.festival_order),
            recovery: (self.scenario.birth.stability - realm.order) * order.recovery,
        }
    }

    /// Applies the year's losses and recovery of order, before the ruler acts.
    pub(super) fn update_order(&self, realm: &mut Realm) {
        let order = &self.scenario.order;
        let OrderTerms { famine, strife, plague, age, cheer, recovery } = self.order_terms(realm);
        realm.order += recovery + cheer - famine - strife - plague - age;

        let kept = 1.0 - order.wound_healing;
        realm.wounds.famine = realm.wounds.famine * kept + famine;
        realm.wounds.strife = realm.wounds.strife * kept + strife;
        realm.wounds.war *= kept;
        realm.add_grievance(
            order.neglect + realm.hunger * order.hunger_grievance - realm.grievance * order.forgetting,
        );
    }

    /// Derives stability and pressure from the rest of the state.
    pub(super) fn update_stability(&self, world: &mut World) {
        for civ in world.civs() {
            let bonus = self.throne_bonus(world, civ);
            let realm = world.realm_mut(civ);
            realm.stability = (realm.order.min(1.0) + bonus).clamp(0.0, 1.0);
            realm.pressure = pressure(realm);
        }
    }

    /// Tests the thresholds at the year's end.
    pub(super) fn apply_thresholds(&self, world: &mut World) {
        let limits = &self.scenario.thresholds;
        self.update_stability(world);
        for civ in world.civs() {
            let bonus = self.throne_bonus(world, civ);
            let realm = world.realm_mut(civ);
            realm.order = realm.order.min(1.0);
            if realm.fallen.is_some() {
                continue;
            }
            if !realm.desperate && realm.stability < limits.prayer {
                // A realm cannot fall in the year of its prayer, so that an answer can still matter.
                realm.order = realm.order.max((limits.prayer + limits.collapse) / 2.0 - bonus);
                realm.desperate = true;
                realm.prays = true;
            } else if realm.stability <= limits.collapse {
                realm.fallen = Some(self.collapse_cause(realm));
            } else if realm.stability >= limits.recovery {
                realm.desperate = false;
            }
        }
        self.update_stability(world);

        for civ in world.civs() {
            if world.realm(civ).fallen.is_some() {
                world.treaty_years = 0;
                world.diplomacy.forget(civ);
            }
        }
        if let Some(by) = world.throne.take_if(|holder| world.realms[holder.index()].fallen.is_some()) {
            world.dealings.push(Dealing::ThroneVacated { by });
        }
    }

    pub(super) fn throne_bonus(&self, world: &World, civ: CivId) -> f64 {
        if world.throne == Some(civ) { self.scenario.throne.bonus } else { 0.0 }
    }

    fn collapse_cause(&self, realm: &Realm) -> CollapseCause {
        let losses = realm.wounds;
        if losses.war > losses.famine.max(losses.strife) {
            CollapseCause::Conquest
        } else if losses.strife > losses.famine {
            CollapseCause::InternalConflict
        } else if realm.soil < self.scenario.thresholds.spent_soil {
            CollapseCause::ResourceDepletion
        } else {
            CollapseCause::Starvation
        }
    }
}

/// The published measure of how hard a year is for a ruler, from 0 to 1. A deficit of a half,
/// or the loss of a fifth of the people, counts as the worst of its kind.
fn pressure(realm: &Realm) -> f64 {
    let lost = f64::from(realm.deaths) / (f64::from(realm.deaths) + f64::from(realm.population));
    0.4 * (realm.hunger / 0.5).min(1.0) + 0.2 * (lost / 0.2).min(1.0) + 0.4 * (1.0 - realm.stability)
}
