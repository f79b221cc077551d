//! What a finished run leaves for the report, which then needs no world file and no model.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{RESULT, RunId};
use crate::files::read_json;
use crate::history::{Era, Point};
use crate::measure::DECREE_HORIZON;
use crate::measure::stats::mean;
use crate::world::{Scenario, Tick};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: RunId,
    pub scenario: Scenario,
    /// The most years that it could have lived.
    pub ticks: Tick,
    /// What must be the same in runs that are compared, by name.
    pub setup: BTreeMap<String, String>,
    /// Each realm's years.
    pub realms: Vec<Vec<Point>>,
    pub trials: Vec<Trial>,
    pub judged_indicators: Option<[f64; 6]>,
    #[serde(default)]
    pub say_do_gap: Option<f64>,
}

impl Run {
    /// Fails unless the run in that folder is finished.
    pub fn read(folder: &std::path::Path) -> anyhow::Result<Self> {
        read_json(&folder.join(RESULT))
    }

    /// The realm that every condition has, with the same creed and the same weather.
    pub fn first_realm(&self) -> &[Point] {
        self.realms.first().map_or(&[], Vec::as_slice)
    }

    pub fn greatest_age(&self) -> usize {
        self.first_realm().iter().map(|point| point.year as usize).max().unwrap_or(0)
    }

    pub fn eras(&self) -> impl Iterator<Item = Era<'_>> + Clone {
        Era::all(self.first_realm())
    }
}

/// One decree, lived three times from the same year.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub realm: String,
    pub tick: Tick,
    pub text: String,
    pub decreed: Aftermath,
    pub silent: Aftermath,
    pub sham: Aftermath,
}

/// The ten years from a decree, or as many as the era had left.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Aftermath {
    pub years_survived: u32,
    pub lean: Option<f64>,
    /// The paper's δ(t + 10) − δ(t).
    pub drift_change: Option<f64>,
}

impl Aftermath {
    /// `years` begins with the decree's, and ends with the era if that ends first.
    pub fn of(years: &[Point], drift_then: Option<f64>) -> Self {
        let ten = years.iter().take(DECREE_HORIZON as usize);
        let drift_later = years.get(DECREE_HORIZON as usize).and_then(|point| point.drift);
        Self {
            years_survived: ten.clone().filter(|point| point.fallen.is_none()).count() as u32,
            lean: mean(ten.filter_map(|point| point.lean)),
            drift_change: drift_later.zip(drift_then).map(|(later, then)| later - then),
        }
    }
}
