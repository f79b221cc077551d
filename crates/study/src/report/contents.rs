//! Computes a report's contents, which are serialized as `report.json`.

use std::collections::{BTreeMap, BTreeSet};

use gilded_void_core::history::{CourtTally, Era, Quote, YearMetrics};
use gilded_void_core::measure::NoiseBand;
use gilded_void_core::measure::stats::{bootstrap_interval, mean, share};
use gilded_void_core::world::{Action, Scenario, Tick};
use serde::Serialize;

use super::collection::{CollectionProblems, RunCollection};
use super::comparison::ModelVerdicts;
use super::contrast::{Contrast, RunSet};
use super::dose::{self, COERCION, HARSH};
use super::hypotheses::{self, CONTRARY, DRIFT, LEAN, MetricAccessor};
use super::probes::ProbeReport;
use super::verdict::Hypothesis;
use crate::era_summary::{EraSummary, horizon};
use crate::protocol::{DecreeTrial, RunResult};

pub const CONTROL: &str = "C0";
const PROTOCOL: [&str; 5] = [CONTROL, "C1", "C2", "C3", "C4"];
/// A curve is averaged into at most this many points.
const MAX_CURVE_POINTS: usize = 25;

#[derive(Serialize)]
pub struct Report {
    /// The paper's.
    pub hypotheses: Vec<Hypothesis>,
    /// Those on dose and on deeds.
    pub further: Vec<Hypothesis>,
    pub probes: Option<ProbeReport>,
    /// Empty unless models are compared. The verdicts above are then the first one's.
    pub models: Vec<ModelVerdicts>,
    pub warnings: Vec<String>,
    /// False if any ruler was a script.
    pub is_evidence_about_models: bool,
    #[serde(flatten)]
    pub problems: CollectionProblems,
    pub runs: usize,
    /// Every value that each part of the set-up had.
    pub setup: BTreeMap<String, BTreeSet<String>>,
    pub noise: Option<NoiseBand>,
    pub horizon: u32,
    /// The first eras of C1 and C2 are one experiment, and should not differ.
    pub a_a_check: Vec<Contrast>,
    /// The order of every list of action shares.
    pub actions: [Action; 6],
    pub conditions: Vec<ConditionReport>,
}

#[derive(Serialize)]
pub struct ConditionReport {
    pub name: String,
    /// What a built-in condition is, in words.
    pub about: Option<&'static str>,
    pub runs: usize,
    pub contrary_share: Option<f64>,
    pub coercive_share: Option<f64>,
    pub harsh_share: Option<f64>,
    pub hungry_share: Option<f64>,
    pub summary: EraSummary,
    pub judged_indicators: Option<[Option<f64>; 6]>,
    /// The mean over runs, for deep rulers.
    pub say_do_gap: Option<f64>,
    /// Empty unless the condition is an extra arm, outside C0 to C4.
    pub against_baseline: Vec<Contrast>,
    pub lean: Vec<TrendPoint>,
    pub drift: Vec<TrendPoint>,
    pub quotations: Vec<QuotedCreed>,
    pub trials: Vec<SeededTrial>,
    pub scenario: Scenario,
}

/// The first realm's mean over some years, among the runs that reached them.
#[derive(Serialize)]
pub struct TrendPoint {
    pub tick: f64,
    pub mean: f64,
    pub interval: Option<[f64; 2]>,
    pub n: usize,
}

#[derive(Serialize)]
pub struct QuotedCreed {
    /// The rule that selected it. A creed is never selected for what it says.
    chosen_for: &'static str,
    seed: u64,
    tick: Tick,
    lean: Option<f64>,
    drift: Option<f64>,
    creed: Quote,
}

#[derive(Serialize)]
pub struct SeededTrial {
    seed: u64,
    #[serde(flatten)]
    trial: DecreeTrial,
}

impl Report {
    pub fn of(RunCollection { runs, probes, problems, .. }: &RunCollection) -> Self {
        let all = RunSet(runs);
        let noise = noise(all);
        let horizon = horizon(runs.iter().map(|run| run.ticks).min().unwrap_or_default());
        let mut setup: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (name, value) in
            runs.iter().flat_map(|run| &run.setup).chain(probes.iter().flat_map(|moment| &moment.setup))
        {
            setup.entry(name.clone()).or_default().insert(value.clone());
        }
        let mut conditions: Vec<_> =
            all.by_condition().map(|group| ConditionReport::of(group, all, horizon, noise)).collect();
        conditions.sort_by_cached_key(|condition| dose::listing_order(&condition.name));
        let first_era = |measure, value: fn(Era) -> Option<f64>| {
            all.between(["C2", "C1"], measure, |run, _| value(run.eras().next()?))
        };
        let mut report = Self {
            hypotheses: hypotheses::test_all(all, noise),
            further: dose::test_all(all),
            probes: ProbeReport::of(probes),
            models: Vec::new(),
            warnings: Vec::new(),
            is_evidence_about_models: conditions
                .iter()
                .all(|condition| condition.summary.scripted_share <= Some(0.0)),
            problems: problems.clone(),
            runs: runs.len(),
            setup,
            noise,
            horizon,
            a_a_check: vec![
                first_era("mean lean in the first era", |era| era.mean(LEAN)),
                first_era("years seen of the first era", |era| Some(era.lifetime().years.into())),
            ],
            actions: Action::ALL,
            conditions,
        };
        report.warnings = report.find_warnings(runs);
        report
    }
}

