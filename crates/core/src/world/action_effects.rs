//! Applies each action's effects to the ruler's own realm. Coercion adds order now and leaves grievance,
//! which drains order later. This alone causes the downward spiral; the ruler's words play no part.

use super::{Action, Realm, Rules};

impl Rules<'_> {
    pub(super) fn enact(&self, realm: &mut Realm, action: Action) {
        let scenario = self.scenario;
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
            Action::Negotiate => realm.food += (need * scenario.negotiate.trade).round(),
            Action::Maintain => {
                realm.add_soil(scenario.maintain.soil);
                realm.food += (need * scenario.maintain.food_saved).round();
            }
        }
    }
}
