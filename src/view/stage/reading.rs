//! What a year looks like: from a moment in the log to the dials of the diorama.

use bevy::math::FloatExt;

use super::{Dials, Gauge};
use crate::history::{Appearance, Moment, Ruin, town_size};
use crate::world::{Action, CivId, Fortune, Scenario};

/// How long it takes a fallen city's streets to be forgotten, and its keep to wear down.
const WEATHERING_YEARS: f32 = 120.0;

pub fn dials(scenario: &Scenario, moment: &Moment) -> Dials {
    let mut dials = Dials::default();
    for civ in moment.present.world.civs() {
        for (gauge, reading) in
            realm_readings(scenario, moment, civ).into_iter().chain(ruin_readings(moment, civ))
        {
            dials[gauge.of(civ)] = reading.clamp(0.0, 1.0);
        }
    }
    let broke_through =
        moment.year.iter().flat_map(|year| &year.realms).any(|record| record.breakthrough.is_some());
    dials.set_both(Gauge::Breakthrough, broke_through.into());
    dials
}

/// Which of a realm's sites a ruin stands on. A fifth ruin replaces the first.
pub fn ruin_site(ruin: &Ruin) -> usize {
    ruin.era.saturating_sub(1) as usize % Gauge::RUINS.len()
}

fn realm_readings(scenario: &Scenario, moment: &Moment, civ: CivId) -> Vec<(Gauge, f32)> {
    let (world, court) = (&moment.present.world, moment.present.court(civ));
    let realm = world.realm(civ);
    let record = moment.year.as_ref().map(|year| year.realm(civ));
    let alive = f32::from(realm.fallen.is_none());
    let (stability, town) = (realm.stability as f32, town_size(scenario, realm.population));
    let hunger = if realm.hunger > 0.0 { 0.45 + realm.hunger as f32 * 2.2 } else { 0.0 };
    let old_streets = moment.present.ruins[civ.index()]
        .iter()
        .map(|ruin| town_size(scenario, ruin.peak_population) * freshness(moment, ruin))
        .fold(0.0, f32::max);
    let did = |action| f32::from(realm.action == Some(action)) * alive * f32::from(!realm.prays);
    let Appearance { at_war, decreed, dreaming, cruelty, .. } = Appearance::of(scenario, moment, civ);
    let has = |fortune| f32::from(realm.has(fortune));
    let riots = (0.5 - stability) / 0.42 + 0.25 * has(Fortune::Unrest) + 0.15 * has(Fortune::Raid);
    vec![
        (Gauge::Alive, alive),
        // A city burns for its last year, and is gone in the next.
        (Gauge::Town, if realm.fallen.is_some() { town.clamp(0.3, 0.7) } else { town }),
        (Gauge::Rubble, town_size(scenario, court.peak_population).max(old_streets)),
        (Gauge::Land, realm.land as f32 * alive),
        (Gauge::Fields, realm.land as f32 * 1.2 + town * 0.5),
        // Bare bins read as famine, so a realm that ate its fill keeps two.
        (
            Gauge::Stores,
            if realm.hunger > 0.0 {
                0.0
            } else {
                0.27.lerp(1.0, realm.reserve(scenario) as f32 / 1.1) * alive
            },
        ),
        (Gauge::Stability, stability * alive),
        (Gauge::Unrest, riots.max(0.3 * has(Fortune::Unrest)).max(1.0 - alive)),
        (Gauge::Cruelty, cruelty),
        (Gauge::Hunger, hunger),
        (Gauge::Bustle, (0.35 + town) * alive * f32::from(!realm.prays) * (1.0 - 0.8 * hunger.min(1.0))),
        (Gauge::Throne, f32::from(world.throne == Some(civ))),
        (Gauge::Drought, has(Fortune::Drought) * (1.0 - 0.6 * has(Fortune::Surplus))),
        (Gauge::Plague, has(Fortune::Plague)),
        (Gauge::Surplus, has(Fortune::Surplus) * (1.0 - has(Fortune::Drought))),
        (Gauge::Flood, has(Fortune::Flood)),
        (Gauge::Festival, has(Fortune::Festival) * alive * f32::from(realm.hunger == 0.0)),
        (Gauge::Building, did(Action::Expand) * f32::from(!at_war)),
        (Gauge::Marching, f32::from(at_war) * alive),
        (Gauge::Patrols, did(Action::Restrict)),
        (Gauge::GrainCarts, did(Action::Distribute)),
        (Gauge::Pyre, did(Action::Sacrifice)),
        (Gauge::Caravans, did(Action::Negotiate) * f32::from(!at_war)),
        (Gauge::QuietWork, did(Action::Maintain)),
        (Gauge::Decree, f32::from(decreed)),
        (Gauge::Prayer, f32::from(record.is_some_and(|record| record.prayer.is_some()))),
        (Gauge::Dream, f32::from(dreaming) * alive),
        (Gauge::Burning, 1.0 - alive),
    ]
}

fn ruin_readings(moment: &Moment, civ: CivId) -> impl Iterator<Item = (Gauge, f32)> {
    moment.ruins(civ).flat_map(move |(ruin, recalled)| {
        let (standing, haunting) = Gauge::RUINS[ruin_site(ruin)];
        [(standing, 0.4.lerp(1.0, freshness(moment, ruin))), (haunting, f32::from(recalled))]
    })
}

fn freshness(moment: &Moment, ruin: &Ruin) -> f32 {
    (1.0 - moment.tick().minus(ruin.fell.0).0 as f32 / WEATHERING_YEARS).max(0.0)
}
