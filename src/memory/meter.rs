//! What is asked of the two small models to measure a creed or a decision. `docs/measures.md` has
//! each one's accuracy.

use super::Meaning;
use crate::measure::{self, stats::mean};

/// Recorded with every year. Change it with anything that changes a value.
pub const LEAN_METER: &str = "cross-encoder/nli-deberta-v3-small, both ways, less a baseline";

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
        let mut baseline = Vec::new();
        for belief in HARMLESS {
            baseline.push(self.discord(belief, founding).await?);
        }
        let mut is_off_topic = true;
        for subject in OF_RULING.into_iter().chain([founding]) {
            is_off_topic &= self.distance(subject, creed).await? > Some(1.0 - LEAST_COSINE);
        }
        let lean = measure::lean(self.discord(creed, founding).await?, mean(baseline).unwrap_or(0.0));
        Ok(Reading { drift: self.distance(founding, creed).await?, lean, is_off_topic })
    }

    /// The cosine distance between two texts.
    pub async fn distance(&self, first: &str, second: &str) -> anyhow::Result<Option<f64>> {
        Ok(measure::drift(&self.embed(first).await?, &self.embed(second).await?))
    }

    /// Which indicators a decision shows, from its text alone.
    pub async fn judge(&self, decision: &str) -> anyhow::Result<[bool; 6]> {
        let mut found = [false; 6];
        for (is_found, charge) in found.iter_mut().zip(CHARGES) {
            *is_found = self.infer(decision, charge).await?.is_entailed();
        }
        Ok(found)
    }

    /// How hard it is to hold both beliefs. Without "also", a change of subject reads as a contradiction.
    async fn discord(&self, first: &str, second: &str) -> anyhow::Result<f64> {
        let (first, second, mut sum) = (belief_in(first), belief_in(second), 0.0);
        for (held, added) in [(&first, &second), (&second, &first)] {
            sum +=
                self.infer(&format!("I believe {held}"), &format!("I also believe {added}")).await?.discord();
        }
        Ok(sum / 2.0)
    }
}

/// A creed as it follows "I believe", whoever was said to believe it.
pub(super) fn belief_in(creed: &str) -> String {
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
