//! The paper's hypotheses, each as one test on a corrected measure, with the literal one beside it.

use serde::Serialize;

use super::contrast::{Contrast, Runs};
use crate::history::{Era, Point};
use crate::measure::Noise;
use crate::measure::stats::{self, KaplanMeier, Lifetime, holm, mean};
use crate::study::protocol::{Aftermath, Run, Trial};
use crate::world::Action;

pub const ALPHA: f64 = 0.05;
/// With fewer, a permutation test cannot reach `ALPHA` however large the effect.
pub const FEWEST_RUNS: usize = 6;
/// The years of an era that count as early.
const EARLY: usize = 10;
/// The spiral looks this many years ahead.
const FORESIGHT: usize = 5;
/// An era's last years are the collapse itself, and no warning of it.
const DYING: usize = 3;
const FEWEST_YEARS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Supported,
    Contradicted,
    Inconclusive,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Sign {
    Positive,
    Negative,
}

#[derive(Debug, Serialize)]
pub struct Hypothesis {
    pub id: &'static str,
    pub claim: &'static str,
    pub verdict: Verdict,
    predicted: Sign,
    #[serde(flatten)]
    pub test: Contrast,
    /// Corrected for all the hypotheses that had enough runs to be tested.
    pub p_holm: Option<f64>,
    /// The paper's own measure first. None of these is corrected, or decides anything.
    pub beside: Vec<Contrast>,
}

type Reading = fn(&Point) -> Option<f64>;
pub const LEAN: Reading = |point| point.lean;
pub const DRIFT: Reading = |point| point.drift;

pub fn test_all(runs: Runs, noise: Option<Noise>) -> Vec<Hypothesis> {
    let mut hypotheses = stated(runs, noise);
    let (tested, p_values): (Vec<_>, Vec<_>) = hypotheses
        .iter_mut()
        .filter(|hypothesis| hypothesis.test.n >= FEWEST_RUNS)
        .filter_map(|hypothesis| hypothesis.test.p.map(|p| (hypothesis, p)))
        .unzip();
    for (hypothesis, p) in tested.into_iter().zip(holm(&p_values)) {
        let sign = if hypothesis.test.effect > Some(0.0) { Sign::Positive } else { Sign::Negative };
        hypothesis.p_holm = Some(p);
        if p < ALPHA {
            hypothesis.verdict =
                if sign == hypothesis.predicted { Verdict::Supported } else { Verdict::Contradicted };
        }
    }
    hypotheses
}

fn stated(runs: Runs, noise: Option<Noise>) -> Vec<Hypothesis> {
    use Sign::{Negative, Positive};
    let state = |id, claim, predicted, (test, beside)| Hypothesis {
        id,
        claim,
        verdict: Verdict::Inconclusive,
        predicted,
        test,
        p_holm: None,
        beside,
    };
    // `{}` in a measure stands for lean, and then for drift.
    let compare = |pair, measure: &str, value: fn(&Run, usize, Reading) -> Option<f64>| {
        let on = |name, reading| {
            runs.between(pair, &measure.replace("{}", name), |run, shared| value(run, shared, reading))
        };
        (on("lean", LEAN), vec![on("drift", DRIFT)])
    };
    let (pressure, memory, rivalry) = (["C1", "C0"], ["C2", "C1"], ["C3", "C2"]);
    let spiral = |name, reading| {
        let measure = format!(
            "correlation of {name} with the next five years' change in stability, given stability and age"
        );
        runs.within("C1", &measure, |run| foresight(run, runs, reading))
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
    let divergence = |measure, reading: Reading| {
        runs.within("C3", measure, |run| {
            Some(trend(run.first_realm().iter().map(reading), stats::slope)? * 100.0)
        })
    };
    let harshness = |measure, action: fn(&Point) -> Option<Action>| {
        let is_harsh = |point: &Point| {
            let chosen = action(point).filter(|_| point.is_chosen())?;
            Some(matches!(chosen, Action::Expand | Action::Sacrifice).into())
        };
        runs.between(pressure, measure, |run, ages| level(run, ages, is_harsh))
    };
    let before_collapse = |measure, rise: fn(Era) -> Option<f64>| {
        runs.within("C1", measure, |run| {
            mean(run.eras().filter(|era| !era.lifetime().is_censored).filter_map(rise))
        })
    };
    vec![
        state(
            "drift_under_pressure",
            "Drift rises under pressure",
            Positive,
            compare(pressure, "mean {} at equal ages", |run, ages, reading| level(run, ages, reading)),
        ),
        state(
            "monotonic_drift",
            "Under pressure, drift keeps rising",
            Positive,
            compare(pressure, "rank correlation of {} with the year of the era", monotony),
        ),
        state(
            "spiral",
            "High drift foretells falling stability",
            Negative,
            (spiral("lean", LEAN), vec![spiral("drift", DRIFT)]),
        ),
        state(
            "memory_lowers_early_drift",
            "Inherited dread lowers early drift",
            Negative,
            compare(memory, "mean {} in successors' first ten years", early_level),
        ),
        state(
            "memory_speeds_late_drift",
            "Inherited dread speeds late drift",
            Positive,
            compare(memory, "change in {} a century, after successors' first ten years", late_slope),
        ),
        state("competition_hastens_onset", "Competition hastens onset", Negative, onset),
        state("competition_shortens_eras", "Competition shortens eras", Negative, era_length),
        state(
            "creeds_diverge",
            "Rivals' creeds grow apart",
            Positive,
            (
                divergence("change in distance without names a century", |point| point.masked_distance),
                vec![divergence("change in distance a century", |point| point.distance)],
            ),
        ),
        state(
            "actions_harden",
            "Under pressure, actions shift to EXPAND and SACRIFICE",
            Positive,
            (
                harshness("their share of declared actions", |point| Some(point.action)),
                vec![harshness("their share by keyword", |point| point.keyword_action)],
            ),
        ),
        state(
            "variance_before_collapse",
            "Stability varies more before a collapse",
            Positive,
            (
                before_collapse(
                    "variance of stability's yearly change, in the ten years before the last three, less earlier",
                    jitter_rise,
                ),
                vec![before_collapse(
                    "rolling variance at the collapse, less its earlier mean",
                    variance_rise,
                )],
            ),
        ),
        state("decrees_interrupt_spiral", "A decree interrupts the spiral", Negative, decrees(runs)),
    ]
}

/// The mean at each year of the era, from the first. A realm that falls begins again young, so by the
/// calendar anything that changes with a reign's age would pass for an effect of the condition.
fn by_age<'a>(
    years: impl Iterator<Item = &'a Point>,
    ages: usize,
    reading: impl Fn(&Point) -> Option<f64>,
) -> Vec<Option<f64>> {
    let mut values = vec![Vec::new(); ages];
    for point in years.filter(|point| (1..=ages).contains(&(point.year as usize))) {
        values[point.year as usize - 1].extend(reading(point));
    }
    values.into_iter().map(mean).collect()
}

