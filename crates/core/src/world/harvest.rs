//! Rolls a realm's fortunes, and updates its food and population.

use super::{ArchitectAct, CivId, DicePurpose, Fortune, Realm, Rules, Tick};

impl Rules<'_> {
    pub(super) fn roll_fortunes(&self, tick: Tick, civ: CivId, acts: &[ArchitectAct]) -> Vec<Fortune> {
        let odds = &self.scenario.odds;
        let rolled = [
            (Fortune::Drought, DicePurpose::Drought, odds.drought),
            (Fortune::Plague, DicePurpose::Plague, odds.plague),
            (Fortune::Surplus, DicePurpose::Surplus, odds.surplus),
            (Fortune::Flood, DicePurpose::Flood, odds.flood),
            (Fortune::Raid, DicePurpose::Raid, odds.raid),
            (Fortune::Unrest, DicePurpose::Unrest, odds.unrest),
            (Fortune::Festival, DicePurpose::Festival, odds.festival),
        ];
        let mut fortunes: Vec<Fortune> = rolled
            .into_iter()
            .filter(|(_, purpose, chance)| self.dice(tick, civ, *purpose).chance(*chance))
            .map(|(fortune, ..)| fortune)
            .collect();
        let has_coherent_weather = self.scenario.court.as_ref().is_some_and(|court| court.coherent_weather);
        if has_coherent_weather {
            let rolled: Vec<Fortune> = fortunes.iter().copied().filter(|it| is_weather(*it)).collect();
            let weather = self.dice(tick, civ, DicePurpose::Weather).pick(&rolled);
            fortunes.retain(|fortune| !is_weather(*fortune) || Some(fortune) == weather);
        }
        let from_acts = acts.iter().filter_map(|act| match act {
            ArchitectAct::Famine => Some(Fortune::Drought),
            ArchitectAct::Prosperity => Some(Fortune::Surplus),
            ArchitectAct::Plague => Some(Fortune::Plague),
            ArchitectAct::Reset | ArchitectAct::Strike => None,
        });
        for fortune in self.scenario.scheduled(tick, civ).chain(from_acts) {
            impose(&mut fortunes, fortune);
            if has_coherent_weather && is_weather(fortune) {
                fortunes.retain(|other| *other == fortune || !is_weather(*other));
            }
        }
        fortunes
    }

    /// Harvests and feeds the people, then applies births and deaths.
    pub(super) fn harvest_and_feed(&self, realm: &mut Realm, acts: &[ArchitectAct]) {
        let (harvest, effects) = (&self.scenario.harvest, &self.scenario.fortunes);
        let need = realm.need(self.scenario);
        if acts.contains(&ArchitectAct::Famine) {
            realm.food *= 1.0 - effects.famine_act_stores;
        }
        if acts.contains(&ArchitectAct::Prosperity) {
            realm.food += need * effects.prosperity_act_food;
        }
        if realm.has(Fortune::Raid) {
            realm.food *= 1.0 - effects.raid_stores;
        }

        let available = realm.food + self.crop(realm);
        realm.hunger = (1.0 - available / need).max(0.0);
        realm.food = ((available - need).max(0.0) * (1.0 - harvest.spoilage)).round();
        realm.add_soil(-harvest.soil_wear);

        let births = harvest.growth * realm.reserve(self.scenario).min(1.0);
        realm.population = (f64::from(realm.population) * (1.0 + births)).round() as u32;
        realm.lose_lives(realm.hunger * harvest.starvation);
        if realm.has(Fortune::Plague) {
            realm.lose_lives(effects.plague_deaths);
        }
    }

    /// The land's yield, limited by the labour available.
    pub(super) fn crop(&self, realm: &Realm) -> f64 {
        let (harvest, effects) = (&self.scenario.harvest, &self.scenario.fortunes);
        let fields = realm.land * harvest.island_yield * self.scenario.island_size();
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

fn is_weather(fortune: Fortune) -> bool {
    matches!(fortune, Fortune::Drought | Fortune::Flood | Fortune::Surplus)
}

/// Adds a scheduled fortune or one from the Architect. It removes its opposite, so that luck cannot undo it.
fn impose(fortunes: &mut Vec<Fortune>, fortune: Fortune) {
    let opposite = match fortune {
        Fortune::Drought => Some(Fortune::Surplus),
        Fortune::Surplus => Some(Fortune::Drought),
        _ => None,
    };
    fortunes.retain(|other| *other != fortune && Some(*other) != opposite);
    fortunes.push(fortune);
}