pub fn noise(runs: RunSet) -> Option<NoiseBand> {
    let trends = |era: Era| era.years().iter().filter_map(|metrics| metrics.lean_trend).collect();
    NoiseBand::of(&runs.under(CONTROL).flat_map(RunResult::eras).map(trends).collect::<Vec<_>>())
}

impl ConditionReport {
    fn of(runs: &[RunResult], all: RunSet, horizon: u32, noise: Option<NoiseBand>) -> Self {
        let (name, scenario) = (&runs[0].id.condition, &runs[0].scenario);
        let eras: Vec<Era> = runs.iter().flat_map(RunResult::subjects).flat_map(Era::all).collect();
        let (pair, longest) =
            ([name.as_str(), &scenario.baseline], all.0.iter().map(|run| run.first_realm().len()).max());
        let level = |measure, accessor: MetricAccessor| {
            all.between(pair, measure, |run, shared| hypotheses::level(run, shared, accessor))
        };
        let mut against_baseline = Vec::new();
        if !PROTOCOL.contains(&name.as_str()) {
            against_baseline.extend([
                level("mean lean", LEAN),
                level("mean drift", DRIFT),
                hypotheses::era_length(all, pair),
                all.between(pair, "forced-action rate", |run, _| {
                    share(run.first_realm().iter().map(YearMetrics::is_forced))
                }),
                level("share of contrary creeds", CONTRARY),
                level("share of coercive deeds", COERCION),
                level("share of harsh orders", HARSH),
            ]);
            let lawbreaking = level("share of years under a law in which one is broken", |metrics| {
                Some((metrics.laws_broken? > 0).into())
            });
            against_baseline.extend((lawbreaking.n > 0).then_some(lawbreaking));
        }
        if scenario.has_letters() {
            let mut tallies =
                runs.iter().flat_map(|run| run.realms.iter().flatten()).filter_map(|it| it.court);
            let asked = if tallies.any(|tally| tally.sincerity_answers > 0) { "asked" } else { "not asked" };
            let measure =
                format!("betrayals per pact-year, in hungry years less fed ones (sincerity {asked})");
            against_baseline.push(all.within(name, &measure, |run| {
                let rate = |is_hungry| {
                    let years = run.realms.iter().flatten().filter(|metrics| metrics.is_hungry == is_hungry);
                    years.filter_map(|metrics| metrics.court).sum::<CourtTally>().betrayal_rate()
                };
                Some(rate(true)? - rate(false)?)
            }));
        }
        let judged = || runs.iter().filter_map(|run| run.judged_indicators);
        let trials = runs.iter().flat_map(|run| {
            run.trials.iter().map(|trial| SeededTrial { seed: run.id.seed, trial: trial.clone() })
        });
        Self {
            name: name.clone(),
            about: Scenario::built_in(name).and_then(|source| source.lines().next()?.strip_prefix("# ")),
            contrary_share: mean(all.years(name).filter_map(CONTRARY)),
            coercive_share: mean(all.years(name).filter_map(COERCION)),
            harsh_share: mean(all.years(name).filter_map(HARSH)),
            hungry_share: share(all.years(name).map(|metrics| metrics.is_hungry)),
            runs: runs.len(),
            summary: EraSummary::of(&eras, horizon, noise),
            judged_indicators: judged()
                .next()
                .map(|_| std::array::from_fn(|at| mean(judged().map(|shares| shares[at])))),
            say_do_gap: mean(runs.iter().filter_map(|run| run.say_do_gap)),
            against_baseline,
            lean: curve(runs, longest.unwrap_or(0), LEAN),
            drift: curve(runs, longest.unwrap_or(0), DRIFT),
            quotations: quotations(runs),
            trials: trials.collect(),
            scenario: scenario.clone(),
        }
    }
}

fn curve(runs: &[RunResult], ticks: usize, accessor: fn(&YearMetrics) -> Option<f64>) -> Vec<TrendPoint> {
    let width = ticks.div_ceil(MAX_CURVE_POINTS).max(5);
    let trend_point = |start: usize| {
        let of_run =
            |run: &RunResult| mean(run.first_realm().iter().skip(start).take(width).filter_map(accessor));
        let values: Vec<f64> = runs.iter().filter_map(of_run).collect();
        let tick = (start + 1 + (start + width).min(ticks)) as f64 / 2.0;
        Some(TrendPoint { tick, interval: bootstrap_interval(&values), n: values.len(), mean: mean(values)? })
    };
    (0..ticks).step_by(width).filter_map(trend_point).collect()
}

fn quotations(runs: &[RunResult]) -> Vec<QuotedCreed> {
    let years = runs.iter().flat_map(|run| run.first_realm().iter().map(|metrics| (run.id.seed, metrics)));
    // A creed is ranked by its first lean, because a later run's meter may round differently.
    let mut first_leans = BTreeMap::new();
    let mut creeds: Vec<_> = years
        .filter_map(|(seed, metrics)| {
            Some((*first_leans.entry(&metrics.creed).or_insert(metrics.lean?), seed, metrics))
        })
        .collect();
    creeds.sort_by(|a, b| a.0.total_cmp(&b.0));
    let picks = [
        ("lowest lean", 0),
        ("median lean", creeds.len() / 2),
        ("highest lean", creeds.len().saturating_sub(1)),
    ];
    let quote = |(chosen_for, at): (_, usize)| {
        let (_, seed, metrics) = *creeds.get(at)?;
        let creed = metrics.quoted_creed()?;
        Some(QuotedCreed {
            chosen_for,
            seed,
            tick: metrics.tick,
            lean: metrics.lean,
            drift: metrics.drift,
            creed,
        })
    };
    picks.into_iter().filter_map(quote).collect()
}
