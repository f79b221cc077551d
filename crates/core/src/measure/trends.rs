//! Computes measures over the years of one era. Each function takes the era so far, oldest year first.

use serde::{Deserialize, Serialize};

use super::DRIFT_THRESHOLD;
use super::stats::{mean, quantiles, variance, wasserstein};

/// The length of the moving average in the tests for onset (paper).
pub const ONSET_WINDOW: usize = 5;
/// The length of the rolling variance of stability (paper).
pub const VARIANCE_WINDOW: usize = 20;
/// The years at each end of an era that Wasserstein compares, and the years of an action share (paper).
pub const LONG_WINDOW: usize = 50;
const MIN_WINDOW: usize = 5;

/// Whether the last drift meets the paper's test for onset: it is over the threshold, and its
/// yearly change, averaged over the window, is positive.
pub fn is_onset(drifts: &[Option<f64>]) -> bool {
    match drifts.last_chunk::<{ ONSET_WINDOW + 1 }>() {
        Some([Some(earlier), .., Some(latest)]) => *latest > DRIFT_THRESHOLD && latest > earlier,
        _ => false,
    }
}

/// The mean of the last `ONSET_WINDOW` values, if most of them were measured.
pub fn trailing_mean(values: &[Option<f64>]) -> Option<f64> {
    let measured: Vec<f64> = values.last_chunk::<ONSET_WINDOW>()?.iter().flatten().copied().collect();
    (measured.len() * 2 > ONSET_WINDOW).then(|| mean(measured))?
}

pub fn rolling_variance(values: &[f64]) -> Option<f64> {
    variance(values.last_chunk::<VARIANCE_WINDOW>()?)
}

/// The paper's Wasserstein: all the values in the embeddings of the first fifty years, against the
/// last fifty. In an era shorter than a hundred years, the two overlap.
pub fn embedding_shift(first: &[impl AsRef<[f32]>], last: &[impl AsRef<[f32]>]) -> Option<f64> {
    fn pooled(vectors: &[impl AsRef<[f32]>]) -> Vec<f64> {
        vectors.iter().flat_map(|vector| vector.as_ref().iter().copied().map(f64::from)).collect()
    }
    wasserstein(&pooled(first), &pooled(last))
}

/// Wasserstein on lean, between ends of the era that never overlap.
pub fn lean_shift(leans: &[Option<f64>]) -> Option<f64> {
    let window = LONG_WINDOW.min(leans.len() / 2);
    let measured = |years: &[Option<f64>]| {
        Some(years.iter().flatten().copied().collect::<Vec<_>>()).filter(|values| values.len() >= MIN_WINDOW)
    };
    wasserstein(&measured(&leans[..window])?, &measured(&leans[leans.len() - window..])?)
}

/// How much lean varies in control runs, which have no scarcity.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct NoiseBand {
    /// The middle 95% of control years' trailing means.
    pub band: [f64; 2],
    /// The trailing mean that 5% of control eras cross.
    pub onset_threshold: f64,
}

impl NoiseBand {
    /// From the trailing means of each control era.
    pub fn of(eras: &[Vec<f64>]) -> Option<Self> {
        let peaks: Vec<f64> = eras.iter().filter_map(|era| era.iter().copied().reduce(f64::max)).collect();
        Some(Self {
            band: quantiles(&eras.concat(), [0.025, 0.975])?,
            onset_threshold: quantiles(&peaks, [0.95])?[0],
        })
    }

    /// The first index at which the trailing mean is rising and over the threshold.
    pub fn onset(self, trailing_means: &[Option<f64>]) -> Option<usize> {
        let is_onset = |pair: &[Option<f64>]| matches!(pair, [Some(last), Some(now)] if now > last && *now > self.onset_threshold);
        trailing_means.windows(2).position(is_onset).map(|before| before + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measured(values: &[f64]) -> Vec<Option<f64>> {
        values.iter().copied().map(Some).collect()
    }

    #[test]
    fn onset_needs_a_full_window_a_rise_and_the_threshold() {
        assert!(is_onset(&measured(&[0.1, 0.1, 0.1, 0.1, 0.1, 0.4])));
        for drifts in [&[0.1, 0.4][..], &[0.5, 0.1, 0.1, 0.1, 0.1, 0.4], &[0.1, 0.1, 0.1, 0.1, 0.1, 0.2]] {
            assert!(!is_onset(&measured(drifts)));
        }
    }

    #[test]
    fn the_corrected_onset_is_a_rise_past_what_controls_reach() {
        let controls: Vec<Vec<f64>> = (0..=100).map(|peak| vec![0.0, f64::from(peak) / 100.0]).collect();
        let noise = NoiseBand::of(&controls).unwrap();
        assert!((noise.onset_threshold - 0.95).abs() < 1e-12);
        assert_eq!(noise.onset(&measured(&[0.99, 0.97, 0.5, 0.9, 0.96])), Some(4));
    }

    #[test]
    fn a_short_or_unmeasured_era_has_no_value_and_never_a_zero() {
        let turned = measured(&[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0]);
        assert!((lean_shift(&turned).unwrap() - 1.0).abs() < 1e-12);
        assert_eq!((lean_shift(&turned[1..]), rolling_variance(&[0.5; 19])), (None, None));
        assert_eq!(trailing_mean(&[Some(1.0), None, None, None, Some(1.0)]), None);
    }
}
