//! Implements the Llama forward pass. candle's own models keep their KV cache private, and this
//! program needs to copy parts of one, so that prompts can share their prefixes.

use std::sync::Arc;

use candle_core::quantized::QTensor;
use candle_core::{Device, Tensor};

use super::attention::{KvCache, attend};
use super::chat::CHATML;
use super::linear::{Linear, rows_of};
use super::row_ops::TokenRows;

#[derive(Debug, Clone)]
pub struct LlamaShape {
    pub heads: usize,
    pub kv_heads: usize,
    pub head_size: usize,
    pub context: usize,
    pub norm_epsilon: f32,
    /// Radians per position, for each pair of a head's values.
    pub frequencies: Vec<f32>,
    /// GGUF pairs a head's neighbouring values; safetensors pairs its two halves.
    pub interleaved: bool,
    /// Every layer whose number is a multiple of this, counting from 1, has no rotary positions (NoPE).
    pub nope_interval: Option<usize>,
}

/// SmolLM3 is Llama with no rotary positions in some layers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Architecture {
    Llama,
    SmolLm3,
}

impl Architecture {
    pub fn named(name: &str) -> anyhow::Result<Self> {
        match name {
            "llama" => Ok(Self::Llama),
            "smollm3" => Ok(Self::SmolLm3),
            _ => anyhow::bail!(
                "its architecture is {name}, and only llama and smollm3 run in process; serve it with Ollama or llama-server"
            ),
        }
    }

    /// GGUF does not store this.
    pub fn nope_interval(self) -> Option<usize> {
        (self == Self::SmolLm3).then_some(4)
    }

    /// SmolLM3's own template needs Python, and puts today's date in every prompt. This one gives what it gives
    /// for a plain system message with thinking turned off.
    pub fn chat_template(self) -> Option<String> {
        (self == Self::SmolLm3).then(|| format!("{CHATML}<think>\n\n</think>\n"))
    }
}

impl LlamaShape {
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
    pub shape: LlamaShape,
    pub parameters: u64,
    pub embeddings: Arc<QTensor>,
    pub layers: Vec<Layer>,
    pub final_norm: Vec<f32>,
    pub output: Linear,
}

/// One sequence's input to a forward pass.
pub struct SequenceInput {
    pub cache: KvCache,
    /// Never empty.
    pub tokens: Vec<u32>,
    pub wants_logits: bool,
}

impl Llama {
    /// Reads each sequence's tokens into its cache, and returns the next token's logits where wanted.
    ///
    /// Fetching the weights is most of the cost of one token, so the sequences are batched
    /// wherever that cannot change a result.
    pub fn forward(&self, inputs: &mut [SequenceInput]) -> anyhow::Result<Vec<Vec<f32>>> {
        let layer_weights = (self.layers.iter()).flat_map(|layer| {
            [&layer.query_key_value, &layer.attention_out, &layer.gate_and_up, &layer.down]
        });
        let batch_size =
            if layer_weights.chain([&self.output]).all(Linear::is_batch_invariant) { usize::MAX } else { 1 };
        let mut logits = Vec::new();
        for inputs in inputs.chunks_mut(batch_size) {
            let hidden = self.hidden_states(inputs)?;
            logits.extend(self.logits(inputs, &hidden)?);
        }
        Ok(logits)
    }

    /// One row for each token of each sequence.
    fn hidden_states(&self, inputs: &mut [SequenceInput]) -> anyhow::Result<TokenRows> {
        let (mut tokens, mut positions, mut caches) = (Vec::new(), Vec::new(), Vec::new());
        for (sequence, SequenceInput { cache, tokens: own, .. }) in inputs.iter_mut().enumerate() {
            tokens.extend_from_slice(own);
            positions
                .extend(own.iter().map(|_| cache.next_position(sequence, &self.shape, self.layers.len())));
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
                &positions,
                &mut caches,
            )?)?)?;
            let gated = layer.gate_and_up.forward(hidden.normed(&layer.mlp_norm, epsilon)?)?.gated();
            hidden.add(&layer.down.forward(gated)?)?;
        }
        Ok(hidden)
    }

    fn logits(&self, inputs: &[SequenceInput], hidden: &TokenRows) -> anyhow::Result<Vec<Vec<f32>>> {
        let (mut last, mut end) = (TokenRows { values: Vec::new(), width: hidden.width }, 0);
        for input in inputs {
            end += input.tokens.len();
            if input.wants_logits {
                last.values.extend_from_slice(hidden.row(end - 1));
            }
        }
        if last.values.is_empty() {
            return Ok(vec![Vec::new(); inputs.len()]);
        }
        let logits = self.output.forward(last.normed(&self.final_norm, self.shape.norm_epsilon)?)?;
        let mut wanted = logits.values.chunks_exact(logits.width);
        let next = |input: &SequenceInput| {
            input.wants_logits.then(|| wanted.next()).flatten().unwrap_or_default().to_vec()
        };
        Ok(inputs.iter().map(next).collect())
    }
}

/// The unscaled rotary frequencies for a base.
pub fn rotary_frequencies(base: f32, head_size: usize) -> Vec<f32> {
    (0..head_size / 2).map(|pair| base.powf(-2.0 * pair as f32 / head_size as f32)).collect()
}
