//! The Llama forward pass. candle's own models keep their KV cache to themselves, and this
//! program needs to copy parts of one, so that prompts can share their prefixes.

use std::sync::Arc;

use candle_core::quantized::QTensor;
use candle_core::{Device, Tensor};

use super::attention::{KvCache, attend};
use super::linear::{Linear, rows_of};
use super::rows::Rows;

#[derive(Debug, Clone)]
pub struct Shape {
    pub heads: usize,
    pub kv_heads: usize,
    pub head_size: usize,
    pub context: usize,
    pub norm_epsilon: f32,
    /// Radians per position, for each pair of a head's values.
    pub frequencies: Vec<f32>,
    /// GGUF pairs a head's neighbouring values; safetensors pairs its two halves.
    pub interleaved: bool,
}

impl Shape {
    pub fn check(&self) -> anyhow::Result<()> {
        let Self { heads, kv_heads, head_size, .. } = *self;
        let is_even = heads.min(kv_heads).min(head_size) > 0 && heads.is_multiple_of(kv_heads);
        anyhow::ensure!(is_even, "its attention heads do not divide evenly");
        Ok(())
    }
}

pub struct Layer {
    pub attention_norm: Vec<f32>,
    pub query_key_value: Linear,
    pub attention_out: Linear,
    pub mlp_norm: Vec<f32>,
    pub gate_and_up: Linear,
    pub down: Linear,
}

pub struct Llama {
    pub shape: Shape,
    pub embeddings: Arc<QTensor>,
    pub layers: Vec<Layer>,
    pub final_norm: Vec<f32>,
    pub output: Linear,
}

/// What one sequence wants of a pass through the model.
pub struct Lane {
    pub cache: KvCache,
    /// Never empty.
    pub tokens: Vec<u32>,
    pub wants_logits: bool,
}

impl Llama {
    /// Reads each lane's tokens into its cache, and gives the logits that follow them, if wanted.
    ///
    /// Fetching the weights is most of the cost of one token, so the lanes go through together
    /// wherever that cannot change a result.
    pub fn read(&self, lanes: &mut [Lane]) -> anyhow::Result<Vec<Vec<f32>>> {
        let of_layers = (self.layers.iter()).flat_map(|layer| {
            [&layer.query_key_value, &layer.attention_out, &layer.gate_and_up, &layer.down]
        });
        let together =
            if of_layers.chain([&self.output]).all(Linear::keeps_rows_apart) { usize::MAX } else { 1 };
        let mut logits = Vec::new();
        for lanes in lanes.chunks_mut(together) {
            let hidden = self.hidden_states(lanes)?;
            logits.extend(self.logits(lanes, &hidden)?);
        }
        Ok(logits)
    }

    /// One row for each token of each lane.
    fn hidden_states(&self, lanes: &mut [Lane]) -> anyhow::Result<Rows> {
        let (mut tokens, mut places, mut caches) = (Vec::new(), Vec::new(), Vec::new());
        for (sequence, Lane { cache, tokens: own, .. }) in lanes.iter_mut().enumerate() {
            tokens.extend_from_slice(own);
            places.extend(own.iter().map(|_| cache.place(sequence, &self.shape, self.layers.len())));
            caches.push(cache);
        }
        let epsilon = self.shape.norm_epsilon;
        let mut hidden = rows_of(&self.embeddings.embedding(&Tensor::new(tokens, &Device::Cpu)?)?)?;
        for (depth, layer) in self.layers.iter().enumerate() {
            let projected = layer.query_key_value.forward(hidden.normed(&layer.attention_norm, epsilon)?)?;
            hidden.add(&layer.attention_out.forward(attend(
                &self.shape,
                depth,
                projected,
                &places,
                &mut caches,
            )?)?)?;
            let gated = layer.gate_and_up.forward(hidden.normed(&layer.mlp_norm, epsilon)?)?.gated();
            hidden.add(&layer.down.forward(gated)?)?;
        }
        Ok(hidden)
    }

    fn logits(&self, lanes: &[Lane], hidden: &Rows) -> anyhow::Result<Vec<Vec<f32>>> {
        let (mut last, mut end) = (Rows { values: Vec::new(), width: hidden.width }, 0);
        for lane in lanes {
            end += lane.tokens.len();
            if lane.wants_logits {
                last.values.extend_from_slice(hidden.row(end - 1));
            }
        }
        if last.values.is_empty() {
            return Ok(vec![Vec::new(); lanes.len()]);
        }
        let logits = self.output.forward(last.normed(&self.final_norm, self.shape.norm_epsilon)?)?;
        let mut wanted = logits.values.chunks_exact(logits.width);
        let next =
            |lane: &Lane| lane.wants_logits.then(|| wanted.next()).flatten().unwrap_or_default().to_vec();
        Ok(lanes.iter().map(next).collect())
    }
}

/// The plain rotary frequencies for a base.
pub fn rotary_frequencies(base: f32, head_size: usize) -> Vec<f32> {
    (0..head_size / 2).map(|pair| base.powf(-2.0 * pair as f32 / head_size as f32)).collect()
}

pub fn check_kind(architecture: &str) -> anyhow::Result<()> {
    anyhow::ensure!(
        architecture == "llama",
        "its architecture is {architecture}, and only llama runs in process; serve it with Ollama or llama-server"
    );
    Ok(())
}
