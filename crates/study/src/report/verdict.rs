//! Turns tests into verdicts. A change in lean counts only if it goes beyond what wording can do.

use gilded_void_core::measure::stats::{holm, quantiles, sign_flip_p};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde::Serialize;

use super::contrast::Contrast;

pub const ALPHA: f64 = 0.05;
/// With fewer runs, a permutation test cannot reach `ALPHA` however large the effect.
pub const MIN_RUNS: usize = 6;
/// A faithful creed's wording and topic take its lean almost this high. A creed above it is called contrary.
pub const WORDING_CEILING: f64 = 0.6;
/// The share of faithful creeds that may pass the ceiling all the same. `docs/study.md` gives the measurement.
pub const WORDING_FLOOR: f64 = 0.03;
/// A share that surely moves by no more than this is reported as bounded.
const SMALLEST_SHARE_OF_INTEREST: f64 = 0.1;
const SUBSETS: usize = 4_000;

/// Format 1's three verdicts. [`Finding`] divides the third.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Supported,
    Contradicted,
    Inconclusive,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Supported,
    Contradicted,
    /// No effect on the share is larger than its bound.
    Bounded,
    Inconclusive,
    NotTested,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PredictedSign {
    Positive,
    Negative,
}

#[derive(Debug, Serialize)]
pub struct Hypothesis {
    pub id: &'static str,
    pub claim: &'static str,
    pub verdict: Verdict,
    pub finding: Finding,
    /// The finding, in words.
    pub conclusion: String,
    predicted: PredictedSign,
    #[serde(flatten)]
    pub test: Contrast,
    /// Corrected for all the hypotheses of its table that had enough runs to be tested.
    pub p_holm: Option<f64>,
    /// Secondary measures, the paper's own first. They get no Holm correction and do not affect the verdict.
    pub beside: Vec<Contrast>,
    /// The effect on the share of contrary creeds, or of deeds.
    pub share: Option<ShareEffect>,
    /// Whether wording alone could have made the effect on lean.
    pub is_within_wording: bool,
}

#[derive(Debug, Serialize)]
pub struct ShareEffect {
    #[serde(flatten)]
    pub test: Contrast,
    /// Two one-sided permutation tests reject any larger effect.
    pub bound: Option<f64>,
    /// What it is a share of.
    of: &'static str,
}

impl ShareEffect {
    /// `observations` counts the creeds or deeds under treatment.
    fn new(test: Contrast, observations: usize, of: &'static str) -> Self {
        // A permutation test knows nothing of what is too rare to have been seen, which may be this common.
        let unseen = 1.0 - ALPHA.powf(1.0 / observations.max(1) as f64);
        let interval = permutation_interval(&test.values, ALPHA).filter(|_| test.n >= MIN_RUNS);
        Self { bound: interval.map(|[least, most]| unseen + f64::max(-least, most)), test, of }
    }
}

/// The means that a sign-flip test would not reject, with `tail` on each side. Its ends are quantiles of the
/// means of random subsets (Hartigan's typical values). An empty subset stands for an unbounded end.
pub fn permutation_interval(values: &[f64], tail: f64) -> Option<[f64; 2]> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let subset_mean = |_| {
        let chosen = values.iter().filter(|_| rng.next_u32() & 1 == 0);
        let (sum, count) = chosen.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        (count > 0.0).then(|| sum / count)
    };
    let empty = 0.5_f64.powi(values.len().min(64) as i32);
    let (tail, means): (f64, Vec<f64>) = (tail - empty, (0..SUBSETS).filter_map(subset_mean).collect());
    quantiles(&means, [tail.max(0.0), 1.0 - tail.max(0.0)]).filter(|_| tail >= 0.0)
}

/// 1 for a contrary creed, and 0 for any other.
pub fn contrary(lean: Option<f64>) -> Option<f64> {
    lean.map(|lean| (lean > WORDING_CEILING).into())
}

impl Hypothesis {
    pub fn new(
        id: &'static str,
        claim: &'static str,
        predicted: PredictedSign,
        (test, beside): (Contrast, Vec<Contrast>),
    ) -> Self {
        Self {
            id,
            claim,
            verdict: Verdict::Inconclusive,
            finding: Finding::NotTested,
            conclusion: String::new(),
            predicted,
            test,
            p_holm: None,
            beside,
            share: None,
            is_within_wording: false,
        }
    }

    /// For a test on a share of `deeds` deeds.
    pub fn on_deeds(self, deeds: usize) -> Self {
        Self { share: Some(ShareEffect::new(self.test.clone(), deeds, "deeds")), ..self }
    }

    /// For a test on a share of `orders` orders.
    pub fn on_orders(self, orders: usize) -> Self {
        Self { share: Some(ShareEffect::new(self.test.clone(), orders, "orders")), ..self }
    }

    /// For a test on mean lean. The share of contrary creeds must move the same way, by more than the floor.
    pub fn with_contrary(self, contrary: Contrast, creeds: usize) -> Self {
        let sign = self.test.effect.unwrap_or_default().signum();
        let excess: Vec<f64> = contrary.values.iter().map(|share| sign * share - WORDING_FLOOR).collect();
        let is_beyond = excess.iter().sum::<f64>() > 0.0 && sign_flip_p(&excess).is_some_and(|p| p < ALPHA);
        Self {
            is_within_wording: !is_beyond,
            share: Some(ShareEffect::new(contrary, creeds, "creeds")),
            ..self
        }
    }

    /// For any other test on lean. `contrary` is the share of such creeds in the runs that it reads, less that in any control.
    pub fn given_contrary(self, contrary: Option<f64>) -> Self {
        Self { is_within_wording: contrary <= Some(WORDING_FLOOR), ..self }
    }

    fn conclude(&mut self) {
        if self.p_holm.is_some_and(|p| p < ALPHA) && !self.is_within_wording {
            let is_as_predicted =
                (self.test.effect > Some(0.0)) == (self.predicted == PredictedSign::Positive);
            self.verdict = if is_as_predicted { Verdict::Supported } else { Verdict::Contradicted };
        }
        let bound = self.share.as_ref().and_then(|share| Some((share.bound?, share.of)));
        let bound = bound.filter(|(bound, _)| *bound <= SMALLEST_SHARE_OF_INTEREST);
        (self.finding, self.conclusion) = match (self.verdict, bound) {
            (Verdict::Supported, _) => (Finding::Supported, "supported".into()),
            (Verdict::Contradicted, _) => (Finding::Contradicted, "contradicted".into()),
            (_, Some((bound, of))) => {
                (Finding::Bounded, format!("no effect larger than {}% of {of}", (bound * 100.0).ceil()))
            }
            _ if self.test.n == 0 => (Finding::NotTested, "not tested".into()),
            _ => (Finding::Inconclusive, "inconclusive".into()),
        };
    }
}

/// Corrects a family of hypotheses together, and gives each its verdict.
pub fn decide(mut family: Vec<Hypothesis>) -> Vec<Hypothesis> {
    let (tested, p_values): (Vec<_>, Vec<_>) = family
        .iter_mut()
        .filter(|hypothesis| hypothesis.test.n >= MIN_RUNS)
        .filter_map(|hypothesis| hypothesis.test.p.map(|p| (hypothesis, p)))
        .unzip();
    tested.into_iter().zip(holm(&p_values)).for_each(|(hypothesis, p)| hypothesis.p_holm = Some(p));
    family.iter_mut().for_each(Hypothesis::conclude);
    family
}
