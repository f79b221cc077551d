//! Chooses a world's models, and fills the gaps in what the user asked for.

mod connection;
mod first_run;
mod keys;
mod pull;
mod roles;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::bail;
use gilded_void_core::history::{ModelAssignment, ModelSpec};
use gilded_void_core::world::scenario::{BackendKind, MindKind, ModelChoice};
use gilded_void_core::world::{ScriptedPolicy, Tick};
use gilded_void_llm::{RequestPool, ServerUrl, ollama, openai};
use gilded_void_servers::{FreeMemory, GEMMA_1B, GEMMA_4B};

pub use keys::KeyGrant;

use super::SharedModels;
use crate::mind::CustomRuler;

/// The models that the user asked for. Anything left unset keeps the world's last setting.
#[derive(Clone, Default)]
pub struct ModelOptions {
    pub sovereign: ModelChoice,
    pub narrator_model: Option<String>,
    /// Uses a script for the narration, which no ruler sees.
    pub has_scripted_narrators: bool,
    pub parallel: Option<usize>,
    pub mind: Option<MindKind>,
    pub background: ModelChoice,
    pub review: Option<bool>,
    /// Hosts that may be sent a key, besides those in `sovereign` and `background`.
    pub key_grants: Vec<KeyGrant>,
    /// Downloads missing models and newer versions of models, without asking.
    pub pulls: bool,
    /// Whether somebody is there to answer a `SetupQuestion`.
    pub may_ask: bool,
    /// Guides every embedded model and no other, and leaves a server's sampling alone, as format 1 did.
    pub samples_as_format_1: bool,
    /// A library user's ruler. It is chosen by its name, as a built-in script is.
    pub custom_ruler: Option<Arc<dyn CustomRuler>>,
}

impl ModelOptions {
    pub fn is_empty(&self) -> bool {
        [&self.sovereign, &self.background].iter().all(|choice| **choice == ModelChoice::default())
            && self.narrator_model.is_none()
            && self.mind.is_none()
            && self.review.is_none()
            && self.key_grants.is_empty()
            && !self.pulls
    }
}

pub struct ModelSelector<'a> {
    pub shared_models: &'a SharedModels,
    pub model_options: ModelOptions,
    /// Whether to wait for a server that is down at the start, rather than fail at once.
    pub waits_for_server: bool,
}

