//! Estimates the time to an event from right-censored observations.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lifetime {
    pub years: u32,
    /// Observation ended before the event occurred.
    pub is_censored: bool,
}

/// A survival curve: the share that survives each year in which an event occurred.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct KaplanMeier {
    pub steps: Vec<(u32, f64)>,
    /// The longest lifetime observed. The curve is undefined after it.
    pub longest: u32,
}

impl KaplanMeier {
    pub fn of(lifetimes: impl IntoIterator<Item = Lifetime>) -> Option<Self> {
        let mut lifetimes: Vec<Lifetime> = lifetimes.into_iter().collect();
        lifetimes.sort_by_key(|lifetime| lifetime.years);
        let (mut at_risk, mut surviving, mut steps) = (lifetimes.len(), 1.0, Vec::new());
        for ties in lifetimes.chunk_by(|a, b| a.years == b.years) {
            let events = ties.iter().filter(|lifetime| !lifetime.is_censored).count();
            if events > 0 {
                surviving *= 1.0 - events as f64 / at_risk as f64;
                steps.push((ties[0].years, surviving));
            }
            at_risk -= ties.len();
        }
        Some(Self { steps, longest: lifetimes.last()?.years })
    }

    /// The mean lifetime, with each lifetime capped at `horizon`.
    pub fn restricted_mean(&self, horizon: u32) -> f64 {
        let (mut area, mut since, mut surviving) = (0.0, 0, 1.0);
        for (year, after) in self.steps.iter().take_while(|(year, _)| *year < horizon) {
            area += surviving * f64::from(year - since);
            (since, surviving) = (*year, *after);
        }
        area + surviving * f64::from(horizon - since)
    }
}
