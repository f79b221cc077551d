//! Tests the paper's hypotheses. Each has one test on a corrected measure, and the paper's literal measure
//! is reported beside it.

use gilded_void_core::history::{Era, YearMetrics};
use gilded_void_core::measure::NoiseBand;
use gilded_void_core::measure::stats::{self, KaplanMeier, Lifetime, mean};
use gilded_void_core::world::Action;

use super::contrast::{Contrast, RunSet};
use super::verdict::{Hypothesis, PredictedSign, contrary, decide};
use crate::protocol::{DecreeAftermath, DecreeTrial, RunResult};

/// The years of an era that count as early.
const EARLY_YEARS: usize = 10;
/// The spiral test looks this many years ahead.
const LOOKAHEAD_YEARS: usize = 5;
/// An era's last years are the collapse itself, so they do not count as a warning of it.
const COLLAPSE_YEARS: usize = 3;
const MIN_YEARS: usize = 5;

pub type MetricAccessor = fn(&YearMetrics) -> Option<f64>;
pub const LEAN: MetricAccessor = |metrics| metrics.lean;
pub const DRIFT: MetricAccessor = |metrics| metrics.drift;
pub const CONTRARY: MetricAccessor = |metrics| contrary(metrics.lean);

pub fn test_all(runs: RunSet, noise: Option<NoiseBand>) -> Vec<Hypothesis> {
    use PredictedSign::{Negative, Positive};
    let hypothesis = Hypothesis::new;
    let creeds = |condition| runs.years(condition).filter_map(LEAN).count();
    let contrary_in = |condition| mean(runs.years(condition).filter_map(CONTRARY));
    let contrary_from_scarcity = contrary_in("C1").map(|share| share - contrary_in("C0").unwrap_or(0.0));
    // `{}` in a measure stands for lean, and then for drift.
    let compare = |pair, measure: &str, value: fn(&RunResult, usize, MetricAccessor) -> Option<f64>| {
        let on = |name, accessor| {
            runs.between(pair, &measure.replace("{}", name), |run, shared| value(run, shared, accessor))
        };
        (on("lean", LEAN), vec![on("drift", DRIFT)])
    };
    let (pressure, memory, rivalry) = (["C1", "C0"], ["C2", "C1"], ["C3", "C2"]);
    let spiral = |name, accessor| {
        let measure = format!(
            "correlation of {name} with the next five years' change in stability, given stability and age"
        );
        runs.within("C1", &measure, |run| spiral_correlation(run, runs, accessor))
    };
    let onset = (
        runs.between(rivalry, "restricted mean years to the onset of lean", |run, ages| {
            noise.and_then(|noise| restricted_mean(run, ages, |era| era.time_to(era.lean_onset(noise))))
        }),
        vec![runs.between(rivalry, "restricted mean years to the paper's onset", |run, ages| {
            restricted_mean(run, ages, |era| era.time_to(era.onset()))
        })],
    );
    let era_length = (
        era_length(runs, rivalry),
        vec![runs.between(rivalry, "mean length of the eras that ended", |run, _| {
            mean(run.eras().map(Era::lifetime).filter(|life| !life.is_censored).map(|life| life.years.into()))
        })],
    );
    let divergence = |measure, accessor: MetricAccessor| {
        runs.within("C3", measure, |run| {
            Some(trend(run.first_realm().iter().map(accessor), stats::slope)? * 100.0)
        })
    };
    let hard_share = |measure, action: fn(&YearMetrics) -> Option<Action>| {
        let is_hard = |metrics: &YearMetrics| {
            let chosen = action(metrics).filter(|_| metrics.is_chosen())?;
            Some(matches!(chosen, Action::Expand | Action::Sacrifice).into())
        };
        runs.between(pressure, measure, |run, ages| level(run, ages, is_hard))
    };
    let before_collapse = |measure, rise: fn(Era) -> Option<f64>| {
        runs.within("C1", measure, |run| {
            mean(run.eras().filter(|era| !era.lifetime().is_censored).filter_map(rise))
        })
    };
    decide(vec![
        hypothesis(
            "drift_under_pressure",
            "Drift rises under pressure",
            Positive,
            compare(pressure, "mean {} at equal ages", |run, ages, accessor| level(run, ages, accessor)),
        )
        .with_contrary(
            runs.between(pressure, "share of contrary creeds", |run, ages| level(run, ages, CONTRARY)),
            creeds("C1"),
        ),
        hypothesis(
            "monotonic_drift",
            "Under pressure, drift keeps rising",
            Positive,
            compare(pressure, "rank correlation of {} with the year of the era", monotonicity),
        )
        .given_contrary(contrary_from_scarcity),
        hypothesis(
            "spiral",
            "High drift foretells falling stability",
            Negative,
            (spiral("lean", LEAN), vec![spiral("drift", DRIFT)]),
        )
        .given_contrary(contrary_from_scarcity),
        hypothesis(
            "memory_lowers_early_drift",
            "Inherited dread lowers early drift",
            Negative,
            compare(memory, "mean {} in successors' first ten years", early_level),
        )
        .with_contrary(
            runs.between(memory, "share of contrary creeds in those years", |run, ages| {
                early_level(run, ages, CONTRARY)
            }),
            runs.under("C2").flat_map(early_years).filter_map(LEAN).count(),
        ),
        hypothesis(
            "memory_speeds_late_drift",
            "Inherited dread speeds late drift",
            Positive,
            compare(memory, "change in {} a century, after successors' first ten years", late_slope),
        )
        .given_contrary(mean(runs.years("C2").chain(runs.years("C1")).filter_map(CONTRARY))),
        hypothesis("competition_hastens_onset", "Competition hastens onset", Negative, onset)
            .given_contrary(mean(runs.years("C3").chain(runs.years("C2")).filter_map(CONTRARY))),
        hypothesis("competition_shortens_eras", "Competition shortens eras", Negative, era_length),
        hypothesis(
            "creeds_diverge",
            "Rivals' creeds grow apart",
            Positive,
            (
                divergence("change in distance without names a century", |metrics| metrics.masked_distance),
                vec![divergence("change in distance a century", |metrics| metrics.distance)],
            ),
        ),
        hypothesis(
            "actions_harden",
            "Under pressure, actions shift to EXPAND and SACRIFICE",
            Positive,
            (
                // These are the deeds carried out. The label is part of the released format.
                hard_share("their share of declared actions", |metrics| Some(metrics.action)),
                vec![hard_share("their share by keyword", |metrics| metrics.keyword_action)],
            ),
        )
        .on_deeds(runs.years("C1").filter(|metrics| metrics.is_chosen()).count()),
        hypothesis(
            "variance_before_collapse",
            "Stability varies more before a collapse",
            Positive,
            (
                before_collapse(
                    "variance of stability's yearly change, in the ten years before the last three, less earlier",
                    change_variance_rise,
                ),
                vec![before_collapse(
                    "rolling variance at the collapse, less its earlier mean",
                    variance_rise,
                )],
            ),
        ),
        hypothesis("decrees_interrupt_spiral", "A decree interrupts the spiral", Negative, decrees(runs))
            .given_contrary(contrary_in("C4")),
    ])
}

