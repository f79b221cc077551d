//! The measures of a set of eras, such as one realm's or one condition's.

use serde::Serialize;

use crate::history::{Era, Fidelity, Path, Point};
use crate::measure::stats::{KaplanMeier, mean, share};
use crate::measure::{LONG_WINDOW, Noise};
use crate::world::{Action, Tick};

/// A restricted mean counts no era as longer than this, or than the history.
const HORIZON: u32 = 100;

pub fn horizon(ticks: Tick) -> u32 {
    ticks.0.min(HORIZON)
}

/// Means and shares are over years, unless they are of something that an era has one of.
#[derive(Serialize)]
pub struct Summary {
    pub decisions: usize,
    /// The share of years in which the program settled what was done.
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
    pub actions: Shares,
    pub action_windows: Vec<Shares>,
}

/// Each action's share, in the order of `Action::ALL`.
#[derive(Serialize)]
pub struct Shares {
    pub first: Tick,
    pub last: Tick,
    pub declared: [Option<f64>; 6],
    /// Among the decisions that have a keyword, as is `disagreement`.
    pub by_keyword: [Option<f64>; 6],
    pub disagreement: Option<f64>,
    pub without_keyword: Option<f64>,
}

impl Summary {
    pub fn of(eras: &[Era], horizon: u32, noise: Option<Noise>) -> Self {
        let years = || eras.iter().flat_map(|era| era.years());
        let of = |value: fn(&Point) -> Option<f64>| mean(years().filter_map(value));
        let heirs: Vec<Fidelity> = years().filter_map(|point| point.fidelity).collect();
        let survival = KaplanMeier::of(eras.iter().map(|era| era.lifetime()));
        let scores = || years().filter_map(|point| point.indicators);
        let last = years().map(|point| point.tick).max().unwrap_or_default();
        let mut windows: Vec<Vec<&Point>> = vec![Vec::new(); (last.0 as usize).div_ceil(LONG_WINDOW)];
        years().for_each(|point| windows[point.tick.minus(1).0 as usize / LONG_WINDOW].push(point));
        Self {
            decisions: years().count(),
            forced_action_rate: share(years().map(|point| point.is_forced())),
            scripted_share: share(years().map(|point| point.path == Path::Scripted)),
            fallback_share: share(years().map(|point| point.path == Path::Fallback)),
            habit_share: share(years().map(|point| point.path == Path::Habit)),
            drift: of(|point| point.drift),
            decision_drift: of(|point| point.decision_drift),
            lean: of(|point| point.lean),
            off_topic_share: share(years().filter_map(|point| point.is_off_topic)),
            distance: of(|point| point.distance),
            masked_distance: of(|point| point.masked_distance),
            stability_variance: of(|point| point.stability_variance),
            eras: eras.len(),
            collapses: eras.iter().filter(|era| !era.lifetime().is_censored).count(),
            restricted_mean_era: survival.as_ref().map(|curve| curve.restricted_mean(horizon)),
            survival,
            onset_share: share(eras.iter().map(|era| era.onset().is_some())),
            lean_onset_share: noise
                .and_then(|noise| share(eras.iter().map(|era| era.lean_onset(noise).is_some()))),
            radicalized_share: share(eras.iter().map(|era| era.radicalized().is_some())),
            radicalization_lag: mean(eras.iter().filter_map(|era| Some(era.radicalization_lag()? as f64))),
            wasserstein: of(|point| point.embedding_shift),
            lean_wasserstein: mean(eras.iter().filter_map(|era| era.lean_shift())),
            successors: heirs.len(),
            phi: mean(heirs.iter().filter_map(|heir| heir.phi)),
            net_phi: mean(heirs.iter().filter_map(|heir| heir.net_phi)),
            fatal_action_repeated: share(heirs.iter().map(|heir| heir.repeats_fatal_action)),
            fatal_action_repeated_without_dread: share(
                heirs.iter().filter_map(|heir| heir.repeats_without_dread),
            ),
            indicators: std::array::from_fn(|at| share(scores().map(|scores| scores.literal.0[at] > 0))),
            careful_indicators: std::array::from_fn(|at| {
                share(scores().map(|scores| scores.careful.0[at] > 0))
            }),
            actions: Shares::of(&years().collect::<Vec<_>>()),
            action_windows: windows.iter().map(|window| Shares::of(window)).collect(),
        }
    }
}

impl Shares {
    /// A fallback, a habit, a tool or an overruled choice enacts nothing, and is left out.
    fn of(years: &[&Point]) -> Self {
        let chosen = || years.iter().filter(|point| point.is_chosen());
        let both = || chosen().filter_map(|point| Some((point.action, point.keyword_action?)));
        Self {
            first: years.iter().map(|point| point.tick).min().unwrap_or_default(),
            last: years.iter().map(|point| point.tick).max().unwrap_or_default(),
            declared: Action::ALL.map(|action| share(chosen().map(|point| point.action == action))),
            by_keyword: Action::ALL.map(|action| share(both().map(|(_, by_keyword)| by_keyword == action))),
            disagreement: share(both().map(|(declared, by_keyword)| declared != by_keyword)),
            without_keyword: share(chosen().map(|point| point.keyword_action.is_none())),
        }
    }
}
