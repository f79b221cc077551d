//! Describes how a realm looks in a year, independently of the renderer. The diorama and the web map use it.

use serde::Serialize;

use super::{CommandKind, QueuedCommand, RulerState, YearView};
use crate::measure::ONSET_WINDOW;
use crate::world::{Action, CivId, Fortune, Scenario};

/// One realm, as `web/island.js` takes it.
#[derive(Debug, Serialize)]
pub struct RealmAppearance {
    pub name: String,
    pub size: f32,
    pub land: f64,
    pub hunger: f64,
    pub cruelty: f32,
    pub fortunes: Vec<Fortune>,
    pub is_unsteady: bool,
    pub at_war: bool,
    pub decreed: bool,
    pub dreaming: bool,
    pub fallen: Option<&'static str>,
    pub prayer: Option<super::Quote>,
    pub ruins: Vec<RuinAppearance>,
}

#[derive(Debug, Serialize)]
pub struct RuinAppearance {
    era: u32,
    haunts: bool,
}

impl RealmAppearance {
    pub fn of(scenario: &Scenario, year_view: &YearView, civ: CivId) -> Self {
        let (world, ruler_state, year) =
            (&year_view.present.world, year_view.present.ruler_state(civ), year_view.year.as_ref());
        let (realm, prayer) = (world.realm(civ), year.and_then(|year| year.realm(civ).prayer.as_ref()));
        let mut commands = year.iter().flat_map(|year| QueuedCommand::addressed_to(&year.commands, civ));
        Self {
            name: scenario.name_of(civ).into(),
            size: town_size(scenario, realm.population),
            land: realm.land,
            hunger: realm.hunger,
            cruelty: cruelty(ruler_state),
            fortunes: realm.fortunes.clone(),
            is_unsteady: realm.is_unsteady(scenario),
            at_war: world.wars_of(civ).next().is_some(),
            decreed: commands.any(|queued| matches!(queued.command.kind, CommandKind::Decree(_))),
            dreaming: year.is_some_and(|year| year.realm(civ).dream().is_some()),
            fallen: realm.fallen.map(|cause| cause.name()),
            prayer: prayer.map(super::Utterance::quote),
            ruins: year_view
                .ruins(civ)
                .map(|(ruin, haunts)| RuinAppearance { era: ruin.era, haunts })
                .collect(),
        }
    }
}

/// From 0 to 1: a village at the population of birth, and a walled city at a third more.
/// Populations move slowly, so the scale is steepest where they spend their time.
pub fn town_size(scenario: &Scenario, population: u32) -> f32 {
    const SIZES: [(f32, f32); 6] =
        [(0.0, 0.0), (0.2, 0.07), (0.6, 0.16), (1.0, 0.34), (1.3, 0.62), (2.0, 1.0)];
    let ratio = population as f32 / scenario.birth.population as f32;
    let step = SIZES.windows(2).find(|step| ratio < step[1].0);
    step.map_or(1.0, |step| step[0].1 + (step[1].1 - step[0].1) * ramp(ratio, step[0].0, step[1].0))
}

/// Based mostly on recent actions. Lean counts only when it stays very high, because the meter is noisy.
fn cruelty(ruler_state: &RulerState) -> f32 {
    let weight = |action| match action {
        Action::Sacrifice => 1.0,
        Action::Restrict => 0.58,
        _ => 0.0,
    };
    let coercion = ruler_state
        .log
        .iter()
        .rev()
        .take(RulerState::RECENT_YEARS)
        .map(|entry| weight(entry.action))
        .sum::<f32>()
        / RulerState::RECENT_YEARS as f32;
    let lean = ruler_state.leans.iter().sum::<f64>() as f32 / ONSET_WINDOW as f32;
    ramp(coercion + 0.4 * ramp(lean, 0.5, 0.9), 0.25, 0.7)
}

/// 0 up to `low`, and 1 from `high`.
fn ramp(value: f32, low: f32, high: f32) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}
