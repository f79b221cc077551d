//! Meaning as numbers: the embedder, the entailment model, and the index of ancestors' vectors.

mod bart;
mod deberta;
mod embedder;
mod index;
mod loading;
mod meter;

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use candle_core::Tensor;
use candle_nn::Linear;

pub use embedder::EMBEDDER;
pub use index::Index;
#[cfg(test)]
pub use meter::Reading;
pub use meter::meter_name;

use self::bart::Bart;
use self::deberta::Deberta;
use self::embedder::Embedder;
use self::loading::ModelFiles;
use crate::llm::hub::Hub;
use crate::llm::{Progress, Reporter, compute};
use crate::measure::Inference;
use crate::sync::lock;
use crate::world::scenario::LeanMeter;

/// The models that every run needs.
pub const METERS: [&str; 2] = [EMBEDDER, deberta::MODEL];
const CACHED_TEXTS: usize = 4_096;

/// A unit vector.
pub type Vector = Arc<[f32]>;

trait Entailment: Send + Sync {
    /// For each pair of a premise and a hypothesis.
    fn infer(&self, pairs: &[(String, String)]) -> anyhow::Result<Vec<Inference>>;
}

/// Projects tokens, and gives each head its share: `[heads, tokens, size / heads]`.
fn split_heads(tokens: &Tensor, projection: &Linear, heads: usize) -> candle_core::Result<Tensor> {
    tokens.apply(projection)?.reshape((tokens.dim(0)?, heads, ()))?.transpose(0, 1)?.contiguous()
}

/// The embedder and one entailment model, with their answers cached by text.
pub struct Meaning {
    embedder: Arc<Embedder>,
    meter: LeanMeter,
    entailment: Arc<dyn Entailment>,
    vectors: Cache<String, Vector>,
    inferences: Cache<Vec<(String, String)>, Vec<Inference>>,
}

impl Meaning {
    pub async fn load(hub: &Hub, report: &Reporter, meter: LeanMeter) -> anyhow::Result<Self> {
        let model = match meter {
            LeanMeter::Quick => deberta::MODEL,
            LeanMeter::Thorough => bart::MODEL,
        };
        let files = (ModelFiles::fetch(hub, EMBEDDER).await?, ModelFiles::fetch(hub, model).await?);
        report(Progress::Loading { what: "the drift meters".into() });
        compute(move || {
            let entailment: Arc<dyn Entailment> = match meter {
                LeanMeter::Quick => Arc::new(files.1.load(deberta::MOST_TOKENS, Deberta::new)?),
                LeanMeter::Thorough => Arc::new(files.1.load(bart::MOST_TOKENS, Bart::new)?),
            };
            let embedder = Arc::new(files.0.load(embedder::MOST_TOKENS, Embedder::new)?);
            Ok(Self { embedder, meter, entailment, vectors: Cache::default(), inferences: Cache::default() })
        })
        .await
    }

    pub async fn embed(&self, text: &str) -> anyhow::Result<Vector> {
        let embedder = self.embedder.clone();
        self.vectors.get_or_compute(text.to_owned(), move |text| embedder.embed(text)).await
    }

    /// Rounding depends on what is read together, so the cache holds a batch as a whole.
    async fn infer(&self, pairs: Vec<(String, String)>) -> anyhow::Result<Vec<Inference>> {
        let entailment = self.entailment.clone();
        self.inferences.get_or_compute(pairs, move |pairs| entailment.infer(pairs)).await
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
