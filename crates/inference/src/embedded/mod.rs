//! Implements [`Backend`] with a Llama or SmolLM3 model that runs in this process, on the CPU, with candle.

mod attention;
mod batch;
mod chat;
mod choice_scorer;
mod free_decoder;
mod gguf;
mod guided_decoder;
mod linear;
mod llama;
mod model_sizing;
mod model_source;
#[cfg(target_arch = "x86_64")]
mod q8_matmul;
mod row_ops;
pub(crate) mod safetensors;
mod sampler;
mod session;
mod worker;

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;

pub use self::model_sizing::{CANDIDATES, CandidateModel, available_memory};
pub use self::model_source::has_cached_weights;
pub use self::row_ops::dot;

use gilded_void_llm::{Backend, BackendError, Completion, Progress, ProgressCallback, Request};

use self::batch::Batch;
use self::guided_decoder::GuidedDecoder;
use self::session::LoadedModel;
use self::worker::ModelWorker;
use crate::compute::compute;
use crate::hub::{HubClient, HubError};

pub struct EmbeddedBackend {
    hub: HubClient,
    models: Mutex<HashMap<String, ModelWorker>>,
    /// Each takes a read of all the weights.
    digests: Mutex<HashMap<String, String>>,
    report: ProgressCallback,
}

impl EmbeddedBackend {
    pub fn new(hub: HubClient, report: ProgressCallback) -> Self {
        Self { hub, models: Mutex::default(), digests: Mutex::default(), report }
    }

    /// Fetches the largest default model that this machine can run and the hub serves, and returns its name.
    pub async fn default_model(&self) -> anyhow::Result<&'static str> {
        (self.report)(Progress::Loading { what: "a speed trial, to choose a model".into() });
        let mut candidates = compute(|| Ok(model_sizing::suitable())).await?.iter().peekable();
        while let Some(candidate) = candidates.next() {
            let Err(error) = model_source::locate(&self.hub, candidate.repo).await else {
                return Ok(candidate.repo);
            };
            match (candidates.peek(), error.downcast_ref()) {
                (Some(smaller), Some(HubError::Refused { .. } | HubError::Unreachable { .. })) => {
                    (self.report)(Progress::Notice(format!("Stepping down to {}: {error}.", smaller.repo)));
                }
                _ => return Err(error),
            }
        }
        anyhow::bail!("there is no default model")
    }

    /// The total time that the models have spent computing.
    pub fn busy_time(&self) -> Duration {
        self.models.lock().values().map(ModelWorker::busy_time).sum()
    }

    async fn load(&self, model: &str) -> anyhow::Result<()> {
        if self.models.lock().contains_key(model) {
            return Ok(());
        }
        let source = model_source::locate(&self.hub, model).await?;
        (self.report)(Progress::Loading { what: model.into() });
        let decoder = compute(move || {
            let (llama, chat) = source.load()?;
            llama.shape.check()?;
            Ok(GuidedDecoder::new(LoadedModel::new(Batch::new(llama), chat)))
        });
        let worker = ModelWorker::start(decoder.await?)?;
        self.models.lock().insert(model.into(), worker);
        Ok(())
    }
}

impl Backend for EmbeddedBackend {
    fn name(&self) -> String {
        "the embedded model".into()
    }

    /// Two Sovereigns and two Chronicles. Each holds a KV cache.
    fn default_slots(&self) -> usize {
        4
    }

    fn prepare<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Result<(), BackendError>> {
        Box::pin(async move {
            self.load(model)
                .await
                .map_err(|error| BackendError::Misconfigured(format!("cannot load {model}: {error:#}")))
        })
    }

    fn digest<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<String>> {
        Box::pin(async move {
            if let Some(digest) = self.digests.lock().get(model) {
                return Some(digest.clone());
            }
            let source = model_source::locate(&self.hub, model).await.ok()?;
            let digest = tokio::task::spawn_blocking(move || source.digest()).await.ok()?.ok()?;
            self.digests.lock().insert(model.into(), digest.clone());
            Some(digest)
        })
    }

    fn parameters<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<u64>> {
        Box::pin(async move { Some(self.models.lock().get(model)?.parameters) })
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Completion, BackendError>> {
        Box::pin(async move {
            let misconfigured = |why: String| {
                BackendError::Misconfigured(format!(
                    "{} failed ({why}). Choose another with --model",
                    request.model
                ))
            };
            let worker = self
                .models
                .lock()
                .get(&request.model)
                .cloned()
                .ok_or_else(|| misconfigured("it is not loaded".into()))?;
            let answer = worker.complete(request.clone()).await;
            answer
                .map_err(|error| error.downcast().unwrap_or_else(|error| misconfigured(format!("{error:#}"))))
        })
    }
}