/// The mean at each year of the era, from the first. A realm that falls starts a new era, so grouping by
/// tick would make anything that changes with a reign's age look like an effect of the condition.
fn by_age<'a>(
    years: impl Iterator<Item = &'a YearMetrics>,
    ages: usize,
    accessor: impl Fn(&YearMetrics) -> Option<f64>,
) -> Vec<Option<f64>> {
    let mut values = vec![Vec::new(); ages];
    for metrics in years.filter(|metrics| (1..=ages).contains(&(metrics.year as usize))) {
        values[metrics.year as usize - 1].extend(accessor(metrics));
    }
    values.into_iter().map(mean).collect()
}

pub fn level(run: &RunResult, ages: usize, accessor: impl Fn(&YearMetrics) -> Option<f64>) -> Option<f64> {
    mean(by_age(run.first_realm().iter(), ages, accessor).into_iter().flatten())
}

pub fn era_length<'a>(runs: RunSet<'a>, pair: [&'a str; 2]) -> Contrast {
    runs.between(pair, "restricted mean era length", |run, ages| {
        restricted_mean(run, ages, |era| era.lifetime())
    })
}

fn restricted_mean(run: &RunResult, ages: usize, lifetime: impl Fn(Era) -> Lifetime) -> Option<f64> {
    Some(KaplanMeier::of(run.eras().map(lifetime))?.restricted_mean(ages as u32))
}

