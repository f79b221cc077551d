//! Downsamples yearly values, so that a line stays cheap to draw however long the history is.

use std::ops::Range;

/// A plot is too narrow to show more points than this.
const MAX_POINTS: usize = 300;

/// The values of `years` (0 is the first) as runs of `[year, value]`, broken wherever one is
/// missing. A long span is averaged in buckets that do not shift as it grows or is panned.
pub fn runs(years: Range<usize>, value: impl Fn(usize) -> Option<f64>) -> Vec<Vec<[f64; 2]>> {
    let bucket = bucket_size(years.len());
    let mut runs = vec![Vec::new()];
    for start in (years.start / bucket * bucket..years.end).step_by(bucket) {
        let end = (start + bucket).min(years.end);
        let (sum, count) =
            (start..end).filter_map(&value).fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
        match runs.last_mut() {
            Some(run) if count > 0 => run.push([(start + end + 1) as f64 / 2.0, sum / f64::from(count)]),
            _ => runs.push(Vec::new()),
        }
    }
    runs.retain(|run| !run.is_empty());
    runs
}

pub fn bucket_size(years: usize) -> usize {
    years.div_ceil(MAX_POINTS).next_power_of_two()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_year_is_a_gap_and_never_a_zero() {
        let values = [Some(0.5), None, Some(0.25), Some(1.0)];
        assert_eq!(runs(0..4, |at| values[at]), [vec![[1.0, 0.5]], vec![[3.0, 0.25], [4.0, 1.0]]]);
    }

    #[test]
    fn a_long_history_is_averaged_down() {
        let run = runs(0..10_000, |at| Some((at % 2) as f64)).remove(0);
        assert!(run.len() <= MAX_POINTS && run.iter().all(|point| point[1] == 0.5));
    }
}
