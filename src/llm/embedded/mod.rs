//! A Llama-architecture model in this process, on the processor, through candle.

mod attention;
mod ballot;
mod batch;
mod chat;
mod gguf;
mod guide;
mod linear;
mod llama;
mod rows;
pub mod safetensors;
mod sampler;
mod session;
mod sizing;
mod source;
#[cfg(target_arch = "x86_64")]
mod tiles;
mod worker;

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use futures_util::future::BoxFuture;

pub use self::rows::dot;
pub use self::sizing::CANDIDATES;

use self::batch::Batch;
use self::guide::Guide;
use self::session::Model;
use self::source::Source;
use self::worker::Worker;
use super::compute::compute;
use super::hub::{Hub, HubError};
use super::{Backend, Completion, Failure, Progress, Reporter, Request};
use crate::sync::lock;

pub struct Embedded {
    hub: Hub,
    models: Mutex<HashMap<String, Worker>>,
    report: Reporter,
}

impl Embedded {
    pub fn new(hub: Hub, report: Reporter) -> Self {
        Self { hub, models: Mutex::default(), report }
    }

    /// Fetches the largest SmolLM2 that this machine can run and the hub will give, and names it.
    pub async fn default_model(&self) -> anyhow::Result<&'static str> {
        (self.report)(Progress::Loading { what: "a speed trial, to choose a model".into() });
        let mut candidates = compute(|| Ok(sizing::suitable())).await?.iter().peekable();
        while let Some(candidate) = candidates.next() {
            let Err(error) = source::locate(&self.hub, candidate.repo).await else {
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

    /// How long the models have had the processor.
    pub fn busy(&self) -> Duration {
        lock(&self.models).values().map(Worker::busy).sum()
    }

    async fn load(&self, model: &str) -> anyhow::Result<()> {
        if lock(&self.models).contains_key(model) {
            return Ok(());
        }
        let source = source::locate(&self.hub, model).await?;
        (self.report)(Progress::Loading { what: model.into() });
        let guide = compute(move || {
            let (llama, chat) = match source {
                Source::Folder(folder) => safetensors::load(&folder)?,
                Source::Gguf(file) => gguf::load(&file)?,
            };
            llama.shape.check()?;
            Ok(Guide::new(Model::new(Batch::new(llama), chat)))
        });
        let worker = Worker::start(guide.await?)?;
        lock(&self.models).insert(model.into(), worker);
        Ok(())
    }
}

impl Backend for Embedded {
    fn name(&self) -> String {
        "the embedded model".into()
    }

    fn is_guided(&self) -> bool {
        true
    }

    /// Two rulers and their chroniclers. Each holds a KV cache.
    fn default_slots(&self) -> usize {
        4
    }

    fn prepare<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Result<(), Failure>> {
        Box::pin(async move {
            self.load(model)
                .await
                .map_err(|error| Failure::Misconfigured(format!("cannot load {model}: {error:#}")))
        })
    }

    fn digest<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<String>> {
        Box::pin(async move {
            let source = source::locate(&self.hub, model).await.ok()?;
            tokio::task::spawn_blocking(move || source.digest()).await.ok()?.ok()
        })
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Completion, Failure>> {
        Box::pin(async move {
            let broken = |why: String| {
                Failure::Misconfigured(format!(
                    "{} failed ({why}). Choose another with --model",
                    request.model
                ))
            };
            let worker = lock(&self.models)
                .get(&request.model)
                .cloned()
                .ok_or_else(|| broken("it is not loaded".into()))?;
            let answer = worker.answer(request.clone()).await;
            answer.map_err(|error| error.downcast().unwrap_or_else(|error| broken(format!("{error:#}"))))
        })
    }
}
