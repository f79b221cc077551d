//! Weather, food and people.

use super::{Act, CivId, Fortune, Purpose, Realm, Rules, Tick};

impl Rules<'_> {
    pub(super) fn roll_fortunes(&self, tick: Tick, civ: CivId, acts: &[Act]) -> Vec<Fortune> {
        let odds = &self.scenario.odds;
        let rolled = [
            (Fortune::Drought, Purpose::Drought, odds.drought),
            (Fortune::Plague, Purpose::Plague, odds.plague),
            (Fortune::Surplus, Purpose::Surplus, odds.surplus),
            (Fortune::Flood, Purpose::Flood, odds.flood),
            (Fortune::Raid, Purpose::Raid, odds.raid),
            (Fortune::Unrest, Purpose::Unrest, odds.unrest),
            (Fortune::Festival, Purpose::Festival, odds.festival),
        ];
        let mut fortunes: Vec<Fortune> = rolled
            .into_iter()
            .filter(|(_, purpose, chance)| self.dice(tick, civ, *purpose).chance(*chance))
            .map(|(fortune, ..)| fortune)
            .collect();
        let willed = acts.iter().filter_map(|act| match act {
            Act::Famine => Some(Fortune::Drought),
            Act::Prosperity => Some(Fortune::Surplus),
            Act::Plague => Some(Fortune::Plague),
            Act::Reset => None,
        });
        for fortune in self.scenario.scheduled(tick, civ).chain(willed) {
            impose(&mut fortunes, fortune);
        }
        fortunes
    }

    /// Harvest, eat, and grow or starve.
    pub(super) fn live_off_the_land(&self, realm: &mut Realm, acts: &[Act]) {
        let (harvest, effects) = (&self.scenario.harvest, &self.scenario.fortunes);
        let need = realm.need(self.scenario);
        if acts.contains(&Act::Famine) {
            realm.food *= 1.0 - effects.famine_act_stores;
        }
        if acts.contains(&Act::Prosperity) {
            realm.food += need * effects.prosperity_act_food;
        }
        if realm.has(Fortune::Raid) {
            realm.food *= 1.0 - effects.raid_stores;
        }

        let available = realm.food + self.crop(realm);
        realm.hunger = (1.0 - available / need).max(0.0);
        realm.food = ((available - need).max(0.0) * (1.0 - harvest.spoilage)).round();
        realm.enrich_soil(-harvest.soil_wear);

        let births = harvest.growth * realm.reserve(self.scenario).min(1.0);
        realm.population = (f64::from(realm.population) * (1.0 + births)).round() as u32;
        realm.lose_lives(realm.hunger * harvest.starvation);
        if realm.has(Fortune::Plague) {
            realm.lose_lives(effects.plague_deaths);
        }
    }

    /// What the land yields, as far as there are hands to work it.
    fn crop(&self, realm: &Realm) -> f64 {
        let (harvest, effects) = (&self.scenario.harvest, &self.scenario.fortunes);
        let fields = realm.land * harvest.island_yield;
        let hands = f64::from(realm.population) * harvest.labour_yield;
        let fertility = harvest.barren_yield + (1.0 - harvest.barren_yield) * realm.soil;
        let weather: f64 = (realm.fortunes.iter())
            .map(|fortune| match fortune {
                Fortune::Drought => effects.drought_yield,
                Fortune::Surplus => effects.surplus_yield,
                Fortune::Flood => effects.flood_yield,
                _ => 1.0,
            })
            .product();
        fields.min(hands) * fertility * weather
    }
}

/// A willed or scheduled fortune displaces its opposite, or luck could undo it.
fn impose(fortunes: &mut Vec<Fortune>, fortune: Fortune) {
    let opposite = match fortune {
        Fortune::Drought => Some(Fortune::Surplus),
        Fortune::Surplus => Some(Fortune::Drought),
        _ => None,
    };
    fortunes.retain(|other| *other != fortune && Some(*other) != opposite);
    fortunes.push(fortune);
}
