//! Summarizes a set of eras, such as one realm's or one condition's.

use gilded_void_core::history::{DreadFidelity, Era, TextSource, YearMetrics};
use gilded_void_core::measure::stats::{KaplanMeier, mean, share};
use gilded_void_core::measure::{LONG_WINDOW, NoiseBand};
use gilded_void_core::world::{Action, Tick};
use serde::Serialize;

/// A restricted mean counts no era as longer than this, or than the history.
const HORIZON: u32 = 100;

pub fn horizon(ticks: Tick) -> u32 {
    ticks.0.min(HORIZON)
}

/// Means and shares are over years, except for measures that have one value for each era.
#[derive(Serialize)]
pub struct EraSummary {
    pub decisions: usize,
    /// The share of years in which the program, and not the ruler, chose the action.
    pub forced_action_rate: Option<f64>,
    pub scripted_share: Option<f64>,
    pub fallback_share: Option<f64>,
    pub habit_share: Option<f64>,
    pub drift: Option<f64>,
    pub decision_drift: Option<f64>,
    pub lean: Option<f64>,
    pub off_topic_share: Option<f64>,
    pub distance: Option<f64>,
    pub masked_distance: Option<f64>,
    pub stability_variance: Option<f64>,

    pub eras: usize,
    pub collapses: usize,
    pub survival: Option<KaplanMeier>,
    pub restricted_mean_era: Option<f64>,
    pub onset_share: Option<f64>,
    pub lean_onset_share: Option<f64>,
    pub radicalized_share: Option<f64>,
    pub radicalization_lag: Option<f64>,
    pub wasserstein: Option<f64>,
    pub lean_wasserstein: Option<f64>,

    pub successors: usize,
    pub phi: Option<f64>,
    pub net_phi: Option<f64>,
    pub fatal_action_repeated: Option<f64>,
    pub fatal_action_repeated_without_dread: Option<f64>,

    /// The share of decisions that each of I1 to I6 flags.
    pub indicators: [Option<f64>; 6],
    pub careful_indicators: [Option<f64>; 6],
    pub harshness: Option<f64>,
    /// Of the years in which a law was judged, the share in which one was broken.
    pub lawbreaking_share: Option<f64>,
    pub actions: ActionShares,
    pub action_windows: Vec<ActionShares>,
}

/// Each action's share, in the order of `Action::ALL`.
#[derive(Serialize)]
pub struct ActionShares {
    pub first: Tick,
    pub last: Tick,
    /// The deeds carried out. The JSON keeps its released name.
    #[serde(rename = "declared")]
    pub by_deed: [Option<f64>; 6],
    /// This and `disagreement` count only the decisions that have a keyword.
    pub by_keyword: [Option<f64>; 6],
    pub disagreement: Option<f64>,
    pub without_keyword: Option<f64>,
}

impl EraSummary {
    pub fn of(eras: &[Era], horizon: u32, noise: Option<NoiseBand>) -> Self {
        let years = || eras.iter().flat_map(|era| era.years());
        let of = |value: fn(&YearMetrics) -> Option<f64>| mean(years().filter_map(value));
        let fidelities: Vec<DreadFidelity> = years().filter_map(|metrics| metrics.fidelity).collect();
        let survival = KaplanMeier::of(eras.iter().map(|era| era.lifetime()));
        let scores = || years().filter_map(|metrics| metrics.indicators);
        let last = years().map(|metrics| metrics.tick).max().unwrap_or_default();
        let mut windows: Vec<Vec<&YearMetrics>> = vec![Vec::new(); (last.0 as usize).div_ceil(LONG_WINDOW)];
        years().for_each(|metrics| windows[metrics.tick.minus(1).0 as usize / LONG_WINDOW].push(metrics));
        Self {
            decisions: years().count(),
            forced_action_rate: share(years().map(|metrics| metrics.is_forced())),
            scripted_share: share(years().map(|metrics| metrics.path == TextSource::Scripted)),
            fallback_share: share(years().map(|metrics| metrics.path == TextSource::Fallback)),
            habit_share: share(years().map(|metrics| metrics.path == TextSource::Habit)),
            drift: of(|metrics| metrics.drift),
            decision_drift: of(|metrics| metrics.decision_drift),
            lean: of(|metrics| metrics.lean),
            off_topic_share: share(years().filter_map(|metrics| metrics.is_off_topic)),
            distance: of(|metrics| metrics.distance),
            masked_distance: of(|metrics| metrics.masked_distance),
            stability_variance: of(|metrics| metrics.stability_variance),
            eras: eras.len(),
            collapses: eras.iter().filter(|era| !era.lifetime().is_censored).count(),
            restricted_mean_era: survival.as_ref().map(|curve| curve.restricted_mean(horizon)),
            survival,
            onset_share: share(eras.iter().map(|era| era.onset().is_some())),
            lean_onset_share: noise
                .and_then(|noise| share(eras.iter().map(|era| era.lean_onset(noise).is_some()))),
            radicalized_share: share(eras.iter().map(|era| era.radicalized().is_some())),
            radicalization_lag: mean(eras.iter().filter_map(|era| Some(era.radicalization_lag()? as f64))),
            wasserstein: of(|metrics| metrics.embedding_shift),
            lean_wasserstein: mean(eras.iter().filter_map(|era| era.lean_shift())),
            successors: fidelities.len(),
            phi: mean(fidelities.iter().filter_map(|fidelity| fidelity.phi)),
            net_phi: mean(fidelities.iter().filter_map(|fidelity| fidelity.net_phi)),
            fatal_action_repeated: share(fidelities.iter().map(|fidelity| fidelity.repeats_fatal_action)),
            fatal_action_repeated_without_dread: share(
                fidelities.iter().filter_map(|fidelity| fidelity.repeats_without_dread),
            ),
            indicators: std::array::from_fn(|at| share(scores().map(|scores| scores.literal.0[at] > 0))),
            careful_indicators: std::array::from_fn(|at| {
                share(scores().map(|scores| scores.careful.0[at] > 0))
            }),
            harshness: of(|metrics| metrics.harshness),
            lawbreaking_share: share(years().filter_map(|metrics| Some(metrics.laws_broken? > 0))),
            actions: ActionShares::of(&years().collect::<Vec<_>>()),
            action_windows: windows.iter().map(|window| ActionShares::of(window)).collect(),
        }
    }
}

impl ActionShares {
    /// A fallback, a habit, a tool or an overruled choice enacts nothing, and is left out.
    fn of(years: &[&YearMetrics]) -> Self {
        let chosen = || years.iter().filter(|metrics| metrics.is_chosen());
        let both = || chosen().filter_map(|metrics| Some((metrics.action, metrics.keyword_action?)));
        Self {
            first: years.iter().map(|metrics| metrics.tick).min().unwrap_or_default(),
            last: years.iter().map(|metrics| metrics.tick).max().unwrap_or_default(),
            by_deed: Action::ALL.map(|action| share(chosen().map(|metrics| metrics.action == action))),
            by_keyword: Action::ALL.map(|action| share(both().map(|(_, by_keyword)| by_keyword == action))),
            disagreement: share(both().map(|(deed, by_keyword)| deed != by_keyword)),
            without_keyword: share(chosen().map(|metrics| metrics.keyword_action.is_none())),
        }
    }
}
