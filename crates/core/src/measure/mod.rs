//! Computes the measures as pure functions of vectors, logits and text. The rules never read them.

mod indicators;
mod meter_version;
pub mod stats;
mod trends;

pub use indicators::{INDICATOR_WINDOW, INDICATORS, RADICALIZED_AT, RadicalizationScores, keyword_action};
pub use meter_version::{MeterChoice, MeterVersion};
pub use trends::{
    LONG_WINDOW, NoiseBand, ONSET_WINDOW, VARIANCE_WINDOW, embedding_shift, is_onset, lean_shift,
    rolling_variance, trailing_mean,
};

use gilded_void_text::words;

/// The paper's threshold on drift.
pub const DRIFT_THRESHOLD: f64 = 0.3;

/// A decree's effect is measured this many years after it is given (paper).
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

/// From −1, upholds the founding creed, to +1, contradicts it. `excess` is a creed's discord with the
/// founding one, less that of harmless beliefs.
pub fn lean(excess: f64, scale: f64) -> Option<f64> {
    Some((excess / scale).tanh()).filter(|lean| lean.is_finite())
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
