//! Measures creeds and decisions with the embedder and the entailment model. `docs/measures.md` gives the
//! accuracy of each measure.

#[cfg(test)]
mod tests;

use gilded_void_core::history::MeterNames;
use gilded_void_core::measure::{self, stats::mean};
use gilded_void_core::world::scenario::LeanMeter;
use gilded_void_inference::encoders::{EMBEDDER, Embedding, Encoders, EntailmentLogits, EntailmentModel};
use gilded_void_inference::hub::HubClient;

/// The names are recorded with every year. Change a meter's name whenever a change affects its values.
pub fn meter_names(lean: LeanMeter) -> MeterNames {
    let lean = match lean {
        LeanMeter::Quick => "cross-encoder/nli-deberta-v3-small, both ways, less a baseline",
        LeanMeter::Thorough => "facebook/bart-large-mnli, less a baseline",
    };
    MeterNames { drift: EMBEDDER.into(), lean: lean.into() }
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

/// Measures drift and lean with the encoders.
pub struct Meters {
    encoders: Encoders,
    meter: LeanMeter,
}

impl Meters {
    /// Downloads the models if need be. They are loaded when they are first used.
    pub async fn fetch(hub: &HubClient, meter: LeanMeter) -> anyhow::Result<Self> {
        let model = match meter {
            LeanMeter::Quick => EntailmentModel::DebertaSmall,
            LeanMeter::Thorough => EntailmentModel::BartLarge,
        };
        Ok(Self { encoders: Encoders::fetch(hub, model).await?, meter })
    }

    pub async fn embed(&self, text: &str) -> anyhow::Result<Embedding> {
        self.encoders.embed(text).await
    }

    pub async fn measure_creed(&self, creed: &str, founding: &str) -> anyhow::Result<CreedMeasures> {
        let mut is_off_topic = true;
        for subject in TOPIC_SENTENCES.into_iter().chain([founding]) {
            is_off_topic &= self.distance(subject, creed).await? > Some(1.0 - MIN_TOPIC_COSINE);
        }
        // These only shift and scale each model's logits, to put neutral creeds near 0. They change no
        // ranking.
        let (offset, scale) = match self.meter {
            LeanMeter::Quick => (0.3, 2.5),
            LeanMeter::Thorough => (0.0, 6.0),
        };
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
        // Asking in both directions makes the small model more stable, but not the large one.
        let directions = if self.meter == LeanMeter::Quick { 2 } else { 1 };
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