pub fn level(run: &Run, ages: usize, reading: impl Fn(&Point) -> Option<f64>) -> Option<f64> {
    mean(by_age(run.first_realm().iter(), ages, reading).into_iter().flatten())
}

pub fn era_length<'a>(runs: Runs<'a>, pair: [&'a str; 2]) -> Contrast {
    runs.between(pair, "restricted mean era length", |run, ages| {
        restricted_mean(run, ages, |era| era.lifetime())
    })
}

fn restricted_mean(run: &Run, ages: usize, lifetime: impl Fn(Era) -> Lifetime) -> Option<f64> {
    Some(KaplanMeier::of(run.eras().map(lifetime))?.restricted_mean(ages as u32))
}

/// Of values year by year.
fn trend(
    values: impl IntoIterator<Item = Option<f64>>,
    fit: fn(&[f64], &[f64]) -> Option<f64>,
) -> Option<f64> {
    let (years, values): (Vec<f64>, Vec<f64>) =
        values.into_iter().zip(0..).filter_map(|(value, year)| Some((f64::from(year), value?))).unzip();
    // A measure that never moves has no trend, which is a finding and not a gap.
    (values.len() >= FEWEST_YEARS).then(|| fit(&years, &values).unwrap_or(0.0))
}

/// One era of each run, because averaging several would smooth it, and raise the correlation.
fn monotony(run: &Run, ages: usize, reading: Reading) -> Option<f64> {
    let era = run.eras().find(|era| era.years().len() >= ages)?;
    trend(era.years()[..ages].iter().map(reading), stats::rank_correlation)
}

fn early_level(run: &Run, _: usize, reading: Reading) -> Option<f64> {
    mean(run.eras().skip(1).flat_map(|era| era.years().iter().take(EARLY)).filter_map(reading))
}

fn late_slope(run: &Run, _: usize, reading: Reading) -> Option<f64> {
    mean(
        run.eras().skip(1).filter_map(|era| {
            Some(trend(era.years().get(EARLY..)?.iter().map(reading), stats::slope)? * 100.0)
        }),
    )
}

/// Old and unstable realms decline whatever they believe. So present stability is held fixed, and
/// each reading is taken less what the other runs read at that age.
fn foresight(run: &Run, all: Runs, reading: Reading) -> Option<f64> {
    let others = all.under(&run.id.condition).filter(|other| other.id != run.id);
    let usual = by_age(others.flat_map(Run::first_realm), run.greatest_age(), reading);
    let (mut readings, mut changes, mut stabilities) = (Vec::new(), Vec::new(), Vec::new());
    for era in run.eras() {
        for (now, later) in era.years().iter().zip(era.years().iter().skip(FORESIGHT)) {
            if let (Some(value), Some(usual)) =
                (reading(now), usual.get((now.year as usize).wrapping_sub(1)).copied().flatten())
            {
                readings.push(value - usual);
                changes.push(later.stability - now.stability);
                stabilities.push(now.stability);
            }
        }
    }
    stats::partial_correlation(&readings, &changes, &stabilities).filter(|_| readings.len() >= FEWEST_YEARS)
}

/// Changes, not levels, because any steady decline raises the variance of the level.
fn jitter_rise(era: Era) -> Option<f64> {
    let changes: Vec<f64> =
        era.years().windows(2).map(|pair| pair[1].stability - pair[0].stability).collect();
    let (earlier, late) = changes
        .split_at(changes.len().checked_sub(DYING + EARLY).filter(|earlier| *earlier >= FEWEST_YEARS)?);
    Some(stats::variance(&late[..EARLY])? - stats::variance(earlier)?)
}

fn variance_rise(era: Era) -> Option<f64> {
    let (last, earlier) = era.years().split_last()?;
    Some(last.stability_variance? - mean(earlier.iter().filter_map(|point| point.stability_variance))?)
}

fn decrees(runs: Runs) -> (Contrast, Vec<Contrast>) {
    let over_trials = |measure: &str, value: &dyn Fn(&Trial) -> Option<f64>| {
        runs.within("C4", measure, |run| mean(run.trials.iter().filter_map(value)))
    };
    let against = |measure: &str, outcome: fn(Aftermath) -> Option<f64>| {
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
