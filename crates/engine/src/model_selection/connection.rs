//! Connects a chosen model to its back end.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use gilded_void_core::history::{ModelAssignment, ModelSpec};
use gilded_void_core::world::ScriptedPolicy;
use gilded_void_core::world::scenario::{BackendKind, KeyVariable};
use gilded_void_llm::ollama::Ollama;
use gilded_void_llm::openai::{self, OpenAi};
use gilded_void_llm::{ApiKey, Backend, BackendError, Request, RequestPool, ServerUrl};
use gilded_void_servers::LlamaServer;
use gilded_void_text::suggestion;

use super::ModelSelector;
use crate::mind::Responder;

/// A model with fewer parameters cannot write meaningful JSON, so the program begins its sentences.
pub(super) const MIN_FREE_PARAMETERS: u64 = 600_000_000;

impl ModelSelector<'_> {
    pub(super) async fn responder(&self, spec: &ModelSpec, temperature: f64) -> anyhow::Result<Responder> {
        let Some(pool) = self.pool(spec)? else { return self.script(&spec.model) };
        if self.waits_for_server {
            pool.retry_during_outage(|| pool.backend().prepare(&spec.model)).await
        } else {
            pool.backend().prepare(&spec.model).await
        }?;
        let is_guided = match self.model_options.samples_as_format_1 {
            true => spec.backend == BackendKind::Embedded,
            false => {
                pool.backend().parameters(&spec.model).await.is_some_and(|size| size < MIN_FREE_PARAMETERS)
            }
        };
        // A penalty also falls on the prompt's last words, which are the names that a free reply must use.
        let repeat_penalty = (!is_guided && !self.model_options.samples_as_format_1).then_some(1.0);
        Ok(Responder::Model { pool, model: spec.model.clone(), temperature, is_guided, repeat_penalty })
    }

    /// Makes one small request, with no retry. Returns the back end's name and the time that the reply took.
    pub async fn try_model(&self, spec: &ModelSpec) -> anyhow::Result<(String, Duration)> {
        let pool = self.pool(spec)?.context("a script has no model to ask")?;
        pool.backend().prepare(&spec.model).await?;
        let started = std::time::Instant::now();
        pool.backend().complete(&Request::greeting(&spec.model)).await?;
        Ok((pool.backend().name(), started.elapsed()))
    }

    /// The digests of an assignment's models on Ollama, by name.
    pub async fn digests(&self, assignment: &ModelAssignment) -> BTreeMap<String, String> {
        let mut digests = BTreeMap::new();
        for spec in [&assignment.sovereign, &assignment.narrator].into_iter().chain(&assignment.background) {
            if spec.backend == BackendKind::Ollama
                && let Ok(Some(pool)) = self.pool(spec)
                && let Some(digest) = pool.backend().digest(&spec.model).await
            {
                digests.insert(spec.model.clone(), gilded_void_text::clip(&digest, 100));
            }
        }
        digests
    }

    /// Finds the back end of a URL that was given without one. The world saves the answer, so an unreachable
    /// server is an error rather than a guess.
    pub async fn kind_of_server(&self, url: &str) -> anyhow::Result<BackendKind> {
        if Ollama::new(Some(url))?.missing_models(&[]).await.is_ok() {
            return Ok(BackendKind::Ollama);
        }
        let keyless = OpenAi::new(ServerUrl::parse(url, openai::DEFAULT_PORT)?, ApiKey::default())?;
        match keyless.list_models().await {
            Err(BackendError::Outage { reason, .. }) => {
                bail!("{reason}. Its kind is unknown until it answers or --backend names it")
            }
            _ => Ok(BackendKind::Openai),
        }
    }

    pub(super) fn openai(
        &self,
        address: Option<&str>,
        key_env: Option<&KeyVariable>,
    ) -> anyhow::Result<OpenAi> {
        let url = ServerUrl::parse(address.unwrap_or_default(), openai::DEFAULT_PORT)?;
        let key = self.key_for(&url, &key_env.cloned().unwrap_or_default())?;
        Ok(OpenAi::new(url, key)?)
    }

    /// `None` for a script.
    fn pool(&self, spec: &ModelSpec) -> anyhow::Result<Option<Arc<RequestPool>>> {
        let (models, slots) = (self.shared_models, self.model_options.parallel);
        // The last part keeps apart the back ends that would otherwise have one name.
        let (backend, slots, distinction): (Arc<dyn Backend>, _, _) =
            match (spec.backend, spec.url.as_deref()) {
                (BackendKind::Scripted, _) => return Ok(None),
                (BackendKind::Embedded, _) => (models.embedded.clone(), None, ""),
                (BackendKind::Ollama, None) => (models.local_ollama(slots)?, slots, ""),
                (BackendKind::Ollama, url) => (Arc::new(Ollama::new(url)?), slots, ""),
                (BackendKind::Llama, _) => {
                    let server =
                        LlamaServer::new(&spec.model, slots, models.hub.clone(), models.on_progress.clone());
                    (Arc::new(server), slots, spec.model.as_str())
                }
                (BackendKind::Openai, url) => {
                    let key_env = spec.key_env.as_ref();
                    (Arc::new(self.openai(url, key_env)?), slots, key_env.map_or("", KeyVariable::as_str))
                }
            };
        Ok(Some(models.pool(backend, distinction, slots)))
    }

    fn script(&self, name: &str) -> anyhow::Result<Responder> {
        if let Some(ruler) = self.model_options.custom_ruler.clone().filter(|ruler| ruler.name() == name) {
            return Ok(Responder::Custom(ruler));
        }
        let policy = ScriptedPolicy::named(name).with_context(|| {
            let hint = suggestion(name, ScriptedPolicy::NAMES.split(", "));
            format!("no script is named {name}.{hint} Choose {}", ScriptedPolicy::NAMES)
        })?;
        Ok(Responder::Script { policy, name: name.to_lowercase() })
    }
}
