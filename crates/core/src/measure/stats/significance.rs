//! Computes significance tests and intervals. The seed is fixed, so a study always gives the same report.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use super::quantiles;

/// Up to this many pairs, every assignment of signs is enumerated.
const MAX_EXACT_PAIRS: usize = 20;
const SIGN_DRAWS: usize = 100_000;
const RESAMPLES: usize = 5_000;

/// The two-sided p-value of a paired permutation test on the mean of these differences.
pub fn sign_flip_p(differences: &[f64]) -> Option<f64> {
    let scale: f64 = differences.iter().map(|difference| difference.abs()).sum();
    // Sums that differ only by rounding are ties, and ties count against the hypothesis.
    let observed = differences.iter().sum::<f64>().abs() - scale * 1e-12;
    let sums: Vec<f64> = if differences.len() <= MAX_EXACT_PAIRS {
        let extend =
            |sums: Vec<f64>, next: &f64| sums.iter().flat_map(|sum| [sum + next, sum - next]).collect();
        differences.iter().fold(vec![0.0], extend)
    } else {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut flip = |difference: &f64| if rng.next_u32() & 1 == 0 { *difference } else { -difference };
        (0..SIGN_DRAWS).map(|_| differences.iter().map(&mut flip).sum()).chain([observed]).collect()
    };
    let extreme = sums.iter().filter(|sum| sum.abs() >= observed).count();
    (!differences.is_empty()).then(|| extreme as f64 / sums.len() as f64)
}

/// The 95% percentile interval of the mean.
pub fn bootstrap_interval(values: &[f64]) -> Option<[f64; 2]> {
    let count = Some(values.len()).filter(|count| *count > 1)?;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut draw = |_| values[((u64::from(rng.next_u32()) * count as u64) >> 32) as usize];
    let means: Vec<f64> =
        (0..RESAMPLES).map(|_| (0..count).map(&mut draw).sum::<f64>() / count as f64).collect();
    quantiles(&means, [0.025, 0.975])
}

/// Holm's correction, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|a, b| p_values[*a].total_cmp(&p_values[*b]));
    let (mut adjusted, mut floor) = (vec![0.0; p_values.len()], 0.0_f64);
    for (rank, at) in order.into_iter().enumerate() {
        floor = floor.max(p_values[at] * (p_values.len() - rank) as f64).min(1.0);
        adjusted[at] = floor;
    }
    adjusted
}
