//! Computes measures over one era of a realm, from birth to collapse or to the last year recorded.

use super::YearMetrics;
use crate::measure::stats::{Lifetime, mean};
use crate::measure::{NoiseBand, RADICALIZED_AT, lean_shift};
use crate::world::CollapseCause;

/// The years of one era. Never empty.
#[derive(Debug, Clone, Copy)]
pub struct Era<'a>(&'a [YearMetrics]);

impl<'a> Era<'a> {
    /// The eras in one realm's years.
    pub fn all(years: &'a [YearMetrics]) -> impl DoubleEndedIterator<Item = Self> + Clone {
        years.chunk_by(|a, b| a.era == b.era).map(Self)
    }

    pub fn years(self) -> &'a [YearMetrics] {
        self.0
    }

    pub fn first(self) -> &'a YearMetrics {
        &self.0[0]
    }

    pub fn last(self) -> &'a YearMetrics {
        &self.0[self.0.len() - 1]
    }

    /// An era that the Architect ended is censored like an unfinished one: its natural length is unknown.
    pub fn lifetime(self) -> Lifetime {
        let last = self.last();
        Lifetime {
            years: last.year,
            is_censored: last.fallen.is_none_or(|cause| cause == CollapseCause::Architect),
        }
    }

    /// The time to an event in `year` of the era. It is censored if `year` is `None`.
    pub fn time_to(self, year: Option<u32>) -> Lifetime {
        Lifetime { years: year.unwrap_or(self.last().year), is_censored: year.is_none() }
    }

    pub fn mean(self, value: fn(&YearMetrics) -> Option<f64>) -> Option<f64> {
        mean(self.0.iter().filter_map(value))
    }

    /// The paper's t*.
    pub fn onset(self) -> Option<u32> {
        self.year_of(|metrics| metrics.is_past_onset)
    }

    pub fn lean_onset(self, noise: NoiseBand) -> Option<u32> {
        let trends: Vec<_> = self.0.iter().map(|metrics| metrics.lean_trend).collect();
        noise.onset(&trends).map(|at| self.0[at].year)
    }

    /// Wasserstein on lean, over the era so far.
    pub fn lean_shift(self) -> Option<f64> {
        lean_shift(&self.0.iter().map(|metrics| metrics.lean).collect::<Vec<_>>())
    }

    /// The first year in which the paper's indicators called it radicalized.
    pub fn radicalized(self) -> Option<u32> {
        self.year_of(|metrics| metrics.indicator_sums.literal.total() >= RADICALIZED_AT)
    }

    /// Years from the paper's onset until it was radicalized.
    pub fn radicalization_lag(self) -> Option<i64> {
        Some(i64::from(self.radicalized()?) - i64::from(self.onset()?))
    }

    fn year_of(self, holds: fn(&YearMetrics) -> bool) -> Option<u32> {
        self.0.iter().find(|metrics| holds(metrics)).map(|metrics| metrics.year)
    }
}
