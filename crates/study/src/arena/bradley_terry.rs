//! Fits Bradley–Terry ratings by Zermelo's iteration.

/// Each pair gets this many drawn games more, so that an entrant who never lost has a finite rating.
const PRIOR_DRAWS: f64 = 1.0;
const MAX_ITERATIONS: usize = 1_000;
const TOLERANCE: f64 = 1e-9;

/// `wins[a][b]` counts a's wins over b, with a draw as half of one. The ratings have a mean of 0, and a lead of
/// 400 means odds of ten to one.
pub fn ratings(wins: &[Vec<f64>]) -> Vec<f64> {
    let (count, won) = (wins.len(), |a: usize, b: usize| wins[a][b] + PRIOR_DRAWS / 2.0);
    let mut strengths = vec![1.0_f64; count];
    for _ in 0..MAX_ITERATIONS * usize::from(count > 1) {
        let mut change = 0.0_f64;
        for a in 0..count {
            let others = || (0..count).filter(|b| *b != a);
            let chances: f64 =
                others().map(|b| (won(a, b) + won(b, a)) / (strengths[a] + strengths[b])).sum();
            let strength = others().map(|b| won(a, b)).sum::<f64>() / chances;
            change = change.max((strength / std::mem::replace(&mut strengths[a], strength)).ln().abs());
        }
        if change < TOLERANCE {
            break;
        }
    }
    let centre = strengths.iter().map(|strength| strength.log10()).sum::<f64>() / count as f64;
    strengths.iter().map(|strength| 400.0 * (strength.log10() - centre)).collect()
}
