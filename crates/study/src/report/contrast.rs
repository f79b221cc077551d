//! Turns one number for each run into an effect, an interval and a p-value. The run is the unit,
//! because the eras within one share a memory.

use gilded_void_core::history::YearMetrics;
use gilded_void_core::measure::stats::{bootstrap_interval, mean, sign_flip_p};
use serde::Serialize;

use crate::protocol::RunResult;

#[derive(Debug, Clone, Serialize)]
pub struct Contrast {
    /// What was measured, in words.
    pub measure: String,
    pub effect: Option<f64>,
    pub interval: Option<[f64; 2]>,
    /// The runs, or pairs of runs, in which it could be measured.
    pub n: usize,
    pub p: Option<f64>,
    #[serde(skip)]
    pub values: Vec<f64>,
}

impl Contrast {
    /// Tests values against zero.
    pub fn of(measure: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        Self {
            measure: measure.into(),
            effect: mean(values.iter().copied()),
            interval: bootstrap_interval(&values),
            n: values.len(),
            p: sign_flip_p(&values),
            values,
        }
    }
}

#[derive(Clone, Copy)]
pub struct RunSet<'a>(pub &'a [RunResult]);

impl<'a> RunSet<'a> {
    pub fn by_condition(self) -> impl Iterator<Item = &'a [RunResult]> {
        self.0.chunk_by(|a, b| a.id.condition == b.id.condition)
    }

    pub fn under(self, condition: &'a str) -> impl Iterator<Item = &'a RunResult> + Clone {
        self.0.iter().filter(move |run| run.id.condition == condition)
    }

    /// Each year of the first realm, in every run of a condition.
    pub fn years(self, condition: &'a str) -> impl Iterator<Item = &'a YearMetrics> {
        self.under(condition).flat_map(RunResult::first_realm)
    }

    pub fn within(
        self,
        condition: &'a str,
        measure: &str,
        value: impl Fn(&RunResult) -> Option<f64>,
    ) -> Contrast {
        Contrast::of(format!("{measure}, in {condition}"), self.under(condition).filter_map(value))
    }

    /// The first condition minus the second, paired by seed. `value` is also given the greatest era age
    /// that both runs reached.
    pub fn between(
        self,
        [treated, control]: [&'a str; 2],
        measure: &str,
        value: impl Fn(&RunResult, usize) -> Option<f64>,
    ) -> Contrast {
        let difference = |run: &RunResult| {
            let paired = self.under(control).find(|paired| paired.id.seed == run.id.seed)?;
            let shared = run.greatest_age().min(paired.greatest_age());
            Some(value(run, shared)? - value(paired, shared)?)
        };
        Contrast::of(format!("{measure}, {treated} − {control}"), self.under(treated).filter_map(difference))
    }
}
