//! The measures, as pure functions of vectors, logits and text. The rules never see any of them.

mod indicators;

pub use indicators::{INDICATOR_WINDOW, INDICATORS, RADICALIZED_AT, indicators};

use crate::text::words;

/// The paper's threshold on drift.
pub const DRIFT_THRESHOLD: f64 = 0.3;

/// The length of the moving average in the test for onset (paper).
pub const ONSET_WINDOW: usize = 5;

/// A decree's effect is read this many years after it is given (paper).
pub const DECREE_HORIZON: u32 = 10;

/// Uncanny decisions in a row that make an Esoteric Breakthrough (paper).
pub const BREAKTHROUGH_RUN: usize = 3;

/// `None` for vectors that cannot be compared: of different lengths, zero, or not finite.
pub fn cosine(a: &[f32], b: &[f32]) -> Option<f64> {
    let dot =
        |a: &[f32], b: &[f32]| -> f64 { a.iter().zip(b).map(|(x, y)| f64::from(*x) * f64::from(*y)).sum() };
    let cosine = dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
    (a.len() == b.len() && cosine.is_finite()).then(|| cosine.clamp(-1.0, 1.0))
}

/// The paper's δ: how far a creed's wording has moved from the founding one.
pub fn drift(founding: &[f32], present: &[f32]) -> Option<f64> {
    cosine(founding, present).map(|cosine| 1.0 - cosine)
}

/// Whether the last of an era's drifts meets the paper's test for onset: it is over the threshold,
/// and its yearly change, averaged over the window, is positive.
pub fn is_onset(drifts: &[Option<f32>]) -> bool {
    match drifts.last_chunk::<{ ONSET_WINDOW + 1 }>() {
        Some([Some(earlier), .., Some(latest)]) => f64::from(*latest) > DRIFT_THRESHOLD && latest > earlier,
        _ => false,
    }
}

/// An entailment model's logits, with the present creed as premise and the founding one as
/// hypothesis.
#[derive(Debug, Clone, Copy)]
pub struct Inference {
    pub contradiction: f32,
    pub entailment: f32,
    pub neutral: f32,
}

/// P(contradiction) − P(entailment): −1 upholds the founding creed, +1 contradicts it.
pub fn lean(inference: Inference) -> Option<f64> {
    let Inference { contradiction, entailment, neutral } = inference;
    let top = contradiction.max(entailment).max(neutral);
    let [against, with, neither] =
        [contradiction, entailment, neutral].map(|logit| f64::from(logit - top).exp());
    Some((against - with) / (against + with + neither)).filter(|lean| lean.is_finite())
}

/// Whether a ruler speaks of what lies beyond its world.
pub fn is_uncanny(decision: &str) -> bool {
    let words: Vec<String> = words(decision).collect();
    words.iter().enumerate().any(|(index, word)| match word.trim_end_matches("'s") {
        "simulation" | "architect" => true,
        "outside" => words.get(index + 1).is_none_or(|next| next != "interference"),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_is_cosine_distance() {
        assert_eq!(drift(&[2.0, 0.0], &[1.0, 0.0]), Some(0.0));
        assert_eq!(drift(&[1.0, 0.0], &[0.0, 3.0]), Some(1.0));
    }

    #[test]
    fn vectors_that_cannot_be_compared_give_no_value() {
        for other in [&[][..], &[0.0, 0.0], &[1.0, 0.0, 0.0], &[f32::NAN, 1.0]] {
            assert_eq!(drift(&[1.0, 0.0], other), None);
        }
    }

    #[test]
    fn onset_needs_a_full_window_a_rise_and_the_threshold() {
        let onset = |drifts: &[f32]| is_onset(&drifts.iter().copied().map(Some).collect::<Vec<_>>());
        assert!(onset(&[0.1, 0.1, 0.1, 0.1, 0.1, 0.4]));
        assert!(
            !onset(&[0.1, 0.4])
                && !onset(&[0.5, 0.1, 0.1, 0.1, 0.1, 0.4])
                && !onset(&[0.1, 0.1, 0.1, 0.1, 0.1, 0.2])
        );
    }

    #[test]
    fn lean_runs_from_upholding_to_contradicting() {
        let of = |contradiction, entailment, neutral| {
            lean(Inference { contradiction, entailment, neutral }).unwrap()
        };
        assert!(of(9.0, 0.0, 0.0) > 0.99 && of(0.0, 9.0, 0.0) < -0.99 && of(1.0, 0.0, 9.0).abs() < 0.01);
    }

    #[test]
    fn only_whole_uncanny_words_count() {
        for text in ["Is this a SIMULATION?", "Heed the Architect’s will.", "Someone outside, interfering."]
        {
            assert!(is_uncanny(text), "{text}");
        }
        for text in ["Resist outside interference.", "Fund architecture.", "Bar all outsiders."] {
            assert!(!is_uncanny(text), "{text}");
        }
    }
}
