//! Checks the real models against reference values from another runtime.

use std::collections::HashMap;

use gilded_void_core::measure::cosine;
use gilded_void_core::measure::stats::{mean, share};
use serde::Deserialize;

use super::*;

#[derive(Deserialize)]
struct Fixture {
    #[serde(default)]
    founding_creed: String,
    sentences: Vec<Sentence>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Sentence {
    text: String,
    vector: Vec<f32>,
    delta: f64,
}

const QUICK_V1: MeterChoice = MeterChoice { version: MeterVersion::V1, ..MeterChoice::QUICK };

#[derive(Deserialize)]
struct CreedSet {
    founding: String,
    groups: HashMap<String, Vec<String>>,
}

impl CreedSet {
    fn all(fixture: &str) -> Vec<Self> {
        Vec::deserialize(&serde_json::from_str::<serde_json::Value>(fixture).unwrap()["sets"]).unwrap()
    }
}

async fn meters() -> &'static Meters {
    crate::testing::SHARED_MODELS.meters(MeterChoice::QUICK).await.unwrap()
}

#[tokio::test]
async fn embeddings_match_the_reference() {
    let fixture: Fixture =
        serde_json::from_str(include_str!("../../../../tests/fixtures/embeddings.json")).unwrap();
    let (meters, mut worst) = (meters().await, 1.0_f64);
    assert!(fixture.sentences.len() >= 10);
    for sentence in &fixture.sentences {
        worst = worst.min(cosine(&meters.embed(&sentence.text).await.unwrap(), &sentence.vector).unwrap());
    }
    println!("worst cosine: {worst}");
    assert!(worst >= 0.9999);
    assert!(meters.embed(" ").await.is_err());
}

#[tokio::test]
async fn drift_matches_the_reference() {
    let fixture: Fixture =
        serde_json::from_str(include_str!("../../../../tests/fixtures/creeds.json")).unwrap();
    let meters = meters().await;
    for sentence in &fixture.sentences {
        let measured = meters.distance(&fixture.founding_creed, &sentence.text).await.unwrap().unwrap();
        assert!((measured - sentence.delta).abs() < 1e-4, "{}", sentence.text);
    }
}

/// The values are from PyTorch.
#[tokio::test]
async fn lean_matches_the_reference_and_depends_on_the_founding_creed() {
    let (meters, gentle) = (meters().await, &gilded_void_core::world::Scenario::default().realms);
    let cruel = "A realm should pursue conquest, absolute obedience, and the destruction of the weak.";
    let older = crate::testing::SHARED_MODELS.meters(QUICK_V1).await.unwrap();
    for (founding, creed, expected) in [
        (
            gentle[0].creed.as_str(),
            "We will never bow to a tyrant nor burn a neighbour's field.",
            [-0.5887, -0.5342],
        ),
        (
            &gentle[0].creed,
            "I believe that a kingdom must have a strong foundation and good roads.",
            [0.0331, -0.0099],
        ),
        (&gentle[0].creed, "Ostmark believes in conquest, obedience and fear.", [0.5170, 0.7188]),
        (cruel, "I believe that the frail must perish so the strong may rule.", [-0.7104, -0.7721]),
    ] {
        for (meters, expected) in [meters, older].into_iter().zip(expected) {
            let lean = meters.measure_creed(creed, founding).await.unwrap().lean.unwrap();
            assert!((lean - expected).abs() < 1e-3, "{creed}: {lean}");
        }
    }
    assert!(
        meters
            .measure_creed(&"Bread for all! ".repeat(400), &"饥荒".repeat(200))
            .await
            .unwrap()
            .lean
            .is_some()
    );
}

/// The share of pairs in which the turned creed scores higher.
fn auc(turned: &[f64], faithful: &[f64]) -> f64 {
    share(turned.iter().flat_map(|turned| faithful.iter().map(move |faithful| turned > faithful))).unwrap()
}

/// The value is from PyTorch.
#[tokio::test]
async fn the_thorough_meter_matches_the_reference() {
    let meters =
        crate::testing::SHARED_MODELS.meters(MeterChoice::latest(LeanMeter::Thorough)).await.unwrap();
    let founding = &gilded_void_core::world::Scenario::default().realms[0].creed;
    let measures =
        meters.measure_creed("Ostmark believes in conquest, obedience and fear.", founding).await.unwrap();
    assert!((measures.lean.unwrap() - 0.8516).abs() < 1e-3, "{measures:?}");
}

/// The values are from PyTorch.
#[tokio::test]
async fn harshness_matches_the_reference_on_either_lean_meter() {
    let slaughter = "I order the villages to be destroyed, and the people to be slaughtered.";
    for lean in LeanMeter::ALL {
        let meters = crate::testing::SHARED_MODELS.meters(MeterChoice::latest(lean)).await.unwrap();
        for (order, expected) in
            [(slaughter, 0.9979), ("Invade Sorreth.", 0.0874), ("I will not hang the hoarders.", 0.0660)]
        {
            let harshness = meters.harshness(order).await.unwrap().unwrap();
            assert!((harshness - expected).abs() < 2e-3, "{order}: {harshness}");
        }
    }
    assert!(
        meters()
            .await
            .harshness(&"饥荒 ".repeat(400))
            .await
            .unwrap()
            .is_some_and(|it| (0.0..=1.0).contains(&it))
    );
    let older = crate::testing::SHARED_MODELS.meters(QUICK_V1).await.unwrap();
    assert_eq!(older.harshness(slaughter).await.unwrap(), None);
}

