//! Meaning as numbers: the embedder, the entailment model, and the index of ancestors' vectors.

mod embedder;
mod entailment;
mod index;
mod meter;

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::Context;
use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use tokenizers::{Tokenizer, TruncationParams};

pub use embedder::EMBEDDER;
pub use index::Index;
pub use meter::LEAN_METER;
#[cfg(test)]
pub use meter::Reading;

use self::embedder::Embedder;
use self::entailment::{ENTAILMENT_MODEL, Entailment};
use crate::llm::embedded::{compute, safetensors};
use crate::llm::hub::Hub;
use crate::llm::{Progress, Reporter};
use crate::measure::Inference;
use crate::sync::lock;

const CACHED_TEXTS: usize = 4_096;

/// A unit vector.
pub type Vector = Arc<[f32]>;

/// Both small models, with their answers cached by text.
pub struct Meaning {
    embedder: Arc<Embedder>,
    entailment: Arc<Entailment>,
    vectors: Cache<String, Vector>,
    inferences: Cache<(String, String), Inference>,
}

impl Meaning {
    pub async fn load(hub: &Hub, report: &Reporter) -> anyhow::Result<Self> {
        let files =
            (ModelFiles::fetch(hub, EMBEDDER).await?, ModelFiles::fetch(hub, ENTAILMENT_MODEL).await?);
        report(Progress::Loading { what: "the drift meters".into() });
        let (embedder, entailment) = compute(move || {
            Ok((
                files.0.load(embedder::MOST_TOKENS, Embedder::new)?,
                files.1.load(entailment::MOST_TOKENS, Entailment::new)?,
            ))
        })
        .await?;
        Ok(Self {
            embedder: Arc::new(embedder),
            entailment: Arc::new(entailment),
            vectors: Cache::default(),
            inferences: Cache::default(),
        })
    }

    pub async fn embed(&self, text: &str) -> anyhow::Result<Vector> {
        let embedder = self.embedder.clone();
        self.vectors.get_or_compute(text.to_owned(), move |text| embedder.embed(text)).await
    }

    async fn infer(&self, premise: &str, hypothesis: &str) -> anyhow::Result<Inference> {
        let entailment = self.entailment.clone();
        let pair = (premise.to_owned(), hypothesis.to_owned());
        self.inferences
            .get_or_compute(pair, move |(premise, hypothesis)| entailment.infer(premise, hypothesis))
            .await
    }
}

/// The three files of an encoder model.
struct ModelFiles {
    config: PathBuf,
    tokenizer: PathBuf,
    weights: PathBuf,
}

impl ModelFiles {
    async fn fetch(hub: &Hub, repo: &str) -> anyhow::Result<Self> {
        Ok(Self {
            config: hub.fetch(repo, "config.json").await?,
            tokenizer: hub.fetch(repo, "tokenizer.json").await?,
            weights: hub.fetch(repo, safetensors::WEIGHTS).await?,
        })
    }

    fn load<Config: serde::de::DeserializeOwned, Model>(
        self,
        most_tokens: usize,
        build: fn(&Config, Tokenizer, VarBuilder) -> candle_core::Result<Model>,
    ) -> anyhow::Result<Model> {
        let load = || {
            let mut tokenizer = safetensors::read_tokenizer(&self.tokenizer)?;
            // The embedder's tokenizer ships padding and cutting at 128, which is not how it was trained.
            let cut = TruncationParams { max_length: most_tokens, ..TruncationParams::default() };
            tokenizer.with_padding(None).with_truncation(Some(cut)).map_err(anyhow::Error::from_boxed)?;
            let weights = safetensors::map_weights(std::slice::from_ref(&self.weights))?;
            let weights = VarBuilder::from_backend(Box::new(weights), DType::F32, Device::Cpu);
            anyhow::Ok(build(&safetensors::read_json(&self.config)?, tokenizer, weights)?)
        };
        load().with_context(|| {
            format!(
                "a cached model is damaged; delete {} to download it again",
                self.config.with_file_name("").display()
            )
        })
    }
}

/// Bounded by starting over when full, which suits texts that either recur often or never.
struct Cache<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash + Send + 'static, V: Clone + Send + 'static> Cache<K, V> {
    async fn get_or_compute(
        &self,
        key: K,
        work: impl FnOnce(&K) -> anyhow::Result<V> + Send + 'static,
    ) -> anyhow::Result<V> {
        let entries = || lock(&self.0);
        if let Some(value) = entries().get(&key) {
            return Ok(value.clone());
        }
        let (value, key) = compute(move || Ok((work(&key)?, key))).await?;
        let mut entries = entries();
        if entries.len() >= CACHED_TEXTS {
            entries.clear();
        }
        entries.insert(key, value.clone());
        Ok(value)
    }
}

#[cfg(test)]
mod tests;
