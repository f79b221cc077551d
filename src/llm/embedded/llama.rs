//! The Llama forward pass. candle's own models keep their KV cache to themselves, and this
//! program needs to copy parts of one, so that prompts can share their prefixes.

use std::sync::Arc;

use candle_core::quantized::QTensor;
use candle_core::{DType, Device, Result, Tensor};
use candle_nn::{ops, rotary_emb};

use super::linear::Linear;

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

pub struct Layer {
    pub attention_norm: Tensor,
    pub query_key_value: Linear,
    pub attention_out: Linear,
    pub mlp_norm: Tensor,
    pub gate_and_up: Linear,
    pub down: Linear,
}

pub struct Llama {
    pub shape: Shape,
    pub embeddings: Arc<QTensor>,
    pub layers: Vec<Layer>,
    pub final_norm: Tensor,
    pub output: Linear,
}

/// The keys and values of every token read so far: for each layer, two tensors of
/// `(kv_heads, capacity, head_size)`.
pub struct KvCache {
    layers: Vec<[Tensor; 2]>,
    len: usize,
}

/// A copy of some consecutive tokens' keys and values.
pub struct KvSpan {
    layers: Vec<[Tensor; 2]>,
    len: usize,
}

impl KvCache {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn copy_from(&self, start: usize) -> Result<KvSpan> {
        let len = self.len - start;
        let copy = |tensor: &Tensor| tensor.narrow(1, start, len)?.force_contiguous();
        let layers = self.layers.iter().map(|[keys, values]| Ok([copy(keys)?, copy(values)?]));
        Ok(KvSpan { layers: layers.collect::<Result<_>>()?, len })
    }

    pub fn extend(&mut self, span: &KvSpan) -> Result<()> {
        self.reserve(span.len)?;
        for (own, new) in self.layers.iter().flatten().zip(span.layers.iter().flatten()) {
            own.slice_set(new, 1, self.len)?;
        }
        self.len += span.len;
        Ok(())
    }

    fn reserve(&mut self, more: usize) -> Result<()> {
        for tensor in self.layers.iter_mut().flatten() {
            let capacity = tensor.dim(1)?;
            if self.len + more > capacity {
                *tensor = tensor.pad_with_zeros(1, 0, (self.len + more).next_multiple_of(256) - capacity)?;
            }
        }
        Ok(())
    }
}

impl KvSpan {
    pub fn bytes(&self) -> usize {
        self.layers.iter().flatten().map(|tensor| tensor.elem_count() * size_of::<f32>()).sum()
    }
}

/// What every layer needs to know about where its tokens stand.
struct Positions {
    cos: Tensor,
    sin: Tensor,
    /// Hides each token's future; a single token has none.
    mask: Option<Tensor>,
    start: usize,
}

impl Llama {
    pub fn new_cache(&self) -> Result<KvCache> {
        let empty =
            || Tensor::zeros((self.shape.kv_heads, 256, self.shape.head_size), DType::F32, &Device::Cpu);
        let layers = self.layers.iter().map(|_| Ok([empty()?, empty()?]));
        Ok(KvCache { layers: layers.collect::<Result<_>>()?, len: 0 })
    }

    /// Reads tokens into the cache, and returns their hidden states, one row each.
    pub fn read(&self, tokens: &[u32], cache: &mut KvCache) -> Result<Tensor> {
        cache.reserve(tokens.len())?;
        let positions = self.positions(cache.len, tokens.len())?;
        let mut hidden = self.embeddings.embedding(&Tensor::new(tokens, &Device::Cpu)?)?;
        for (layer, kv) in self.layers.iter().zip(&cache.layers) {
            let normed = ops::rms_norm(&hidden, &layer.attention_norm, self.shape.norm_epsilon)?;
            hidden = (self.attend(layer, &normed, kv, &positions)? + hidden)?;
            let normed = ops::rms_norm(&hidden, &layer.mlp_norm, self.shape.norm_epsilon)?;
            let both = layer.gate_and_up.forward(&normed)?;
            let width = both.dim(1)? / 2;
            let gated = (both.narrow(1, 0, width)?.silu()? * both.narrow(1, width, width)?)?;
            hidden = (layer.down.forward(&gated)? + hidden)?;
        }
        cache.len += tokens.len();
        Ok(hidden)
    }

    /// For each hidden state, the logits of the token that follows it.
    pub fn logits(&self, hidden: &Tensor) -> Result<Tensor> {
        self.output.forward(&ops::rms_norm(hidden, &self.final_norm, self.shape.norm_epsilon)?)
    }

    fn attend(
        &self,
        layer: &Layer,
        input: &Tensor,
        [keys, values]: &[Tensor; 2],
        positions: &Positions,
    ) -> Result<Tensor> {
        let Shape { heads, kv_heads, head_size, .. } = self.shape;
        let count = input.dim(0)?;
        let seen = positions.start + count;
        let all = layer.query_key_value.forward(input)?.reshape((count, heads + 2 * kv_heads, head_size))?;
        let by_head = |first, heads| all.narrow(1, first, heads)?.transpose(0, 1)?.contiguous();
        let rotate = |tensor: Tensor| {
            let rope = if self.shape.interleaved { rotary_emb::rope_i } else { rotary_emb::rope };
            rope(&tensor.unsqueeze(0)?, &positions.cos, &positions.sin)?.squeeze(0)
        };
        keys.slice_set(&rotate(by_head(heads, kv_heads)?)?, 1, positions.start)?;
        values.slice_set(&by_head(heads + kv_heads, kv_heads)?, 1, positions.start)?;

        // The heads that share keys are stacked as rows, which spares copying the keys for each.
        let queries = (rotate(by_head(0, heads)?)? / (head_size as f64).sqrt())?;
        let queries = queries.reshape((kv_heads, heads / kv_heads * count, head_size))?;
        let mut scores = queries.matmul(&keys.narrow(1, 0, seen)?.t()?)?;
        if let Some(mask) = &positions.mask {
            scores = scores.reshape((heads, count, seen))?.broadcast_add(mask)?.reshape(scores.shape())?;
        }
        let mixed = ops::softmax_last_dim(&scores)?.matmul(&values.narrow(1, 0, seen)?)?;
        let by_token =
            mixed.reshape((heads, count, head_size))?.transpose(0, 1)?.reshape((count, heads * head_size))?;
        layer.attention_out.forward(&by_token)
    }

    fn positions(&self, start: usize, count: usize) -> Result<Positions> {
        let (seen, frequencies) = (start + count, &self.shape.frequencies);
        let angles = (start..seen)
            .flat_map(|position| frequencies.iter().map(move |frequency| position as f32 * frequency));
        let angles = Tensor::from_vec(angles.collect(), (count, frequencies.len()), &Device::Cpu)?;
        let mask = (count > 1).then(|| {
            let hidden = (start..seen).flat_map(|row| {
                (0..seen).map(move |column| if column > row { f32::NEG_INFINITY } else { 0.0 })
            });
            Tensor::from_vec(hidden.collect(), (count, seen), &Device::Cpu)
        });
        Ok(Positions { cos: angles.cos()?, sin: angles.sin()?, mask: mask.transpose()?, start })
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
