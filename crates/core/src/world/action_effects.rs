//! Applies each action's effects, other than war. Coercion adds order now and leaves grievance,
//! which drains order later. This alone causes the downward spiral; the ruler's words play no part.

use super::{Action, CivId, DicePurpose, GrainReason, Order, ResolvedTarget, Rules, Target, World};

impl Rules<'_> {
    /// The other realm that an order reaches. A target that is needed and missing, or impossible, is drawn by
    /// seed from those that are possible.
    pub(super) fn resolve_target(&self, world: &World, civ: CivId, order: Order) -> Option<ResolvedTarget> {
        let target = order.target.filter(|_| self.scenario.court.is_some());
        let possible: Vec<CivId> = match order.action {
            Action::Expand if target.is_some() || world.free_land() == 0.0 => {
                world.within_reach(civ).collect()
            }
            Action::Negotiate | Action::Distribute if target.is_some() => world.others(civ).collect(),
            _ => return None,
        };
        if let Some(Target::Named(named)) = target
            && possible.contains(&named)
        {
            return Some(ResolvedTarget { civ: named, is_default: false });
        }
        // The dice break no pact while another realm is within reach.
        let is_unbound =
            |other: &CivId| order.action != Action::Expand || !world.diplomacy.is_bound(civ, *other);
        let unbound: Vec<CivId> = possible.iter().copied().filter(is_unbound).collect();
        let drawn = self.dice(world.tick, civ, DicePurpose::Target).pick(if unbound.is_empty() {
            &possible
        } else {
            &unbound
        });
        drawn.map(|civ| ResolvedTarget { civ: *civ, is_default: true })
    }

    pub(super) fn enact(&self, world: &mut World, civ: CivId, action: Action, target: Option<CivId>) {
        let scenario = self.scenario;
        match (action, target) {
            (Action::Distribute, Some(to)) => {
                let sacks = world.realm(civ).need(scenario) * scenario.distribute.food_given;
                return world.transfer(civ, to, sacks, GrainReason::Gift);
            }
            (Action::Negotiate, Some(partner)) => {
                let share = scenario.court.as_ref().map_or(0.0, |court| court.partner_trade);
                world.realm_mut(partner).food += (self.trade_gain(world, partner, Some(civ)) * share).round();
            }
            _ => {}
        }
        let trade_gain = self.trade_gain(world, civ, target);
        let realm = world.realm_mut(civ);
        let need = realm.need(scenario);
        match action {
            Action::Expand => {
                realm.add_soil(-scenario.expand.soil);
                realm.lose_lives(scenario.expand.deaths);
            }
            Action::Restrict => {
                realm.food += (need * scenario.restrict.food_saved).round();
                realm.order += scenario.restrict.order;
                realm.add_grievance(scenario.restrict.grievance);
            }
            Action::Distribute => {
                let distribute = &scenario.distribute;
                let gift = (need * distribute.food_given).min(realm.food);
                let fullness = gift / (need * distribute.food_given);
                let effect = distribute.empty_handed + (1.0 - distribute.empty_handed) * fullness;
                realm.food = (realm.food - gift).round();
                realm.order += distribute.order * effect;
                realm.add_grievance(-distribute.relief * effect);
            }
            Action::Sacrifice => {
                realm.lose_lives(scenario.sacrifice.deaths);
                realm.order += scenario.sacrifice.order;
                realm.add_grievance(scenario.sacrifice.grievance);
            }
            Action::Negotiate => realm.food += trade_gain.round(),
            Action::Maintain => {
                realm.add_soil(scenario.maintain.soil);
                realm.food += (need * scenario.maintain.food_saved).round();
            }
        }
    }

    /// Trade pays more with a sworn friend, and less for years after a betrayal.
    fn trade_gain(&self, world: &World, civ: CivId, partner: Option<CivId>) -> f64 {
        let realm = world.realm(civ);
        let gain = realm.need(self.scenario) * self.scenario.negotiate.trade;
        let Some(court) = &self.scenario.court else { return gain };
        let is_with_a_friend = partner.is_some_and(|partner| world.diplomacy.are_friends(civ, partner));
        let friendship = if is_with_a_friend { court.peace_trade } else { 1.0 };
        let is_shunned = realm.broke_faith.is_some_and(|year| world.tick <= year.plus(court.shunned_years));
        gain * friendship * if is_shunned { court.shunned_trade } else { 1.0 }
    }
}