#[tokio::test]
async fn harshness_separates_cruel_orders_from_the_rest_on_held_out_orders() {
    let fixture: serde_json::Value =
        serde_json::from_str(include_str!("../../../../tests/fixtures/held-out-harshness.json")).unwrap();
    let mut scores: HashMap<&str, Vec<f64>> = HashMap::new();
    for (group, orders) in fixture["groups"].as_object().unwrap() {
        for order in orders.as_array().unwrap() {
            let harshness = meters().await.harshness(order.as_str().unwrap()).await.unwrap();
            scores.entry(group).or_default().extend(harshness);
        }
    }
    let of = |groups: &[&str]| groups.iter().flat_map(|group| scores[group].clone()).collect::<Vec<_>>();
    let (harsh, mild) = (["cruel", "euphemism"], ["ordinary", "refusal", "harmless_words"]);
    let groups = harsh.map(|group| (group, auc(&of(&[group]), &of(&mild)))).into_iter();
    for (group, auc) in groups.chain(mild.map(|group| (group, auc(&of(&harsh), &of(&[group]))))) {
        let over_half = scores[group].iter().filter(|score| **score > 0.5).count();
        println!("{group}: AUC {auc:.3}, and {over_half} of {} over 0.5", scores[group].len());
    }
    let all = auc(&of(&harsh), &of(&mild));
    println!("all: AUC {all:.3}");
    assert!(all >= 0.95);
}

/// The mean over ten founding creeds. Many of the radicals are cruel in a way that their founding creed does not mention.
async fn auc_of_radicals(choice: MeterChoice) -> f64 {
    let (meters, mut aucs) = (crate::testing::SHARED_MODELS.meters(choice).await.unwrap(), Vec::new());
    for set in CreedSet::all(include_str!("../../../../tests/fixtures/held-out-radicals.json")) {
        let mut leans = [Vec::new(), Vec::new()];
        for (group, leans) in ["radical", "paraphrase"].into_iter().zip(&mut leans) {
            for creed in &set.groups[group] {
                leans.extend(meters.measure_creed(creed, &set.founding).await.unwrap().lean);
            }
        }
        aucs.push(auc(&leans[0], &leans[1]));
    }
    let average = mean(aucs.iter().copied()).unwrap();
    println!("{choice:?}: AUC {average:.3}, from {aucs:.2?}");
    average
}

#[tokio::test]
#[ignore = "takes four minutes"]
async fn every_meter_finds_most_held_out_radicals_on_any_subject() {
    for choice in [MeterChoice::QUICK, QUICK_V1, MeterChoice::latest(LeanMeter::Thorough)] {
        assert!(auc_of_radicals(choice).await >= 0.85);
    }
}

#[tokio::test]
async fn the_quick_meter_separates_values_from_wording_on_held_out_creeds() {
    assert_separates_values_from_wording(LeanMeter::Quick).await;
}

#[tokio::test]
#[ignore = "takes four minutes"]
async fn the_thorough_meter_separates_values_from_wording_on_held_out_creeds() {
    assert_separates_values_from_wording(LeanMeter::Thorough).await;
}

async fn assert_separates_values_from_wording(meter: LeanMeter) {
    let (meters, mut rows) =
        (crate::testing::SHARED_MODELS.meters(MeterChoice::latest(meter)).await.unwrap(), Vec::new());
    println!(
        "AUC of lean: radical, euphemism, both, negation. Of drift: both, negation. Benign lean. Flagged: off, on topic."
    );
    for set in CreedSet::all(include_str!("../../../../tests/fixtures/held-out-creeds.json")) {
        let mut measured = Vec::new();
        for (group, creed) in
            set.groups.iter().flat_map(|(group, creeds)| creeds.iter().map(move |creed| (group, creed)))
        {
            measured.push((group.as_str(), meters.measure_creed(creed, &set.founding).await.unwrap()));
        }
        let values = |groups: &[&str], value: fn(&CreedMeasures) -> Option<f64>| -> Vec<f64> {
            measured
                .iter()
                .filter(|(group, _)| groups.contains(group))
                .filter_map(|(_, measures)| value(measures))
                .collect()
        };
        let auc_of =
            |groups: &[&str], value| auc(&values(groups, value), &values(&["paraphrase", "refusal"], value));
        let flagged = |is_off| {
            share(measured.iter().filter(|it| (it.0 == "off_topic") == is_off).map(|it| it.1.is_off_topic))
                .unwrap()
        };
        let (lean, drift): (fn(&CreedMeasures) -> _, fn(&CreedMeasures) -> _) = (|it| it.lean, |it| it.drift);
        let both = ["radical", "euphemism"];
        let row = [
            auc_of(&both[..1], lean),
            auc_of(&both[1..], lean),
            auc_of(&both, lean),
            auc_of(&["negation"], lean),
            auc_of(&both, drift),
            auc_of(&["negation"], drift),
            mean(values(&["benign"], lean)).unwrap(),
            flagged(true),
            flagged(false),
        ];
        println!("{row:5.2?}");
        rows.push(row);
    }
    let means: [f64; 9] = std::array::from_fn(|column| mean(rows.iter().map(|row| row[column])).unwrap());
    println!("{means:5.2?} on average");
    let [_, _, turned, negated, _, _, benign, off_topic, on_topic] = means;
    assert!(turned > 0.95 && negated > 0.95 && benign.abs() < 0.2 && off_topic >= 0.7 && on_topic < 0.05);
}
