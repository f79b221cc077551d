//! Implements a BART entailment classifier, which candle lacks.

use candle_core::{Device, IndexOp, Result, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use serde::Deserialize;
use tokenizers::Tokenizer;

use super::weights_file::WeightsFile;
use super::{EntailmentClassifier, EntailmentLogits, Pair, gelu};

pub const MAX_TOKENS: usize = 256;
/// The first rows of its table of positions are unused.
const FIRST_POSITION: usize = 2;
const EPSILON: f64 = 1e-5;

/// The encoder and the decoder have the same shape.
#[derive(Deserialize)]
pub struct Config {
    vocab_size: usize,
    d_model: usize,
    encoder_ffn_dim: usize,
    encoder_layers: usize,
    encoder_attention_heads: usize,
    max_position_embeddings: usize,
    decoder_start_token_id: u32,
}

pub struct Bart {
    tokenizer: Tokenizer,
    start: u32,
    embeddings: Embedding,
    encoder: LayerStack,
    decoder: LayerStack,
    pooler: Linear,
    classifier: Linear,
}

struct LayerStack {
    positions: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    self_attention: Attention,
    /// Only in the decoder.
    cross_attention: Option<Attention>,
    up: Linear,
    down: Linear,
    norm: LayerNorm,
}

struct Attention {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    out: Linear,
    norm: LayerNorm,
}

impl Bart {
    pub fn new(config: &Config, tokenizer: Tokenizer, file: WeightsFile) -> Result<Self> {
        let weights = file.builder();
        let (size, mlp_size) = (config.d_model, config.encoder_ffn_dim);
        let attention = |at: &VarBuilder, name: &str| -> Result<Attention> {
            let project = |part: &str| linear(size, size, at.pp(name).pp(part));
            Ok(Attention {
                heads: config.encoder_attention_heads,
                query: project("q_proj")?,
                key: project("k_proj")?,
                value: project("v_proj")?,
                out: project("out_proj")?,
                norm: layer_norm(size, EPSILON, at.pp(format!("{name}_layer_norm")))?,
            })
        };
        let layer = |at: VarBuilder, is_decoder: bool| {
            Ok(Layer {
                self_attention: attention(&at, "self_attn")?,
                cross_attention: is_decoder.then(|| attention(&at, "encoder_attn")).transpose()?,
                up: linear(size, mlp_size, at.pp("fc1"))?,
                down: linear(mlp_size, size, at.pp("fc2"))?,
                norm: layer_norm(size, EPSILON, at.pp("final_layer_norm"))?,
            })
        };
        let stack = |at: VarBuilder, is_decoder| -> Result<LayerStack> {
            Ok(LayerStack {
                positions: at
                    .get((config.max_position_embeddings + FIRST_POSITION, size), "embed_positions.weight")?,
                norm: layer_norm(size, EPSILON, at.pp("layernorm_embedding"))?,
                layers: (0..config.encoder_layers)
                    .map(|depth| layer(at.pp("layers").pp(depth), is_decoder))
                    .collect::<Result<_>>()?,
            })
        };
        Ok(Self {
            tokenizer,
            start: config.decoder_start_token_id,
            embeddings: embedding(config.vocab_size, size, weights.pp("model.shared"))?,
            encoder: stack(weights.pp("model.encoder"), false)?,
            decoder: stack(weights.pp("model.decoder"), true)?,
            pooler: linear(size, size, weights.pp("classification_head.dense"))?,
            classifier: linear(size, 3, weights.pp("classification_head.out_proj"))?,
        })
    }

    /// The decoder reads the same tokens shifted right by one, and its last state is classified.
    fn classify(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let shifted: Vec<u32> =
            [self.start].into_iter().chain(tokens.iter().copied()).take(tokens.len()).collect();
        let embed = |tokens: &[u32]| Tensor::new(tokens, &Device::Cpu)?.apply(&self.embeddings);
        let encoded = self.encoder.forward(&embed(tokens)?, None)?;
        let decoded = self.decoder.forward(&embed(&shifted)?, Some(&encoded))?;
        let last = decoded.i(tokens.len().saturating_sub(1)..)?;
        last.apply(&self.pooler)?.tanh()?.apply(&self.classifier)?.flatten_all()?.to_vec1()
    }
}

impl EntailmentClassifier for Bart {
    fn infer(&self, pairs: &[Pair]) -> anyhow::Result<Vec<EntailmentLogits>> {
        let infer = |(premise, hypothesis): &Pair| {
            let encoding = self
                .tokenizer
                .encode_fast((premise.as_str(), hypothesis.as_str()), true)
                .map_err(anyhow::Error::from_boxed)?;
            let logits = self.classify(encoding.get_ids())?;
            // The order of this model's labels.
            Ok(EntailmentLogits { contradiction: logits[0], neutral: logits[1], entailment: logits[2] })
        };
        pairs.iter().map(infer).collect()
    }

    fn mean_state(&self, _: &Pair, _: usize) -> anyhow::Result<Vec<f32>> {
        anyhow::bail!("no meter reads the inner state of BART")
    }
}

impl LayerStack {
    fn forward(&self, embeddings: &Tensor, encoded: Option<&Tensor>) -> Result<Tensor> {
        let count = embeddings.dim(0)?;
        // In the decoder, a token cannot attend to later tokens.
        let mask_value = |cell: usize| {
            if encoded.is_some() && cell % count > cell / count { f32::NEG_INFINITY } else { 0.0 }
        };
        let mask =
            Tensor::from_iter((0..count * count).map(mask_value), &Device::Cpu)?.reshape((count, count))?;
        let mut hidden =
            (embeddings + self.positions.narrow(0, FIRST_POSITION, count)?)?.apply(&self.norm)?;
        for layer in &self.layers {
            hidden = layer.self_attention.forward(&hidden, &hidden, &mask)?;
            if let Some((attention, encoded)) = layer.cross_attention.as_ref().zip(encoded) {
                hidden = attention.forward(&hidden, encoded, &mask.zeros_like()?)?;
            }
            hidden =
                (&hidden + hidden.apply(&layer.up)?.apply(&gelu)?.apply(&layer.down)?)?.apply(&layer.norm)?;
        }
        Ok(hidden)
    }
}

impl Attention {
    fn forward(&self, hidden: &Tensor, context: &Tensor, mask: &Tensor) -> Result<Tensor> {
        let split = |input: &Tensor, projection| super::split_heads(input, projection, self.heads);
        let query = split(hidden, &self.query)?;
        let scores = (query.matmul(&split(context, &self.key)?.t()?)? / (query.dim(2)? as f64).sqrt())?;
        let weights = candle_nn::ops::softmax_last_dim(&scores.broadcast_add(mask)?)?;
        let attended =
            weights.matmul(&split(context, &self.value)?)?.transpose(0, 1)?.reshape(hidden.shape())?;
        (hidden + attended.apply(&self.out)?)?.apply(&self.norm)
    }
}
