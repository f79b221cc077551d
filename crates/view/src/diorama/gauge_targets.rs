//! Computes the `GaugeValues` for a `YearView`.

use bevy::math::FloatExt;
use gilded_void_core::history::{RealmAppearance, Ruin, YearView, town_size};
use gilded_void_core::world::{Action, CivId, Fortune, Scenario};

use super::{Gauge, GaugeValues};
use crate::stage::{BeatKind, BeatProgress, Stage};

/// How long it takes a fallen city's streets to vanish, and its keep to wear down.
const WEATHERING_YEARS: f32 = 120.0;

pub fn gauges_for_year(scenario: &Scenario, year_view: &YearView) -> GaugeValues {
    let mut gauges = GaugeValues::default();
    for civ in year_view.present.world.civs() {
        for (gauge, value) in
            realm_gauges(scenario, year_view, civ).into_iter().chain(ruin_gauges(year_view, civ))
        {
            gauges[gauge.of(civ)] = value.clamp(0.0, 1.0);
        }
    }
    let broke_through =
        year_view.year.iter().flat_map(|year| &year.realms).any(|record| record.breakthrough.is_some());
    gauges.set_for_all(Gauge::Breakthrough, broke_through.into());
    gauges
}

/// Keeps from view what the stage has yet to tell.
pub fn withhold(gauges: &mut GaugeValues, scenario: &Scenario, year_view: &YearView, stage: &Stage) {
    const DEEDS: [Gauge; 6] =
        [Gauge::Building, Gauge::Patrols, Gauge::GrainCarts, Gauge::Pyre, Gauge::Caravans, Gauge::QuietWork];
    let awaits = |civ, kind| stage.awaits(civ, |it| it == kind);
    let throne_is_unsettled = scenario.civs().any(|civ| awaits(civ, BeatKind::Throne));
    for civ in scenario.civs().filter(|_| stage.was_played()) {
        let last_year = year_view.last_world.realm(civ);
        let mut set = |gauge: Gauge, value: f32| gauges[gauge.of(civ)] = value;
        if awaits(civ, BeatKind::Deed) {
            DEEDS.into_iter().for_each(|gauge| set(gauge, 0.0));
        }
        if awaits(civ, BeatKind::Prayer) {
            set(Gauge::Prayer, 0.0);
        }
        if awaits(civ, BeatKind::Fall) {
            set(Gauge::Alive, 1.0);
            set(Gauge::Burning, 0.0);
            set(Gauge::Unrest, 0.5);
            set(Gauge::Town, town_size(scenario, last_year.population));
            set(Gauge::Land, last_year.land as f32);
        }
        if throne_is_unsettled {
            set(Gauge::Throne, f32::from(year_view.last_world.throne == Some(civ)));
        }
        set(
            Gauge::Decree,
            matches!(stage.progress(civ, |it| it == BeatKind::Decree), BeatProgress::Playing(_)).into(),
        );
    }
}

/// Which of a realm's sites a ruin stands on. A fifth ruin replaces the first.
pub fn ruin_site(ruin: &Ruin) -> usize {
    ruin.era.saturating_sub(1) as usize % Gauge::RUINS.len()
}

fn realm_gauges(scenario: &Scenario, year_view: &YearView, civ: CivId) -> Vec<(Gauge, f32)> {
    let (world, ruler_state) = (&year_view.present.world, year_view.present.ruler_state(civ));
    let realm = world.realm(civ);
    let record = year_view.year.as_ref().map(|year| year.realm(civ));
    let alive = f32::from(realm.fallen.is_none());
    let (stability, town) = (realm.stability as f32, town_size(scenario, realm.population));
    let hunger = if realm.hunger > 0.0 { 0.45 + realm.hunger as f32 * 2.2 } else { 0.0 };
    let old_streets = year_view.present.ruins[civ.index()]
        .iter()
        .map(|ruin| town_size(scenario, ruin.peak_population) * freshness(year_view, ruin))
        .fold(0.0, f32::max);
    let did = |action| f32::from(realm.action == Some(action)) * alive * f32::from(!realm.prays);
    let RealmAppearance { at_war, decreed, dreaming, cruelty, .. } =
        RealmAppearance::of(scenario, year_view, civ);
    let has = |fortune| f32::from(realm.has(fortune));
    let riots = (0.5 - stability) / 0.42 + 0.25 * has(Fortune::Unrest) + 0.15 * has(Fortune::Raid);
    vec![
        (Gauge::Alive, alive),
        // A city burns for its last year, and is gone in the next.
        (Gauge::Town, if realm.fallen.is_some() { town.clamp(0.3, 0.7) } else { town }),
        (Gauge::Rubble, town_size(scenario, ruler_state.peak_population).max(old_streets)),
        (Gauge::Land, realm.land as f32 * alive),
        (Gauge::Fields, realm.land as f32 * 1.2 + town * 0.5),
        // Empty bins look like famine, so a realm with no hunger keeps two bins full.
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

fn ruin_gauges(year_view: &YearView, civ: CivId) -> impl Iterator<Item = (Gauge, f32)> {
    year_view.ruins(civ).flat_map(move |(ruin, recalled)| {
        let (standing, haunting) = Gauge::RUINS[ruin_site(ruin)];
        [(standing, 0.4.lerp(1.0, freshness(year_view, ruin))), (haunting, f32::from(recalled))]
    })
}

fn freshness(year_view: &YearView, ruin: &Ruin) -> f32 {
    (1.0 - year_view.tick().minus(ruin.fell.0).0 as f32 / WEATHERING_YEARS).max(0.0)
}
