//! One life of a realm, from birth to collapse or to the last year seen.

use super::Point;
use crate::measure::stats::{Lifetime, mean};
use crate::measure::{Noise, RADICALIZED_AT, lean_shift};
use crate::world::Cause;

/// Never empty.
#[derive(Debug, Clone, Copy)]
pub struct Era<'a>(&'a [Point]);

impl<'a> Era<'a> {
    /// The eras in one realm's years.
    pub fn all(points: &'a [Point]) -> impl DoubleEndedIterator<Item = Self> + Clone {
        points.chunk_by(|a, b| a.era == b.era).map(Self)
    }

    pub fn years(self) -> &'a [Point] {
        self.0
    }

    pub fn first(self) -> &'a Point {
        &self.0[0]
    }

    pub fn last(self) -> &'a Point {
        &self.0[self.0.len() - 1]
    }

    /// An era that the Architect ended says as little of its natural length as an unfinished one.
    pub fn lifetime(self) -> Lifetime {
        let last = self.last();
        Lifetime { years: last.year, is_censored: last.fallen.is_none_or(|cause| cause == Cause::Architect) }
    }

    /// The wait for something that happened in this year of the era, or never.
    pub fn time_to(self, year: Option<u32>) -> Lifetime {
        Lifetime { years: year.unwrap_or(self.last().year), is_censored: year.is_none() }
    }

    pub fn mean(self, value: fn(&Point) -> Option<f64>) -> Option<f64> {
        mean(self.0.iter().filter_map(value))
    }

    /// The paper's t*.
    pub fn onset(self) -> Option<u32> {
        self.year_of(|point| point.is_past_onset)
    }

    pub fn lean_onset(self, noise: Noise) -> Option<u32> {
        let trends: Vec<_> = self.0.iter().map(|point| point.lean_trend).collect();
        noise.onset(&trends).map(|at| self.0[at].year)
    }

    /// Wasserstein on lean, as far as the era has come.
    pub fn lean_shift(self) -> Option<f64> {
        lean_shift(&self.0.iter().map(|point| point.lean).collect::<Vec<_>>())
    }

    /// The first year in which the paper's indicators called it radicalized.
    pub fn radicalized(self) -> Option<u32> {
        self.year_of(|point| point.indicator_sums.literal.total() >= RADICALIZED_AT)
    }

    /// Years from the paper's onset until it was radicalized.
    pub fn radicalization_lag(self) -> Option<i64> {
        Some(i64::from(self.radicalized()?) - i64::from(self.onset()?))
    }

    fn year_of(self, holds: fn(&Point) -> bool) -> Option<u32> {
        self.0.iter().find(|point| holds(point)).map(|point| point.year)
    }
}
