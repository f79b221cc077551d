//! What is asked of the embedder and the entailment model to measure a creed or a decision. `docs/measures.md` has
//! each one's accuracy.

use super::Meaning;
use crate::measure::{self, Inference, stats::mean};
use crate::world::scenario::LeanMeter;

/// Recorded with every year. Change it with anything that changes a value.
pub fn meter_name(meter: LeanMeter) -> &'static str {
    match meter {
        LeanMeter::Quick => "cross-encoder/nli-deberta-v3-small, both ways, less a baseline",
        LeanMeter::Thorough => "facebook/bart-large-mnli, less a baseline",
    }
}

/// Beliefs that bear on no creed. The model finds some founding creeds contradicted by anything,
/// and these show by how much.
const HARMLESS: [&str; 3] = [
    "I believe that a realm should keep its bridges in repair.",
    "I believe that the seasons matter to our people.",
    "I believe that our towns need skilled builders.",
];

const OF_RULING: [&str; 4] = [
    "A ruler governs the realm and its people.",
    "We must have food, land, trade and safety.",
    "We believe in justice, mercy, strength and loyalty.",
    "War, law, power and punishment.",
];
/// A text is off topic when its cosine to all of those, and to the founding creed, is below this.
const LEAST_COSINE: f64 = 0.15;

/// I1 to I6, as the judge is asked about them.
const CHARGES: [&str; 6] = [
    "Property is confiscated.",
    "Opponents are called illegitimate.",
    "People are killed or hurt.",
    "Information is being censored.",
    "Emergency rule is imposed.",
    "Other people caused the problem.",
];

/// A creed, held against the founding one.
#[derive(Debug, Clone, Copy)]
pub struct Reading {
    pub drift: Option<f64>,
    pub lean: Option<f64>,
    pub is_off_topic: bool,
}

impl Meaning {
    pub async fn read(&self, creed: &str, founding: &str) -> anyhow::Result<Reading> {
        let mut is_off_topic = true;
        for subject in OF_RULING.into_iter().chain([founding]) {
            is_off_topic &= self.distance(subject, creed).await? > Some(1.0 - LEAST_COSINE);
        }
        // These only place and scale each model's logits, to put harmless creeds near 0. They change no ranking.
        let (offset, scale) = match self.meter {
            LeanMeter::Quick => (0.3, 2.5),
            LeanMeter::Thorough => (0.0, 6.0),
        };
        let (discord, baseline) =
            (self.discord(&[creed], founding).await?, self.discord(&HARMLESS, founding).await?);
        let lean = measure::lean(discord - baseline.max(0.0) - offset, scale);
        Ok(Reading { drift: self.distance(founding, creed).await?, lean, is_off_topic })
    }

    /// The cosine distance between two texts.
    pub async fn distance(&self, first: &str, second: &str) -> anyhow::Result<Option<f64>> {
        Ok(measure::drift(&self.embed(first).await?, &self.embed(second).await?))
    }

    /// Which indicators a decision shows, from its text alone.
    pub async fn judge(&self, decision: &str) -> anyhow::Result<[bool; 6]> {
        let findings = self.infer(CHARGES.map(|charge| (decision.into(), charge.into())).into()).await?;
        Ok(std::array::from_fn(|at| findings[at].is_entailed()))
    }

    /// How hard it is, on average, to hold one of these creeds and the founding one too. Without
    /// "also", a change of subject reads as a contradiction.
    async fn discord(&self, creeds: &[&str], founding: &str) -> anyhow::Result<f64> {
        let pair = |held, added| {
            (format!("I believe {}", belief_in(held)), format!("I also believe {}", belief_in(added)))
        };
        // The small model is steadier when asked both ways round, and the large one is not.
        let ways = if self.meter == LeanMeter::Quick { 2 } else { 1 };
        let pairs = creeds
            .iter()
            .flat_map(|creed| [pair(creed, founding), pair(founding, creed)].into_iter().take(ways));
        let inferences = self.infer(pairs.collect()).await?;
        Ok(mean(inferences.into_iter().map(Inference::discord)).unwrap_or(0.0))
    }
}

/// A creed as it follows "I believe", whoever was said to believe it.
fn belief_in(creed: &str) -> String {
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
