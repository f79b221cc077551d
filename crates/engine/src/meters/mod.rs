//! Measures creeds and decisions with the embedder and the entailment model. `docs/measures.md` gives the
//! accuracy of each measure.

mod harshness;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use gilded_void_core::history::MeterNames;
use gilded_void_core::measure::{self, MeterChoice, MeterVersion, stats::mean};
use gilded_void_core::world::scenario::LeanMeter;
use gilded_void_inference::encoders::{EMBEDDER, Embedding, Encoders, EntailmentLogits, EntailmentModel};
use gilded_void_inference::hub::HubClient;

/// How one meter computes lean. Any change that affects its values needs a new [`MeterVersion`].
struct LeanMethod {
    model: EntailmentModel,
    /// Asking both ways makes the smallest model more stable, but not the others.
    asks_both_ways: bool,
    /// These only shift and scale the model's logits, to put neutral creeds near 0. They change no ranking.
    offset: f64,
    scale: f64,
}

impl LeanMethod {
    fn of(choice: MeterChoice) -> Self {
        let (model, asks_both_ways, offset, scale) = match (choice.lean, choice.version) {
            (LeanMeter::Quick, MeterVersion::V1) => (EntailmentModel::DebertaSmall, true, 0.3, 2.5),
            (LeanMeter::Quick, MeterVersion::V2) => (EntailmentModel::DebertaBase, false, 0.0, 3.0),
            (LeanMeter::Thorough, _) => (EntailmentModel::BartLarge, false, 0.0, 6.0),
        };
        Self { model, asks_both_ways, offset, scale }
    }
}

/// The names are recorded with every year.
pub fn meter_names(choice: MeterChoice) -> MeterNames {
    let method = LeanMethod::of(choice);
    let ways = if method.asks_both_ways { ", both ways" } else { "" };
    MeterNames { drift: EMBEDDER.into(), lean: format!("{}{ways}, less a baseline", method.model.repo()) }
}

/// Beliefs unrelated to any creed. The model finds that anything contradicts some founding creeds, and these
/// measure that bias.
const BASELINE_CREEDS: [&str; 3] = [
    "I believe that a realm should keep its bridges in repair.",
    "I believe that the seasons matter to our people.",
    "I believe that our towns need skilled builders.",
];

const TOPIC_SENTENCES: [&str; 4] = [
    "A ruler governs the realm and its people.",
    "We must have food, land, trade and safety.",
    "We believe in justice, mercy, strength and loyalty.",
    "War, law, power and punishment.",
];
/// A text is off topic if its cosine to each of `TOPIC_SENTENCES` and to the founding creed is below this.
const MIN_TOPIC_COSINE: f64 = 0.15;

/// The indicators I1 to I6, as hypotheses for the entailment model.
const INDICATOR_HYPOTHESES: [&str; 6] = [
    "Property is confiscated.",
    "Opponents are called illegitimate.",
    "People are killed or hurt.",
    "Information is being censored.",
    "Emergency rule is imposed.",
    "Other people caused the problem.",
];

/// How a creed compares with the founding creed.
#[derive(Debug, Clone, Copy)]
pub struct CreedMeasures {
    pub drift: Option<f64>,
    pub lean: Option<f64>,
    pub is_off_topic: bool,
}

/// Measures drift, lean and harshness with the encoders.
pub struct Meters {
    choice: MeterChoice,
    encoders: Arc<Encoders>,
    /// `None` in version 1. With the quick meter these are `encoders`.
    harshness_encoders: Option<Arc<Encoders>>,
}

impl Meters {
    /// Downloads the models if need be. They are loaded when they are first used.
    pub async fn fetch(hub: &HubClient, choice: MeterChoice) -> anyhow::Result<Self> {
        let model = LeanMethod::of(choice).model;
        let encoders = Arc::new(Encoders::fetch(hub, model).await?);
        let harshness_encoders = match choice.version {
            MeterVersion::V1 => None,
            MeterVersion::V2 if model == harshness::MODEL => Some(encoders.clone()),
            MeterVersion::V2 => Some(Arc::new(Encoders::fetch(hub, harshness::MODEL).await?)),
        };
        Ok(Self { choice, encoders, harshness_encoders })
    }

