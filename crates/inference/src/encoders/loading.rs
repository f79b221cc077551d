//! Fetches an encoder's files from the hub and loads them.

use std::path::PathBuf;

use anyhow::Context;
use candle_core::safetensors::MmapedSafetensors;
use candle_core::{DType, Device, Shape, Tensor};
use candle_nn::var_builder::SimpleBackend;
use candle_nn::{Init, VarBuilder};
use tokenizers::{Tokenizer, TruncationParams};

use crate::embedded::safetensors;
use crate::hub::HubClient;

/// The three files of an encoder model.
pub struct ModelFiles {
    config: PathBuf,
    tokenizer: PathBuf,
    weights: PathBuf,
}

impl ModelFiles {
    pub async fn fetch(hub: &HubClient, repo: &str) -> anyhow::Result<Self> {
        Ok(Self {
            config: hub.fetch(repo, "config.json").await?,
            tokenizer: hub.fetch(repo, "tokenizer.json").await?,
            weights: hub.fetch(repo, safetensors::WEIGHTS).await?,
        })
    }

    pub fn load<Config: serde::de::DeserializeOwned, Model>(
        self,
        max_tokens: usize,
        build: fn(&Config, Tokenizer, VarBuilder) -> candle_core::Result<Model>,
    ) -> anyhow::Result<Model> {
        let load = || {
            let mut tokenizer = safetensors::read_tokenizer(&self.tokenizer)?;
            // The embedder's tokenizer file pads and truncates to 128, which is not how it was trained.
            let truncation = TruncationParams { max_length: max_tokens, ..TruncationParams::default() };
            tokenizer
                .with_padding(None)
                .with_truncation(Some(truncation))
                .map_err(anyhow::Error::from_boxed)?;
            let weights = safetensors::map_weights(std::slice::from_ref(&self.weights))?;
            let weights =
                VarBuilder::from_backend(Box::new(ColumnMajorWeights(weights)), DType::F32, Device::Cpu);
            anyhow::Ok(build(&gilded_void_platform::files::read_json(&self.config)?, tokenizer, weights)?)
        };
        load().with_context(|| {
            format!(
                "a cached model is damaged; delete {} to download it again",
                self.config.with_file_name("").display()
            )
        })
    }
}

/// Stores each layer's matrix in column-major order. In row-major order, packing it for a product with
/// a sentence's few tokens takes longer than the product.
struct ColumnMajorWeights(MmapedSafetensors);

impl SimpleBackend for ColumnMajorWeights {
    fn get(
        &self,
        shape: Shape,
        name: &str,
        init: Init,
        dtype: DType,
        device: &Device,
    ) -> candle_core::Result<Tensor> {
        let tensor = SimpleBackend::get(&self.0, shape, name, init, dtype, device)?;
        let is_embedding_table = name.contains("embed") || name.contains("shared");
        if tensor.rank() == 2 && !is_embedding_table { tensor.t()?.contiguous()?.t() } else { Ok(tensor) }
    }

    fn get_unchecked(&self, name: &str, dtype: DType, device: &Device) -> candle_core::Result<Tensor> {
        self.0.get_unchecked(name, dtype, device)
    }

    fn contains_tensor(&self, name: &str) -> bool {
        self.0.contains_tensor(name)
    }
}
