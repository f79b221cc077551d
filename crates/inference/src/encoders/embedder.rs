//! Embeds sentences as unit vectors.

use anyhow::ensure;
use candle_core::{Device, Tensor};
use candle_transformers::models::bert::{BertModel, Config};
use tokenizers::Tokenizer;

use super::Embedding;
use super::weights_file::WeightsFile;

pub const EMBEDDER: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// Longer texts are truncated to this many tokens, special tokens included.
pub const MAX_TOKENS: usize = 256;

pub struct Embedder {
    model: BertModel,
    tokenizer: Tokenizer,
}

impl Embedder {
    pub fn new(config: &Config, tokenizer: Tokenizer, weights: WeightsFile) -> candle_core::Result<Self> {
        Ok(Self { model: BertModel::load(weights.builder(), config)?, tokenizer })
    }

    /// One text at a time, so that a vector never depends on what it was batched with.
    pub fn embed(&self, text: &str) -> anyhow::Result<Embedding> {
        ensure!(!text.trim().is_empty(), "an empty text has no meaning to embed");
        let encoding = self.tokenizer.encode_fast(text, true).map_err(anyhow::Error::from_boxed)?;
        let tokens = Tensor::new(encoding.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        let mean = self.model.forward(&tokens, &tokens.zeros_like()?, None)?.mean(1)?.squeeze(0)?;
        Ok(mean.broadcast_div(&mean.sqr()?.sum_all()?.sqrt()?)?.to_vec1::<f32>()?.into())
    }
}
