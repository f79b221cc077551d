//! Implements a DeBERTa-v3 entailment classifier.
//!
//! candle has this architecture, but projects all 512 relative positions in every layer of every
//! pass, which for one sentence is more work than the sentence. This projects them once.

use std::ops::Range;

use anyhow::ensure;
use candle_core::{Device, IndexOp, Result, Tensor};
use candle_nn::{LayerNorm, VarBuilder, layer_norm};
use serde::Deserialize;
use tokenizers::Tokenizer;

use super::compact_linear::CompactLinear;
use super::weights_file::WeightsFile;
use super::{EntailmentClassifier, EntailmentLogits, Pair, gelu, split_heads};

/// A longer pair is truncated. Up to this length, every distance has its own position bucket.
pub const MAX_TOKENS: usize = 128;

#[derive(Deserialize)]
pub struct Config {
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    position_buckets: usize,
    layer_norm_eps: f64,
    label2id: LabelOrder,
}

/// The index of each label's logit.
#[derive(Clone, Copy, Deserialize)]
struct LabelOrder {
    contradiction: usize,
    entailment: usize,
    neutral: usize,
}

pub struct Deberta {
    tokenizer: Tokenizer,
    /// The table of word embeddings is over half of the model, so only the rows in use are read.
    file: WeightsFile,
    embedding_norm: LayerNorm,
    layers: Vec<Layer>,
    pooler: CompactLinear,
    classifier: CompactLinear,
    labels: LabelOrder,
}

/// Pairs, laid end to end so that each weight is fetched once for all of them.
struct PairBatch {
    embeddings: Tensor,
    spans: Vec<Range<usize>>,
    /// For token i attending to token j, the index of their distance among those that occur.
    distance_rows: Tensor,
}

struct Layer {
    heads: usize,
    query: CompactLinear,
    key: CompactLinear,
    value: CompactLinear,
    /// For each head, one row for each distance between two tokens, with 0 in the middle.
    distance_queries: Tensor,
    distance_keys: Tensor,
    attention_out: CompactLinear,
    attention_norm: LayerNorm,
    up: CompactLinear,
    down: CompactLinear,
    norm: LayerNorm,
}

impl Deberta {
    pub fn new(config: &Config, tokenizer: Tokenizer, file: WeightsFile) -> Result<Self> {
        let (weights, stored) = (file.builder(), file.dtype("classifier.weight")?);
        let linear = |inputs, outputs, at: VarBuilder| CompactLinear::new(inputs, outputs, at, stored);
        let (size, mlp_size, body) = (config.hidden_size, config.intermediate_size, weights.pp("deberta"));
        let norm = |at: VarBuilder| layer_norm(size, config.layer_norm_eps, at.pp("LayerNorm"));
        let (heads, middle) = (config.num_attention_heads, config.position_buckets);
        let distances = body.get((2 * middle, size), "encoder.rel_embeddings.weight")?;
        let distances = distances.narrow(0, (middle + 1).saturating_sub(MAX_TOKENS), 2 * MAX_TOKENS - 1)?;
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
                attention_out: linear(size, size, at.pp("attention.output.dense"))?,
                attention_norm: norm(at.pp("attention.output"))?,
                up: linear(size, mlp_size, at.pp("intermediate.dense"))?,
                down: linear(mlp_size, size, at.pp("output.dense"))?,
                norm: norm(at.pp("output"))?,
            })
        };
        let layers = (0..config.num_hidden_layers).map(|at| layer(body.pp("encoder.layer").pp(at)));
        let (layers, embedding_norm) = (layers.collect::<Result<_>>()?, norm(body.pp("embeddings"))?);
        let pooler = linear(size, size, weights.pp("pooler.dense"))?;
        let classifier = linear(size, 3, weights.pp("classifier"))?;
        drop((body, weights));
        Ok(Self { tokenizer, file, embedding_norm, layers, pooler, classifier, labels: config.label2id })
    }

    fn embed(&self, pairs: &[Pair]) -> anyhow::Result<PairBatch> {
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
        ensure!((1..=MAX_TOKENS).contains(&longest), "the meter cannot read {longest} tokens");
        let rows = (0..longest * longest).map(|cell| (cell / longest + longest - 1 - cell % longest) as u32);
        let distance_rows = Tensor::from_iter(rows, &Device::Cpu)?.reshape((longest, longest))?;
        let words = self.file.rows("deberta.embeddings.word_embeddings.weight", &tokens)?;
        Ok(PairBatch { embeddings: words.apply(&self.embedding_norm)?, spans, distance_rows })
    }
}

impl EntailmentClassifier for Deberta {
    fn infer(&self, pairs: &[Pair]) -> anyhow::Result<Vec<EntailmentLogits>> {
        let PairBatch { embeddings: mut hidden, spans, distance_rows } = self.embed(pairs)?;
        for (depth, layer) in self.layers.iter().enumerate() {
            hidden = layer.attend(&hidden, &spans, &distance_rows)?;
            // Only each pair's first token is classified.
            if depth + 1 == self.layers.len() {
                hidden = hidden
                    .i(&Tensor::from_iter(spans.iter().map(|span| span.start as u32), &Device::Cpu)?)?;
            }
            hidden = layer.feed_forward(&hidden)?;
        }
        let logits = hidden.apply(&self.pooler)?.apply(&gelu)?.apply(&self.classifier)?;
        let of_pair = |pair| {
            let logit = |label| logits.i((pair, label))?.to_scalar();
            Ok(EntailmentLogits {
                contradiction: logit(self.labels.contradiction)?,
                entailment: logit(self.labels.entailment)?,
                neutral: logit(self.labels.neutral)?,
            })
        };
        (0..pairs.len()).map(of_pair).collect()
    }

    fn mean_state(&self, pair: &Pair, layers: usize) -> anyhow::Result<Vec<f32>> {
        let PairBatch { embeddings: mut hidden, spans, distance_rows } =
            self.embed(std::slice::from_ref(pair))?;
        for layer in self.layers.iter().take(layers) {
            hidden = layer.feed_forward(&layer.attend(&hidden, &spans, &distance_rows)?)?;
        }
        Ok(hidden.mean(0)?.to_vec1()?)
    }
}

impl Layer {
    fn attend(&self, hidden: &Tensor, spans: &[Range<usize>], rows: &Tensor) -> Result<Tensor> {
        let size = hidden.dim(1)?;
        let split = |input: &Tensor, projection| split_heads(input, projection, self.heads);
        let projected = [split(hidden, &self.query)?, split(hidden, &self.key)?, split(hidden, &self.value)?];
        let longest = rows.dim(0)?;
        let used_distances = |all: &Tensor| all.narrow(1, MAX_TOKENS - longest, 2 * longest - 1)?.t();
        let (distance_queries, distance_keys) =
            (used_distances(&self.distance_queries)?, used_distances(&self.distance_keys)?);
        let pick =
            |scores: Tensor, rows: &Tensor| scores.gather(&rows.broadcast_left(self.heads)?.contiguous()?, 2);
        let attend_within = |span: &Range<usize>| {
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
        let attended = Tensor::cat(&spans.iter().map(attend_within).collect::<Result<Vec<_>>>()?, 0)?;
        (hidden + attended.apply(&self.attention_out)?)?.apply(&self.attention_norm)
    }

    fn feed_forward(&self, hidden: &Tensor) -> Result<Tensor> {
        (hidden + hidden.apply(&self.up)?.apply(&gelu)?.apply(&self.down)?)?.apply(&self.norm)
    }
}
