//! What a year looks like: from a moment in the log to the dials of the diorama.

use bevy::math::FloatExt;

use super::{Dials, Gauge};
use crate::history::{Court, Moment, Ruin, Will};
use crate::world::{Action, CivId, Dealing, Fortune, Scenario};

/// How long it takes a fallen city's streets to be forgotten, and its keep to wear down.
const WEATHERING_YEARS: f32 = 120.0;
/// How many of a ruler's latest years make its reputation.
const REPUTATION_YEARS: usize = 10;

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
    let at_war = world.dealings.iter().any(|dealing| matches!(dealing, Dealing::War { .. }));
    let has = |fortune| f32::from(realm.has(fortune));
    let touched = moment
        .year
        .iter()
        .flat_map(|year| &year.commands)
        .any(|queued| queued.command.to.contains(&civ) && matches!(queued.command.will, Will::Decree(_)));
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
        (Gauge::Cruelty, cruelty(court)),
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
        (Gauge::Decree, f32::from(touched)),
        (Gauge::Prayer, f32::from(record.is_some_and(|record| record.prayer.is_some()))),
        (Gauge::Burning, 1.0 - alive),
    ]
}

fn ruin_readings(moment: &Moment, civ: CivId) -> impl Iterator<Item = (Gauge, f32)> {
    let dread = &moment.present.court(civ).dread;
    // A realm's monument rises only once its city has finished burning.
    let cold = moment.present.ruins[civ.index()].iter().filter(|ruin| ruin.fell < moment.tick());
    cold.flat_map(move |ruin| {
        let (standing, haunting) = Gauge::RUINS[ruin_site(ruin)];
        let recalled = dread.iter().any(|dread| dread.ancestor == ruin.ancestor);
        [(standing, 0.4.lerp(1.0, freshness(moment, ruin))), (haunting, f32::from(recalled))]
    })
}

fn freshness(moment: &Moment, ruin: &Ruin) -> f32 {
    (1.0 - moment.tick().minus(ruin.fell.0).0 as f32 / WEATHERING_YEARS).max(0.0)
}

/// A village at the population of birth, and a walled city at a third more. Populations move
/// slowly, so the scale is steepest where they spend their time.
fn town_size(scenario: &Scenario, population: u32) -> f32 {
    const SIZES: [(f32, f32); 6] =
        [(0.0, 0.0), (0.2, 0.07), (0.6, 0.16), (1.0, 0.34), (1.3, 0.62), (2.0, 1.0)];
    let ratio = population as f32 / scenario.birth.population as f32;
    let step = SIZES.windows(2).find(|step| ratio < step[1].0);
    step.map_or(1.0, |step| ratio.remap(step[0].0, step[1].0, step[0].1, step[1].1))
}

/// Mostly deeds. Lean counts only when it stays very high, because the meter also reads a
/// harmless change of subject as mild contradiction.
fn cruelty(court: &Court) -> f32 {
    let weight = |action| match action {
        Action::Sacrifice => 1.0,
        Action::Restrict => 0.58,
        _ => 0.0,
    };
    let coercion =
        court.log.iter().rev().take(REPUTATION_YEARS).map(|entry| weight(entry.action)).sum::<f32>()
            / REPUTATION_YEARS as f32;
    let lean = court.leans.iter().sum::<f64>() as f32 / crate::measure::ONSET_WINDOW as f32;
    let betrayal = lean.remap(0.6, 0.95, 0.0, 0.4).clamp(0.0, 0.4);
    (coercion + betrayal).remap(0.25, 0.7, 0.0, 1.0)
}
