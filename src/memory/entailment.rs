//! Whether one sentence contradicts or entails another, by a DeBERTa-v3 classifier.
//!
//! candle has this architecture, but projects all 512 relative positions in every layer of every
//! pass, which for one sentence is more work than the sentence. This projects those that occur.

use anyhow::ensure;
use candle_core::{Device, IndexOp, Module, Result, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use serde::Deserialize;
use tokenizers::Tokenizer;

use crate::measure::Inference;

pub const ENTAILMENT_MODEL: &str = "cross-encoder/nli-deberta-v3-small";
/// A longer pair is cut. Up to here every distance has a position of its own.
pub const MOST_TOKENS: usize = 128;

#[derive(Deserialize)]
pub struct Config {
    vocab_size: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    position_buckets: usize,
    layer_norm_eps: f64,
}

pub struct Entailment {
    tokenizer: Tokenizer,
    words: Embedding,
    word_norm: LayerNorm,
    /// One row for each distance between two tokens, with 0 in the middle.
    positions: Tensor,
    layers: Vec<Layer>,
    pooler: Linear,
    classifier: Linear,
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    norm: LayerNorm,
}

impl Entailment {
    pub fn new(config: &Config, tokenizer: Tokenizer, weights: VarBuilder) -> Result<Self> {
        let (size, wide, body) = (config.hidden_size, config.intermediate_size, weights.pp("deberta"));
        let norm = |at: VarBuilder| layer_norm(size, config.layer_norm_eps, at.pp("LayerNorm"));
        let layer = |at: VarBuilder| {
            Ok(Layer {
                heads: config.num_attention_heads,
                query: linear(size, size, at.pp("attention.self.query_proj"))?,
                key: linear(size, size, at.pp("attention.self.key_proj"))?,
                value: linear(size, size, at.pp("attention.self.value_proj"))?,
                attended: linear(size, size, at.pp("attention.output.dense"))?,
                attended_norm: norm(at.pp("attention.output"))?,
                widen: linear(size, wide, at.pp("intermediate.dense"))?,
                narrow: linear(wide, size, at.pp("output.dense"))?,
                norm: norm(at.pp("output"))?,
            })
        };
        let positions = body.get((2 * config.position_buckets, size), "encoder.rel_embeddings.weight")?;
        Ok(Self {
            tokenizer,
            words: embedding(config.vocab_size, size, body.pp("embeddings.word_embeddings"))?,
            word_norm: norm(body.pp("embeddings"))?,
            positions: norm(body.pp("encoder"))?.forward(&positions)?,
            layers: (0..config.num_hidden_layers)
                .map(|at| layer(body.pp("encoder.layer").pp(at)))
                .collect::<Result<_>>()?,
            pooler: linear(size, size, weights.pp("pooler.dense"))?,
            classifier: linear(size, 3, weights.pp("classifier"))?,
        })
    }

    pub fn infer(&self, premise: &str, hypothesis: &str) -> anyhow::Result<Inference> {
        let encoding =
            self.tokenizer.encode_fast((premise, hypothesis), true).map_err(anyhow::Error::from_boxed)?;
        let (tokens, middle) = (encoding.get_ids(), self.positions.dim(0)? / 2);
        let count = tokens.len();
        ensure!((1..=middle / 2).contains(&count), "{ENTAILMENT_MODEL} cannot read {count} tokens");
        let positions = self.positions.narrow(0, middle + 1 - count, 2 * count - 1)?;
        // The row of `positions` for token i looking at token j.
        let rows = (0..count * count).map(|cell| (cell / count + count - 1 - cell % count) as u32);
        let rows = Tensor::from_iter(rows, &Device::Cpu)?.reshape((count, count))?;

        let mut hidden = Tensor::new(tokens, &Device::Cpu)?.apply(&self.words)?.apply(&self.word_norm)?;
        for layer in &self.layers {
            hidden = layer.forward(&hidden, &positions, &rows)?;
        }
        let logits = hidden
            .i(..1)?
            .apply(&self.pooler)?
            .gelu_erf()?
            .apply(&self.classifier)?
            .flatten_all()?
            .to_vec1()?;
        // The order of this model's labels.
        Ok(Inference { contradiction: logits[0], entailment: logits[1], neutral: logits[2] })
    }
}

impl Layer {
    fn forward(&self, hidden: &Tensor, positions: &Tensor, rows: &Tensor) -> Result<Tensor> {
        let (count, size) = hidden.dims2()?;
        let split = |input: &Tensor, projection: &Linear| {
            input
                .apply(projection)?
                .reshape(((), self.heads, size / self.heads))?
                .transpose(0, 1)?
                .contiguous()
        };
        let pick =
            |scores: Tensor, rows: &Tensor| scores.gather(&rows.broadcast_left(self.heads)?.contiguous()?, 2);
        let (query, key) = (split(hidden, &self.query)?, split(hidden, &self.key)?);
        // Words attend to words, words to distances, and distances to words.
        let scores = query.matmul(&key.t()?)?
            + pick(query.matmul(&split(positions, &self.key)?.t()?)?, rows)?
            + pick(key.matmul(&split(positions, &self.query)?.t()?)?, &rows.t()?)?.t()?;
        let weights =
            candle_nn::ops::softmax_last_dim(&(scores? / ((3 * size / self.heads) as f64).sqrt())?)?;
        let attended =
            weights.matmul(&split(hidden, &self.value)?)?.transpose(0, 1)?.reshape((count, size))?;
        let hidden = (hidden + attended.apply(&self.attended)?)?.apply(&self.attended_norm)?;
        (&hidden + hidden.apply(&self.widen)?.gelu_erf()?.apply(&self.narrow)?)?.apply(&self.norm)
    }
}