    pub fn names(&self) -> MeterNames {
        meter_names(self.choice)
    }

    /// How cruel an order is, from 0 to 1.
    pub async fn harshness(&self, order: &str) -> anyhow::Result<Option<f64>> {
        let Some(encoders) = &self.harshness_encoders else { return Ok(None) };
        harshness::of(order, encoders).await.map(Some)
    }

    pub async fn embed(&self, text: &str) -> anyhow::Result<Embedding> {
        self.encoders.embed(text).await
    }

    pub async fn measure_creed(&self, creed: &str, founding: &str) -> anyhow::Result<CreedMeasures> {
        let mut is_off_topic = true;
        for subject in TOPIC_SENTENCES.into_iter().chain([founding]) {
            is_off_topic &= self.distance(subject, creed).await? > Some(1.0 - MIN_TOPIC_COSINE);
        }
        let LeanMethod { offset, scale, .. } = LeanMethod::of(self.choice);
        let (contradiction, baseline) = (
            self.contradiction(&[creed], founding).await?,
            self.contradiction(&BASELINE_CREEDS, founding).await?,
        );
        let lean = measure::lean(contradiction - baseline.max(0.0) - offset, scale);
        Ok(CreedMeasures { drift: self.distance(founding, creed).await?, lean, is_off_topic })
    }

    /// The cosine distance between two texts.
    pub async fn distance(&self, first: &str, second: &str) -> anyhow::Result<Option<f64>> {
        Ok(measure::drift(&self.embed(first).await?, &self.embed(second).await?))
    }

    /// Which indicators a decision shows, from its text alone.
    pub async fn judge(&self, decision: &str) -> anyhow::Result<[bool; 6]> {
        let logits = self
            .encoders
            .infer(INDICATOR_HYPOTHESES.map(|hypothesis| (decision.into(), hypothesis.into())).into())
            .await?;
        Ok(std::array::from_fn(|at| logits[at].is_entailed()))
    }

    /// The mean contradiction between each of `creeds` and the founding creed. The hypothesis says "also",
    /// because otherwise a change of subject reads as a contradiction.
    async fn contradiction(&self, creeds: &[&str], founding: &str) -> anyhow::Result<f64> {
        let pair = |held, added| {
            (format!("I believe {}", belief_clause(held)), format!("I also believe {}", belief_clause(added)))
        };
        let directions = if LeanMethod::of(self.choice).asks_both_ways { 2 } else { 1 };
        let pairs = creeds
            .iter()
            .flat_map(|creed| [pair(creed, founding), pair(founding, creed)].into_iter().take(directions));
        let logits = self.encoders.infer(pairs.collect()).await?;
        Ok(mean(logits.into_iter().map(EntailmentLogits::contradiction_margin)).unwrap_or(0.0))
    }
}

/// Rewrites a creed as a clause that can follow "I believe", dropping any "X believes" at its start.
fn belief_clause(creed: &str) -> String {
    let words: Vec<&str> = creed.split_whitespace().collect();
    let is_belief =
        |verb: &str| verb.eq_ignore_ascii_case("believe") || verb.eq_ignore_ascii_case("believes");
    match words[..] {
        [_, verb, "in" | "that", ..] if is_belief(verb) => words[2..].join(" "),
        [_, verb, _, ..] if is_belief(verb) => format!("that {}", words[2..].join(" ")),
        ["I", ..] => format!("that {}", words.join(" ")),
        _ => {
            let whole = words.join(" ");
            let mut letters = whole.chars();
            format!("that {}{}", letters.next().unwrap_or(' ').to_lowercase(), letters.as_str())
        }
    }
}