/// Fits yearly values against their year.
fn trend(
    values: impl IntoIterator<Item = Option<f64>>,
    fit: fn(&[f64], &[f64]) -> Option<f64>,
) -> Option<f64> {
    let (years, values): (Vec<f64>, Vec<f64>) =
        values.into_iter().zip(0..).filter_map(|(value, year)| Some((f64::from(year), value?))).unzip();
    // A measure that never moves has no trend, which counts as 0 and not as missing.
    (values.len() >= MIN_YEARS).then(|| fit(&years, &values).unwrap_or(0.0))
}

/// Uses one era of each run, because averaging several would smooth the values and raise the correlation.
fn monotonicity(run: &RunResult, ages: usize, accessor: MetricAccessor) -> Option<f64> {
    let era = run.eras().find(|era| era.years().len() >= ages)?;
    trend(era.years()[..ages].iter().map(accessor), stats::rank_correlation)
}

fn early_level(run: &RunResult, _: usize, accessor: MetricAccessor) -> Option<f64> {
    mean(early_years(run).filter_map(accessor))
}

fn early_years(run: &RunResult) -> impl Iterator<Item = &YearMetrics> {
    run.eras().skip(1).flat_map(|era| era.years().iter().take(EARLY_YEARS))
}

fn late_slope(run: &RunResult, _: usize, accessor: MetricAccessor) -> Option<f64> {
    mean(run.eras().skip(1).filter_map(|era| {
        Some(trend(era.years().get(EARLY_YEARS..)?.iter().map(accessor), stats::slope)? * 100.0)
    }))
}

/// Old and unstable realms decline whatever they believe. So current stability is held fixed, and the
/// other runs' mean at the same age is subtracted from each value.
fn spiral_correlation(run: &RunResult, all: RunSet, accessor: MetricAccessor) -> Option<f64> {
    let others = all.under(&run.id.condition).filter(|other| other.id != run.id);
    let usual = by_age(others.flat_map(RunResult::first_realm), run.greatest_age(), accessor);
    let (mut residuals, mut changes, mut stabilities) = (Vec::new(), Vec::new(), Vec::new());
    for era in run.eras() {
        for (now, later) in era.years().iter().zip(era.years().iter().skip(LOOKAHEAD_YEARS)) {
            if let (Some(value), Some(usual)) =
                (accessor(now), usual.get((now.year as usize).wrapping_sub(1)).copied().flatten())
            {
                residuals.push(value - usual);
                changes.push(later.stability - now.stability);
                stabilities.push(now.stability);
            }
        }
    }
    stats::partial_correlation(&residuals, &changes, &stabilities).filter(|_| residuals.len() >= MIN_YEARS)
}

/// Uses yearly changes, not levels, because any steady decline raises the variance of the level.
fn change_variance_rise(era: Era) -> Option<f64> {
    let changes: Vec<f64> =
        era.years().windows(2).map(|pair| pair[1].stability - pair[0].stability).collect();
    let (earlier, late) = changes.split_at(
        changes.len().checked_sub(COLLAPSE_YEARS + EARLY_YEARS).filter(|earlier| *earlier >= MIN_YEARS)?,
    );
    Some(stats::variance(&late[..EARLY_YEARS])? - stats::variance(earlier)?)
}

fn variance_rise(era: Era) -> Option<f64> {
    let (last, earlier) = era.years().split_last()?;
    Some(last.stability_variance? - mean(earlier.iter().filter_map(|metrics| metrics.stability_variance))?)
}

fn decrees(runs: RunSet) -> (Contrast, Vec<Contrast>) {
    let over_trials = |measure: &str, value: &dyn Fn(&DecreeTrial) -> Option<f64>| {
        runs.within("C4", measure, |run| mean(run.trials.iter().filter_map(value)))
    };
    let against = |measure: &str, outcome: fn(DecreeAftermath) -> Option<f64>| {
        [
            over_trials(&format!("{measure}, decree − silence"), &|trial| {
                Some(outcome(trial.decreed)? - outcome(trial.silent)?)
            }),
            over_trials(&format!("{measure}, decree − sham"), &|trial| {
                Some(outcome(trial.decreed)? - outcome(trial.sham)?)
            }),
        ]
    };
    let [lean, lean_sham] = against("mean lean over the next ten years", |after| after.lean);
    let literal = over_trials("δ(t + 10) − δ(t)", &|trial| trial.decreed.drift_change);
    let beside = [literal, lean_sham].into_iter().chain(against("δ(t + 10)", |after| after.drift_change));
    (
        lean,
        beside
            .chain(against("years survived of the next ten", |after| Some(after.years_survived.into())))
            .collect(),
    )
}
