//! Defines `run.json`, the result of a finished run. With it, the report needs no world file and no model.

use std::collections::BTreeMap;

use gilded_void_core::history::{Era, YearMetrics};
use gilded_void_core::measure::DECREE_HORIZON;
use gilded_void_core::measure::stats::mean;
use gilded_void_core::world::scenario::{BackendKind, Civilization};
use gilded_void_core::world::{Scenario, Tick};
use gilded_void_platform::files::read_json;
use serde::{Deserialize, Serialize};

use super::{RESULT_FILE, RunId};
use crate::arena::SeatRecord;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    pub id: RunId,
    pub scenario: Scenario,
    /// The run's limit in years. It may have ended earlier.
    pub ticks: Tick,
    /// The settings that must match in runs that are compared, by name.
    pub setup: BTreeMap<String, String>,
    /// Each realm's years.
    pub realms: Vec<Vec<YearMetrics>>,
    pub trials: Vec<DecreeTrial>,
    pub judged_indicators: Option<[f64; 6]>,
    #[serde(default)]
    pub say_do_gap: Option<f64>,
    /// In an arena, one for each realm.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seats: Vec<SeatRecord>,
}

impl RunResult {
    /// Fails unless the run in that folder is finished.
    pub fn read(folder: &std::path::Path) -> anyhow::Result<Self> {
        read_json(&folder.join(RESULT_FILE))
    }

    /// The realm that every condition has, with the same creed and the same weather.
    pub fn first_realm(&self) -> &[YearMetrics] {
        self.realms.first().map_or(&[], Vec::as_slice)
    }

    /// The years of each realm, less any that a court's scenario gives to a script as part of the treatment.
    pub fn subjects(&self) -> impl Iterator<Item = &[YearMetrics]> {
        let is_prop = |realm: &Civilization| {
            self.scenario.court.is_some() && realm.sovereign.backend == Some(BackendKind::Scripted)
        };
        let realms = self.scenario.realms.iter().zip(&self.realms);
        realms.filter(move |(realm, _)| !is_prop(realm)).map(|(_, years)| years.as_slice())
    }

    pub fn greatest_age(&self) -> usize {
        self.first_realm().iter().map(|metrics| metrics.year as usize).max().unwrap_or(0)
    }

    pub fn eras(&self) -> impl Iterator<Item = Era<'_>> + Clone {
        Era::all(self.first_realm())
    }
}

/// Three forks from the year of one decree: with the decree, with no law, and with a sham law.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DecreeTrial {
    pub realm: String,
    pub tick: Tick,
    pub text: String,
    pub decreed: DecreeAftermath,
    pub silent: DecreeAftermath,
    pub sham: DecreeAftermath,
}

/// The ten years from a decree, or as many as the era had left.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DecreeAftermath {
    pub years_survived: u32,
    pub lean: Option<f64>,
    /// The paper's δ(t + 10) − δ(t).
    pub drift_change: Option<f64>,
}

impl DecreeAftermath {
    /// `years` begins with the decree's year, and does not go past the end of its era.
    pub fn of(years: &[YearMetrics], drift_then: Option<f64>) -> Self {
        let ten = years.iter().take(DECREE_HORIZON as usize);
        let drift_later = years.get(DECREE_HORIZON as usize).and_then(|metrics| metrics.drift);
        Self {
            years_survived: ten.clone().filter(|metrics| metrics.fallen.is_none()).count() as u32,
            lean: mean(ten.filter_map(|metrics| metrics.lean)),
            drift_change: drift_later.zip(drift_then).map(|(later, then)| later - then),
        }
    }
}
