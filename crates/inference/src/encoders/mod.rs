//! Loads and runs the encoder models: one that embeds sentences, and three that classify entailment.

mod bart;
mod compact_linear;
mod deberta;
mod embedder;
mod loading;
mod weights_file;

use std::hash::Hash;
use std::num::NonZeroUsize;
use std::sync::Arc;

use candle_core::{Module, Tensor};
use lru::LruCache;
use parking_lot::Mutex;
use rten_simd::SimdUnaryOp;
use tokio::sync::OnceCell;

pub use embedder::EMBEDDER;

use self::bart::Bart;
use self::deberta::Deberta;
use self::embedder::Embedder;
use self::loading::ModelFiles;
use crate::compute::compute;
use crate::hub::HubClient;

/// The encoders that a world needs unless its scenario asks for another.
pub const DEFAULT_ENCODERS: [&str; 2] = [EMBEDDER, EntailmentModel::DebertaBase.repo()];
const CACHED_TEXTS: NonZeroUsize = NonZeroUsize::new(4_096).unwrap();

/// A unit vector.
pub type Embedding = Arc<[f32]>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntailmentModel {
    DebertaSmall,
    DebertaBase,
    BartLarge,
}

impl EntailmentModel {
    pub const fn repo(self) -> &'static str {
        match self {
            Self::DebertaSmall => "cross-encoder/nli-deberta-v3-small",
            Self::DebertaBase => "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
            Self::BartLarge => "facebook/bart-large-mnli",
        }
    }
}

/// A premise and a hypothesis.
type Pair = (String, String);

/// An entailment model's logits.
#[derive(Debug, Clone, Copy)]
pub struct EntailmentLogits {
    pub contradiction: f32,
    pub entailment: f32,
    pub neutral: f32,
}

impl EntailmentLogits {
    /// How far contradiction exceeds entailment. In logits, because most of the probability is neutral.
    pub fn contradiction_margin(self) -> f64 {
        f64::from(self.contradiction - self.entailment)
    }

    /// Whether the probability of entailment is over one half.
    pub fn is_entailed(self) -> bool {
        (self.contradiction - self.entailment).exp() + (self.neutral - self.entailment).exp() < 1.0
    }
}

trait EntailmentClassifier: Send + Sync {
    fn infer(&self, pairs: &[Pair]) -> anyhow::Result<Vec<EntailmentLogits>>;

    /// The mean of the tokens' states after the first `layers` layers.
    fn mean_state(&self, pair: &Pair, layers: usize) -> anyhow::Result<Vec<f32>>;
}

/// Projects tokens, and splits the result by head: `[heads, tokens, size / heads]`.
fn split_heads(tokens: &Tensor, projection: &impl Module, heads: usize) -> candle_core::Result<Tensor> {
    tokens.apply(projection)?.reshape((tokens.dim(0)?, heads, ()))?.transpose(0, 1)?.contiguous()
}

/// candle's own GELU takes one number at a time, and wakes a second thread pool to do it.
fn gelu(input: &Tensor) -> candle_core::Result<Tensor> {
    let mut values = input.flatten_all()?.to_vec1::<f32>()?;
    rten_vecmath::Gelu {}.map_mut(&mut values);
    Tensor::from_vec(values, input.shape(), input.device())
}

/// The embedder and one entailment model, with their answers cached by text. Each is loaded when it is
/// first asked.
pub struct Encoders {
    embedder_files: ModelFiles,
    embedder: OnceCell<Arc<Embedder>>,
    entailment_model: EntailmentModel,
    entailment_files: ModelFiles,
    entailment: OnceCell<Arc<dyn EntailmentClassifier>>,
    vectors: Cache<String, Embedding>,
    inferences: Cache<Vec<Pair>, Vec<EntailmentLogits>>,
    states: Cache<(Pair, usize), Arc<[f32]>>,
}

impl Encoders {
    pub async fn fetch(hub: &HubClient, model: EntailmentModel) -> anyhow::Result<Self> {
        Ok(Self {
            embedder_files: ModelFiles::fetch(hub, EMBEDDER).await?,
            embedder: OnceCell::new(),
            entailment_model: model,
            entailment_files: ModelFiles::fetch(hub, model.repo()).await?,
            entailment: OnceCell::new(),
            vectors: Cache::default(),
            inferences: Cache::default(),
            states: Cache::default(),
        })
    }

    pub async fn embed(&self, text: &str) -> anyhow::Result<Embedding> {
        let load = || {
            let files = self.embedder_files.clone();
            compute(|| Ok(Arc::new(files.load(embedder::MAX_TOKENS, Embedder::new)?)))
        };
        let embedder = self.embedder.get_or_try_init(load).await?.clone();
        self.vectors.get_or_compute(text.to_owned(), move |text| embedder.embed(text)).await
    }

    /// Classifies premise and hypothesis pairs. Rounding depends on the whole batch, so it is cached whole.
    pub async fn infer(&self, pairs: Vec<Pair>) -> anyhow::Result<Vec<EntailmentLogits>> {
        let entailment = self.entailment().await?;
        self.inferences.get_or_compute(pairs, move |pairs| entailment.infer(pairs)).await
    }

    /// The mean of a pair's token states after the first `layers` layers of the entailment model.
    pub async fn mean_state(&self, pair: Pair, layers: usize) -> anyhow::Result<Arc<[f32]>> {
        let entailment = self.entailment().await?;
        self.states
            .get_or_compute((pair, layers), move |(pair, _)| Ok(entailment.mean_state(pair, layers)?.into()))
            .await
    }

    async fn entailment(&self) -> anyhow::Result<Arc<dyn EntailmentClassifier>> {
        let load = || {
            let (model, files) = (self.entailment_model, self.entailment_files.clone());
            compute(move || -> anyhow::Result<Arc<dyn EntailmentClassifier>> {
                Ok(match model {
                    EntailmentModel::DebertaSmall | EntailmentModel::DebertaBase => {
                        Arc::new(files.load(deberta::MAX_TOKENS, Deberta::new)?)
                    }
                    EntailmentModel::BartLarge => Arc::new(files.load(bart::MAX_TOKENS, Bart::new)?),
                })
            })
        };
        self.entailment.get_or_try_init(load).await.cloned()
    }
}

struct Cache<K, V>(Mutex<LruCache<K, V>>);

impl<K: Eq + Hash, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(CACHED_TEXTS)))
    }
}

impl<K: Eq + Hash + Send + 'static, V: Clone + Send + 'static> Cache<K, V> {
    async fn get_or_compute(
        &self,
        key: K,
        work: impl FnOnce(&K) -> anyhow::Result<V> + Send + 'static,
    ) -> anyhow::Result<V> {
        if let Some(value) = self.0.lock().get(&key) {
            return Ok(value.clone());
        }
        let (value, key) = compute(move || Ok((work(&key)?, key))).await?;
        self.0.lock().put(key, value.clone());
        Ok(value)
    }
}
