//! Fetches an encoder's files from the hub and loads them.

use std::io::ErrorKind;
use std::path::PathBuf;

use tokenizers::{Tokenizer, TruncationParams};

use super::weights_file::WeightsFile;
use crate::embedded::safetensors;
use crate::hub::HubClient;

/// The three files of an encoder model.
#[derive(Clone)]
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
        build: fn(&Config, Tokenizer, WeightsFile) -> candle_core::Result<Model>,
    ) -> anyhow::Result<Model> {
        let load = || {
            let mut tokenizer = safetensors::read_tokenizer(&self.tokenizer)?;
            // The embedder's tokenizer file pads and truncates to 128, which is not how it was trained.
            let truncation = TruncationParams { max_length: max_tokens, ..TruncationParams::default() };
            tokenizer
                .with_padding(None)
                .with_truncation(Some(truncation))
                .map_err(anyhow::Error::from_boxed)?;
            let weights = WeightsFile::open(&self.weights)?;
            anyhow::Ok(build(&gilded_void_platform::files::read_json(&self.config)?, tokenizer, weights)?)
        };
        load().map_err(|error| {
            // candle hides an I/O error's kind, and keeps only its text.
            let remedy = if format!("{error:#}").contains(&ErrorKind::OutOfMemory.to_string()) {
                "there is not enough memory for the meters; close other programs, or raise the limit".into()
            } else {
                let folder = self.config.with_file_name("");
                format!("a cached model is damaged; delete {} to download it again", folder.display())
            };
            error.context(remedy)
        })
    }
}