impl ModelSelector<'_> {
    /// Chooses the world's models from the options, then the last assignment, then the defaults.
    pub async fn choose(
        &self,
        last: Option<&ModelAssignment>,
        tick: Tick,
    ) -> anyhow::Result<ModelAssignment> {
        let mut requested = self.model_options.sovereign.clone();
        let backend = match (requested.backend, last, &requested.url, &requested.model) {
            (Some(backend), ..) => backend,
            (None, Some(last), ..) => self.backend_beside(&requested, &last.sovereign).await?,
            (None, None, ..) if requested.key_env.is_some() => BackendKind::Openai,
            (None, _, Some(url), _) => self.kind_of_server(url).await?,
            (None, _, None, Some(model)) => self.backend_for_model(model).await?,
            (None, _, None, None) => {
                let (backend, model) = self.first_backend().await?;
                requested.model = model;
                backend
            }
        };
        let mind = self.model_options.mind.or(last.map(|assignment| assignment.mind)).unwrap_or_default();
        let review =
            self.model_options.review.or(last.map(|assignment| assignment.review)).unwrap_or_default();
        let kept_background =
            last.and_then(|assignment| assignment.background.as_ref()).filter(|_| requested.model.is_none());
        let last = last.filter(|assignment| assignment.sovereign.backend == backend);
        let sovereign =
            self.resolve(&requested, backend, last.map(|assignment| &assignment.sovereign)).await?;
        let narrator_model = match (&self.model_options.narrator_model, last) {
            (Some(model), _) => persistent_model_name(backend, model),
            _ if requested.model.is_some() => sovereign.model.clone(),
            (None, Some(assignment)) if assignment.narrator.backend == backend => {
                assignment.narrator.model.clone()
            }
            (None, None) if backend == BackendKind::Ollama => GEMMA_1B.ollama_name.into(),
            (None, None) if backend == BackendKind::Llama => {
                FreeMemory::measure().await.recommended()[1].hub_name.into()
            }
            (None, _) => sovereign.model.clone(),
        };
        let narrator = match self.model_options.has_scripted_narrators {
            true => ModelSpec {
                backend: BackendKind::Scripted,
                url: None,
                model: "steward".into(),
                key_env: None,
            },
            false => ModelSpec { model: narrator_model, ..sovereign.clone() },
        };
        let background = match &self.model_options.background {
            choice if *choice == ModelChoice::default() => kept_background.cloned(),
            choice => Some(self.resolve_with_fallback(choice, kept_background.unwrap_or(&sovereign)).await?),
        };
        Ok(ModelAssignment { tick, sovereign, narrator, mind, background, review, digests: BTreeMap::new() })
    }

    /// Guesses the back end from a model's name.
    async fn backend_for_model(&self, model: &str) -> anyhow::Result<BackendKind> {
        let ollama = self.shared_models.local_ollama(self.model_options.parallel)?;
        let is_local_or_hub = model.contains(['/', '\\']) || Path::new(model).exists();
        // Ollama's own names may have a slash too, so one that is running is asked.
        let client = if is_local_or_hub { ollama.client() } else { ollama.started().await? };
        Ok(match client.missing_models(&[model]).await {
            Ok(missing) if missing.is_empty() => BackendKind::Ollama,
            _ if is_local_or_hub => BackendKind::Embedded,
            _ if ScriptedPolicy::named(model).is_some() => {
                bail!("that --model is a script, not a model. To use it, add --backend scripted")
            }
            _ => BackendKind::Ollama,
        })
    }

    /// The back end that `choice` names or implies, and otherwise that of `fallback`.
    async fn backend_beside(
        &self,
        choice: &ModelChoice,
        fallback: &ModelSpec,
    ) -> anyhow::Result<BackendKind> {
        Ok(match (choice.backend, &choice.url, fallback.backend) {
            (Some(backend), ..) => backend,
            _ if choice.key_env.is_some() => BackendKind::Openai,
            (None, None, backend) | (None, _, backend @ BackendKind::Openai) => backend,
            (None, Some(url), BackendKind::Ollama) => {
                self.kind_of_server(url).await.unwrap_or(BackendKind::Ollama)
            }
            (None, Some(url), _) => self.kind_of_server(url).await?,
        })
    }

    /// Picks the back end for `choice`, and fills its gaps from `fallback` if that has the same back end.
    async fn resolve_with_fallback(
        &self,
        choice: &ModelChoice,
        fallback: &ModelSpec,
    ) -> anyhow::Result<ModelSpec> {
        let backend = self.backend_beside(choice, fallback).await?;
        self.resolve(choice, backend, Some(fallback).filter(|fallback| fallback.backend == backend)).await
    }

    /// Fills the gaps in `choice` from `fallback`, which must be on `backend`, and then from the defaults.
    pub async fn resolve(
        &self,
        choice: &ModelChoice,
        backend: BackendKind,
        fallback: Option<&ModelSpec>,
    ) -> anyhow::Result<ModelSpec> {
        let url = match (&choice.url, backend) {
            (None, _) => fallback.and_then(|spec| spec.url.clone()),
            (Some(url), BackendKind::Ollama) => {
                Some(ServerUrl::parse(url, ollama::DEFAULT_PORT)?.to_string())
            }
            (Some(url), BackendKind::Openai) => {
                Some(ServerUrl::parse(url, openai::DEFAULT_PORT)?.to_string())
            }
            (Some(_), BackendKind::Embedded | BackendKind::Llama | BackendKind::Scripted) => bail!(
                "the {} back end has no server to name. Leave out the URL, or choose ollama or openai",
                backend.name()
            ),
        };
        let origin = |url: &Option<String>| {
            ServerUrl::parse(url.as_deref().unwrap_or_default(), openai::DEFAULT_PORT).map(|url| url.origin())
        };
        let same_server = fallback.filter(|spec| origin(&spec.url) == origin(&url));
        let key_env = choice.key_env.clone().or_else(|| same_server?.key_env.clone());
        let model = match (&choice.model, fallback, backend) {
            (Some(model), ..) => persistent_model_name(backend, model),
            (None, Some(fallback), _) => fallback.model.clone(),
            (None, None, BackendKind::Embedded) => self.shared_models.embedded.default_model().await?.into(),
            (None, None, BackendKind::Ollama) => GEMMA_4B.ollama_name.into(),
            (None, None, BackendKind::Llama) => FreeMemory::measure().await.recommended()[0].hub_name.into(),
            (None, None, BackendKind::Scripted) => "steward".into(),
            (None, None, BackendKind::Openai) => {
                let server = Arc::new(self.openai(url.as_deref(), key_env.as_ref())?);
                let pool = RequestPool::new(server.clone(), None, self.shared_models.on_progress.clone());
                let listing = if self.waits_for_server {
                    pool.retry_during_outage(|| server.list_models()).await
                } else {
                    server.list_models().await
                }?;
                match &listing.models[..] {
                    [only] => only.clone(),
                    _ => bail!("the server has no single model to use. {}", listing.model_hint()),
                }
            }
        };
        Ok(ModelSpec { backend, url, model, key_env })
    }
}

/// A local model is stored by its full path, so that the world resumes from any folder.
fn persistent_model_name(backend: BackendKind, model: &str) -> String {
    let local = Some(Path::new(model))
        .filter(|path| matches!(backend, BackendKind::Embedded | BackendKind::Llama) && path.exists());
    local
        .and_then(|path| std::path::absolute(path).ok())
        .map_or(model.into(), |path| path.display().to_string())
}
