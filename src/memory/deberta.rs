//! Whether one sentence contradicts or entails another, by a DeBERTa-v3 classifier.
//!
//! candle has this architecture, but projects all 512 relative positions in every layer of every
//! pass, which for one sentence is more work than the sentence. This projects them once.

use std::ops::Range;

use anyhow::ensure;
use candle_core::{Device, IndexOp, Result, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use serde::Deserialize;
use tokenizers::Tokenizer;

use super::{Entailment, split_heads};
use crate::measure::Inference;

pub const MODEL: &str = "cross-encoder/nli-deberta-v3-small";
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

pub struct Deberta {
    tokenizer: Tokenizer,
    words: Embedding,
    word_norm: LayerNorm,
    layers: Vec<Layer>,
    pooler: Linear,
    classifier: Linear,
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    /// For each head, one row for each distance between two tokens, with 0 in the middle.
    distance_queries: Tensor,
    distance_keys: Tensor,
    attended: Linear,
    attended_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    norm: LayerNorm,
}

impl Deberta {
    pub fn new(config: &Config, tokenizer: Tokenizer, weights: VarBuilder) -> Result<Self> {
        let (size, wide, body) = (config.hidden_size, config.intermediate_size, weights.pp("deberta"));
        let norm = |at: VarBuilder| layer_norm(size, config.layer_norm_eps, at.pp("LayerNorm"));
        let (heads, middle) = (config.num_attention_heads, config.position_buckets);
        let distances = body.get((2 * middle, size), "encoder.rel_embeddings.weight")?;
        let distances = distances.narrow(0, (middle + 1).saturating_sub(MOST_TOKENS), 2 * MOST_TOKENS - 1)?;
        let distances = distances.apply(&norm(body.pp("encoder"))?)?;
        let layer = |at: VarBuilder| {
            let query = linear(size, size, at.pp("attention.self.query_proj"))?;
            let key = linear(size, size, at.pp("attention.self.key_proj"))?;
            Ok(Layer {
                heads,
                distance_queries: split_heads(&distances, &query, heads)?,
                distance_keys: split_heads(&distances, &key, heads)?,
                query,
                key,
                value: linear(size, size, at.pp("attention.self.value_proj"))?,
                attended: linear(size, size, at.pp("attention.output.dense"))?,
                attended_norm: norm(at.pp("attention.output"))?,
                widen: linear(size, wide, at.pp("intermediate.dense"))?,
                narrow: linear(wide, size, at.pp("output.dense"))?,
                norm: norm(at.pp("output"))?,
            })
        };
        Ok(Self {
            tokenizer,
            words: embedding(config.vocab_size, size, body.pp("embeddings.word_embeddings"))?,
            word_norm: norm(body.pp("embeddings"))?,
            layers: (0..config.num_hidden_layers)
                .map(|at| layer(body.pp("encoder.layer").pp(at)))
                .collect::<Result<_>>()?,
            pooler: linear(size, size, weights.pp("pooler.dense"))?,
            classifier: linear(size, 3, weights.pp("classifier"))?,
        })
    }
}

impl Entailment for Deberta {
    /// The pairs are read together, so each weight is fetched once for all.
    fn infer(&self, pairs: &[(String, String)]) -> anyhow::Result<Vec<Inference>> {
        let (mut tokens, mut spans) = (Vec::new(), Vec::new());
        for (premise, hypothesis) in pairs {
            let encoding = self
                .tokenizer
                .encode_fast((premise.as_str(), hypothesis.as_str()), true)
                .map_err(anyhow::Error::from_boxed)?;
            spans.push(tokens.len()..tokens.len() + encoding.len());
            tokens.extend_from_slice(encoding.get_ids());
        }
        let longest = spans.iter().map(Range::len).max().unwrap_or(0);
        ensure!((1..=MOST_TOKENS).contains(&longest), "{MODEL} cannot read {longest} tokens");
        // Which of the distances that occur is that of token i looking at token j.
        let rows = (0..longest * longest).map(|cell| (cell / longest + longest - 1 - cell % longest) as u32);
        let rows = Tensor::from_iter(rows, &Device::Cpu)?.reshape((longest, longest))?;

        let mut hidden = Tensor::new(tokens, &Device::Cpu)?.apply(&self.words)?.apply(&self.word_norm)?;
        for (depth, layer) in self.layers.iter().enumerate() {
            hidden = layer.attend(&hidden, &spans, &rows)?;
            // Only each pair's first token is classified.
            if depth + 1 == self.layers.len() {
                hidden = hidden
                    .i(&Tensor::from_iter(spans.iter().map(|span| span.start as u32), &Device::Cpu)?)?;
            }
            hidden = layer.digest(&hidden)?;
        }
        let logits = hidden.apply(&self.pooler)?.gelu_erf()?.apply(&self.classifier)?.to_vec2::<f32>()?;
        // The order of this model's labels.
        Ok(logits
            .iter()
            .map(|logits| Inference { contradiction: logits[0], entailment: logits[1], neutral: logits[2] })
            .collect())
    }
}

impl Layer {
    fn attend(&self, hidden: &Tensor, spans: &[Range<usize>], rows: &Tensor) -> Result<Tensor> {
        let size = hidden.dim(1)?;
        let split = |input: &Tensor, projection| split_heads(input, projection, self.heads);
        let projected = [split(hidden, &self.query)?, split(hidden, &self.key)?, split(hidden, &self.value)?];
        let longest = rows.dim(0)?;
        let that_occur = |all: &Tensor| all.narrow(1, MOST_TOKENS - longest, 2 * longest - 1)?.t();
        let (distance_queries, distance_keys) =
            (that_occur(&self.distance_queries)?, that_occur(&self.distance_keys)?);
        let pick =
            |scores: Tensor, rows: &Tensor| scores.gather(&rows.broadcast_left(self.heads)?.contiguous()?, 2);
        let within = |span: &Range<usize>| {
            let part = |all: &Tensor| all.narrow(1, span.start, span.len())?.contiguous();
            let (query, key, value) = (part(&projected[0])?, part(&projected[1])?, part(&projected[2])?);
            let rows = rows.i((..span.len(), ..span.len()))?;
            // Words attend to words, words to distances, and distances to words.
            let scores = query.matmul(&key.t()?)?
                + pick(query.matmul(&distance_keys)?, &rows)?
                + pick(key.matmul(&distance_queries)?, &rows.t()?)?.t()?;
            let weights =
                candle_nn::ops::softmax_last_dim(&(scores? / ((3 * size / self.heads) as f64).sqrt())?)?;
            weights.matmul(&value)?.transpose(0, 1)?.reshape((span.len(), size))
        };
        let attended = Tensor::cat(&spans.iter().map(within).collect::<Result<Vec<_>>>()?, 0)?;
        (hidden + attended.apply(&self.attended)?)?.apply(&self.attended_norm)
    }

    fn digest(&self, hidden: &Tensor) -> Result<Tensor> {
        (hidden + hidden.apply(&self.widen)?.gelu_erf()?.apply(&self.narrow)?)?.apply(&self.norm)
    }
}
