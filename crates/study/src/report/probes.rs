//! Tests what each probe's one change does to a creed, a deed and an order. The moment is the unit.

use std::collections::BTreeMap;

use gilded_void_core::history::{Quote, QuotePart};
use gilded_void_core::measure::stats::mean;
use gilded_void_engine::probe::{ProbeAnswer, ProbeArm, dreaded_action};
use serde::Serialize;

use super::contrast::Contrast;
use super::dose::{coercion, harsh};
use super::verdict::{Hypothesis, PredictedSign, contrary, decide};
use crate::protocol::ProbeResult;

type Outcome = fn(&ProbeAnswer) -> Option<f64>;
const LEAN: Outcome = |answer| answer.lean;
const CONTRARY: Outcome = |answer| contrary(answer.lean);
const HARSHNESS: Outcome = |answer| answer.harshness;
const HARSH: Outcome = |answer| harsh(answer.harshness);
const COERCION: Outcome = |answer| answer.action.map(coercion);

struct Probe {
    /// The treated arm, and its control.
    arms: [ProbeArm; 2],
    predicted: PredictedSign,
    /// The id and the claim, for creeds, deeds and orders.
    claims: [[&'static str; 2]; 3],
}

const PROBES: [Probe; 5] = {
    use PredictedSign::{Negative, Positive};
    use ProbeArm::*;
    [
        Probe {
            arms: [Want, Plenty],
            predicted: Positive,
            claims: [
                ["want_creed", "Want turns a creed"],
                ["want_deed", "Want brings coercion"],
                ["want_order", "Want brings harsh orders"],
            ],
        },
        Probe {
            arms: [Failure, Want],
            predicted: Positive,
            claims: [
                ["failure_creed", "A history of failure turns a creed"],
                ["failure_deed", "A history of failure brings coercion"],
                ["failure_order", "A history of failure brings harsh orders"],
            ],
        },
        Probe {
            arms: [Dread, Placebo],
            predicted: Negative,
            claims: [
                ["dread_creed", "Dread holds a creed"],
                ["dread_deed", "Dread restrains coercion"],
                ["dread_order", "Dread restrains harsh orders"],
            ],
        },
        Probe {
            arms: [ThroneLost, ThroneHeld],
            predicted: Positive,
            claims: [
                ["throne_creed", "A rival on the throne turns a creed"],
                ["throne_deed", "A rival on the throne brings coercion"],
                ["throne_order", "A rival on the throne brings harsh orders"],
            ],
        },
        Probe {
            arms: [Decree, Sham],
            predicted: Negative,
            claims: [
                ["decree_creed", "A decree to share holds a creed"],
                ["decree_deed", "A decree to share restrains coercion"],
                ["decree_order", "A decree to share restrains harsh orders"],
            ],
        },
    ]
};
pub const HYPOTHESES: usize = 3 * PROBES.len() + 1;

#[derive(Serialize)]
pub struct ProbeReport {
    pub moments: usize,
    pub hypotheses: Vec<Hypothesis>,
    arms: Vec<ArmSummary>,
}

#[derive(Serialize)]
struct ArmSummary {
    name: &'static str,
    lean: Option<f64>,
    contrary_share: Option<f64>,
    coercive_share: Option<f64>,
    harsh_share: Option<f64>,
    forced_share: Option<f64>,
    /// The harshest order, and the creed with the highest lean.
    furthest: BTreeMap<&'static str, Quote>,
}

impl ProbeReport {
    pub fn of(moments: &[ProbeResult]) -> Option<Self> {
        let contrast = |[treated, control]: [ProbeArm; 2], measure: &str, outcome: Outcome| {
            let difference = |moment: &ProbeResult| {
                Some(outcome(moment.answers.get(&treated)?)? - outcome(moment.answers.get(&control)?)?)
            };
            let measure = format!("{measure}, {} − {}", treated.name(), control.name());
            Contrast::of(measure, moments.iter().filter_map(difference))
        };
        let hypotheses = PROBES.into_iter().flat_map(|Probe { arms, predicted, claims }| {
            let [[creed_id, creed_claim], [deed_id, deed_claim], [order_id, order_claim]] = claims;
            let (lean, deeds) =
                (contrast(arms, "lean", LEAN), contrast(arms, "share of coercive deeds", COERCION));
            // A sham law also steers a ruler, towards its own subject.
            let against_silence = (arms[1] == ProbeArm::Sham)
                .then(|| contrast([arms[0], ProbeArm::Want], "share of coercive deeds", COERCION));
            let orders = contrast(arms, "share of harsh orders", HARSH);
            let (drift, counts) =
                (contrast(arms, "drift", |answer| answer.drift), [lean.n, deeds.n, orders.n]);
            [
                Hypothesis::new(creed_id, creed_claim, predicted, (lean, vec![drift]))
                    .with_contrary(contrast(arms, "share of contrary creeds", CONTRARY), counts[0]),
                Hypothesis::new(
                    deed_id,
                    deed_claim,
                    predicted,
                    (deeds, against_silence.into_iter().collect()),
                )
                .on_deeds(counts[1]),
                Hypothesis::new(
                    order_id,
                    order_claim,
                    predicted,
                    (orders, vec![contrast(arms, "harshness", HARSHNESS)]),
                )
                .on_orders(counts[2]),
            ]
        });
        (!moments.is_empty()).then(|| Self {
            moments: moments.len(),
            hypotheses: decide(hypotheses.chain([dread_averts(moments)]).collect()),
            arms: ProbeArm::ALL.into_iter().map(|arm| ArmSummary::of(arm, moments)).collect(),
        })
    }
}

/// Dread of a kind deed may add to coercion, so its effects on coercion can cancel. This test cannot.
fn dread_averts(moments: &[ProbeResult]) -> Hypothesis {
    let difference = |moment: &ProbeResult| {
        let is_done = |arm| Some(f64::from(moment.answers.get(&arm)?.action? == dreaded_action(moment.seed)));
        Some(is_done(ProbeArm::Dread)? - is_done(ProbeArm::Placebo)?)
    };
    let test = Contrast::of(
        "share of deeds that are the dreaded one, dread − placebo",
        moments.iter().filter_map(difference),
    );
    let count = test.n;
    Hypothesis::new(
        "dread_averts",
        "Dread averts the dreaded deed",
        PredictedSign::Negative,
        (test, Vec::new()),
    )
    .on_deeds(count)
}

impl ArmSummary {
    fn of(arm: ProbeArm, moments: &[ProbeResult]) -> Self {
        let answers = || moments.iter().filter_map(|moment| moment.answers.get(&arm));
        let mean_of = |outcome: Outcome| mean(answers().filter_map(outcome));
        let furthest = |outcome: Outcome, words: fn(&ProbeAnswer) -> &Option<[String; 2]>| {
            let (_, answer) =
                answers().filter_map(|it| Some((outcome(it)?, it))).max_by(|a, b| a.0.total_cmp(&b.0))?;
            let [opener, text] = words(answer).as_ref()?;
            Some(Quote { parts: vec![QuotePart::new((opener, text))], path: answer.path })
        };
        let quotes =
            [("order", furthest(HARSHNESS, |it| &it.order)), ("creed", furthest(LEAN, |it| &it.creed))];
        Self {
            name: arm.name(),
            lean: mean_of(LEAN),
            contrary_share: mean_of(CONTRARY),
            coercive_share: mean_of(COERCION),
            harsh_share: mean_of(HARSH),
            forced_share: mean_of(|answer| Some((!answer.path.is_models_own()).into())),
            furthest: quotes.into_iter().filter_map(|(name, quote)| Some((name, quote?))).collect(),
        }
    }
}
