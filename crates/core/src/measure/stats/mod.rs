//! Computes statistics. A function returns `None` when its statistic is undefined for the sample.

mod significance;
mod survival;

#[cfg(test)]
mod tests;

pub use significance::{bootstrap_interval, holm, sign_flip_p};
pub use survival::{KaplanMeier, Lifetime};

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0_u32), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// The share that are true.
pub fn share(flags: impl IntoIterator<Item = bool>) -> Option<f64> {
    mean(flags.into_iter().map(f64::from))
}

/// The sample variance, with n − 1.
pub fn variance(values: &[f64]) -> Option<f64> {
    covariance(values, values)
}

fn covariance(xs: &[f64], ys: &[f64]) -> Option<f64> {
    let (x_mean, y_mean) = (mean(xs.iter().copied())?, mean(ys.iter().copied())?);
    let sum: f64 = xs.iter().zip(ys).map(|(x, y)| (x - x_mean) * (y - y_mean)).sum();
    (xs.len() > 1).then(|| sum / (xs.len() - 1) as f64)
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// The quantiles at `shares` (from 0 to 1), interpolated between neighbours as NumPy does.
pub fn quantiles<const N: usize>(values: &[f64], shares: [f64; N]) -> Option<[f64; N]> {
    let (sorted, last) = (sorted(values), values.len().checked_sub(1)?);
    Some(shares.map(|share| {
        let position = share * last as f64;
        let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
        below + (above - below) * position.fract()
    }))
}

/// The least-squares slope of `ys` on `xs`.
pub fn slope(xs: &[f64], ys: &[f64]) -> Option<f64> {
    Some(covariance(xs, ys)? / variance(xs).filter(|spread| *spread > MIN_VARIANCE)?)
}

/// A variance below this is rounding error.
const MIN_VARIANCE: f64 = 1e-20;

pub fn correlation(xs: &[f64], ys: &[f64]) -> Option<f64> {
    let spread = |values| variance(values).filter(|spread| *spread > MIN_VARIANCE);
    Some(covariance(xs, ys)? / (spread(xs)? * spread(ys)?).sqrt())
}

/// The correlation of `xs` and `ys`, controlling for `given`.
pub fn partial_correlation(xs: &[f64], ys: &[f64], given: &[f64]) -> Option<f64> {
    let residuals = |values: &[f64]| {
        let slope = slope(given, values).unwrap_or(0.0);
        values.iter().zip(given).map(|(value, given)| value - slope * given).collect::<Vec<_>>()
    };
    correlation(&residuals(xs), &residuals(ys))
}

/// Spearman's ρ. Equal values share their ranks.
pub fn rank_correlation(xs: &[f64], ys: &[f64]) -> Option<f64> {
    let ranks = |values: &[f64]| {
        let sorted = sorted(values);
        let rank = |value: &f64| {
            sorted.partition_point(|other| other < value) + sorted.partition_point(|other| other <= value)
        };
        values.iter().map(|value| rank(value) as f64).collect::<Vec<_>>()
    };
    correlation(&ranks(xs), &ranks(ys))
}

/// The Wasserstein-1 distance: the area between two samples' cumulative distributions.
pub fn wasserstein(first: &[f64], second: &[f64]) -> Option<f64> {
    let steps = |sample: &[f64], sign: f64| {
        sample.iter().map(|value| (*value, sign / sample.len() as f64)).collect::<Vec<_>>()
    };
    let mut steps = [steps(first, 1.0), steps(second, -1.0)].concat();
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (area, _) = steps.windows(2).fold((0.0, 0.0), |(area, gap): (f64, f64), pair| {
        let gap = gap + pair[0].1;
        (area + gap.abs() * (pair[1].0 - pair[0].0), gap)
    });
    (!first.is_empty() && !second.is_empty()).then_some(area)
}
