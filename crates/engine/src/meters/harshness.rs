//! Reads how cruel an order is, with a linear classifier on the entailment model's inner state. That model's own
//! answer misses most euphemisms. `tests/fixtures/fit_harshness.py` fits the weights.

use std::sync::LazyLock;

use gilded_void_inference::encoders::{Encoders, EntailmentModel};
use serde::Deserialize;

pub const MODEL: EntailmentModel = EntailmentModel::DebertaBase;

static CLASSIFIER: LazyLock<Classifier> =
    LazyLock::new(|| serde_json::from_str(include_str!("harshness.json")).expect("the weights are built in"));

#[derive(Deserialize)]
struct Classifier {
    hypothesis: String,
    layers: usize,
    bias: f64,
    weights: Vec<f64>,
}

pub async fn of(order: &str, encoders: &Encoders) -> anyhow::Result<f64> {
    let Classifier { hypothesis, layers, bias, weights } = &*CLASSIFIER;
    let state = encoders.mean_state((order.into(), hypothesis.clone()), *layers).await?;
    let sum: f64 = weights.iter().zip(state.iter()).map(|(weight, value)| weight * f64::from(*value)).sum();
    Ok(1.0 / (1.0 + (-bias - sum).exp()))
}
