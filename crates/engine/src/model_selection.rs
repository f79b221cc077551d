//! Chooses the models, and connects each role in each realm to one.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail};
use gilded_void_core::history::{ModelAssignment, ModelSpec};
use gilded_void_core::world::scenario::{BackendKind, MindKind, ModelChoice};
use gilded_void_core::world::{Scenario, ScriptedPolicy, Tick};
use gilded_void_llm::ollama::{self, Ollama};
use gilded_void_llm::openai::{self, OpenAi};
use gilded_void_llm::{Backend, BackendError, Progress, RequestPool, ServerUrl};
use gilded_void_text::suggestion;

use super::SharedModels;
use crate::mind::{CustomRuler, RealmResponders, Responder};

/// A model with fewer parameters cannot write meaningful JSON, so the program begins its sentences.
const MIN_FREE_PARAMETERS: u64 = 600_000_000;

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
    /// Guides every embedded model and no other, and leaves a server's sampling alone, as format 1 did.
    pub samples_as_format_1: bool,
    /// A library user's ruler. It is chosen by its name, as a built-in script is.
    pub custom_ruler: Option<Arc<dyn CustomRuler>>,
}

impl ModelOptions {
    pub(super) fn is_empty(&self) -> bool {
        [&self.sovereign, &self.background].iter().all(|choice| **choice == ModelChoice::default())
            && self.narrator_model.is_none()
            && self.mind.is_none()
            && self.review.is_none()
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
        let requested = &self.model_options.sovereign;
        let backend = match requested.backend {
            Some(backend) => backend,
            None => self.infer_backend(last.map(|assignment| assignment.sovereign.backend)).await?,
        };
        let mind = self.model_options.mind.or(last.map(|assignment| assignment.mind)).unwrap_or_default();
        let review =
            self.model_options.review.or(last.map(|assignment| assignment.review)).unwrap_or_default();
        let kept_background =
            last.and_then(|assignment| assignment.background.as_ref()).filter(|_| requested.model.is_none());
        let last = last.filter(|assignment| assignment.sovereign.backend == backend);
        let sovereign =
            self.resolve(requested, backend, last.map(|assignment| &assignment.sovereign)).await?;
        let narrator_model = match (&self.model_options.narrator_model, last) {
            (Some(model), _) => persistent_model_name(backend, model),
            _ if requested.model.is_some() => sovereign.model.clone(),
            (None, Some(assignment)) if assignment.narrator.backend == backend => {
                assignment.narrator.model.clone()
            }
            (None, None) if backend == BackendKind::Ollama => ollama::NARRATOR_MODEL.into(),
            (None, _) => sovereign.model.clone(),
        };
        let narrator = match self.model_options.has_scripted_narrators {
            true => ModelSpec { backend: BackendKind::Scripted, url: None, model: "steward".into() },
            false => ModelSpec { model: narrator_model, ..sovereign.clone() },
        };
        let background = match &self.model_options.background {
            choice if *choice == ModelChoice::default() => kept_background.cloned(),
            choice => Some(self.resolve_with_fallback(choice, kept_background.unwrap_or(&sovereign)).await?),
        };
        Ok(ModelAssignment { tick, sovereign, narrator, mind, background, review })
    }

    /// Prepares a [`Responder`] for every role, and returns them with a sentence that names their models. A
    /// scenario's own choice for a role overrides `assignment`.
    pub async fn responders(
        &self,
        scenario: &Scenario,
        assignment: &ModelAssignment,
    ) -> anyhow::Result<(Vec<RealmResponders>, String)> {
        let (mut responders, mut roles) = (Vec::new(), Vec::new());
        for realm in &scenario.realms {
            let responder = async |choice: &ModelChoice, fallback: &ModelSpec| {
                let spec = self.resolve_with_fallback(choice, fallback).await?;
                anyhow::Ok((self.responder(&spec, scenario.mind.temperature).await?, spec))
            };
            let (sovereign, ruler) = responder(&realm.sovereign, &assignment.sovereign).await?;
            let (chronicle, chronicle_spec) = responder(&realm.chronicle, &assignment.narrator).await?;
            let (echo, _) = responder(&realm.echo, &assignment.narrator).await?;
            let (background, depth) = match realm.mind.unwrap_or(assignment.mind) {
                MindKind::Plain => (None, String::new()),
                MindKind::Deep => {
                    let (background, background_spec) =
                        responder(&realm.background, assignment.background.as_ref().unwrap_or(&ruler))
                            .await?;
                    let dreams = if background_spec == ruler {
                        String::new()
                    } else {
                        format!(" that dreams with {background_spec}")
                    };
                    (Some(background), format!(", with a deep mind{dreams}"))
                }
            };
            responders.push(RealmResponders { sovereign, chronicle, echo, background });
            let narrated = if chronicle_spec == ruler {
                String::new()
            } else {
                format!(", and narrated by {chronicle_spec}")
            };
            roles.push((realm.name.as_str(), format!("{ruler}{depth}{narrated}")));
        }
        let announcement = match &roles[..] {
            [(first, role), (second, same)] if role == same => {
                format!("{first} and {second} are ruled by {role}.")
            }
            _ => roles
                .iter()
                .map(|(name, role)| format!("{name} is ruled by {role}."))
                .collect::<Vec<_>>()
                .join(" "),
        };
        Ok((responders, announcement))
    }

    async fn infer_backend(&self, last: Option<BackendKind>) -> anyhow::Result<BackendKind> {
        let ModelChoice { url, model, .. } = &self.model_options.sovereign;
        if let Some(last) = last.filter(|last| url.is_none() || last.is_server()) {
            return Ok(last);
        }
        if let Some(url) = url {
            return kind_of_server(url).await;
        }
        let wanted = match (model, &self.model_options.narrator_model) {
            (Some(model), _) => vec![model.as_str()],
            (None, narrator) => {
                vec![ollama::SOVEREIGN_MODEL, narrator.as_deref().unwrap_or(ollama::NARRATOR_MODEL)]
            }
        };
        let server = Ollama::new(None)?;
        let is_local_model =
            model.as_ref().is_some_and(|model| model.contains('/') || Path::new(model).exists());
        Ok(match server.missing_models(&wanted).await {
            Ok(missing) if missing.is_empty() => BackendKind::Ollama,
            _ if is_local_model => BackendKind::Embedded,
            _ if model.as_deref().and_then(ScriptedPolicy::named).is_some() => {
                bail!("that --model is a script, not a model. To use it, add --backend scripted")
            }
            _ if model.is_some() => BackendKind::Ollama,
            Ok(missing) => {
                let pulls = missing
                    .iter()
                    .map(|model| format!("`ollama pull {model}`"))
                    .collect::<Vec<_>>()
                    .join(" and ");
                let name = server.name();
                (self.shared_models.on_progress)(Progress::Notice(format!(
                    "{name} lacks the recommended models, so a smaller one runs in process. For better rulers run {pulls}, and start again with --backend ollama."
                )));
                BackendKind::Embedded
            }
            Err(_) => BackendKind::Embedded,
        })
    }

    /// Picks the back end for `choice`, and fills its gaps from `fallback` if that has the same back end.
    async fn resolve_with_fallback(
        &self,
        choice: &ModelChoice,
        fallback: &ModelSpec,
    ) -> anyhow::Result<ModelSpec> {
        let backend = match (choice.backend, &choice.url) {
            (None, Some(url)) if !fallback.backend.is_server() => kind_of_server(url).await?,
            (backend, _) => backend.unwrap_or(fallback.backend),
        };
        self.resolve(choice, backend, Some(fallback).filter(|fallback| fallback.backend == backend)).await
    }

    /// Fills the gaps in `choice` from `fallback`, which must be on `backend`, and then from the defaults.
    async fn resolve(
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
            (Some(_), BackendKind::Embedded | BackendKind::Scripted) => bail!(
                "the {} back end has no server. Leave out the URL, or choose ollama or openai",
                backend.name()
            ),
        };
        let model = match (&choice.model, fallback, backend) {
            (Some(model), ..) => persistent_model_name(backend, model),
            (None, Some(fallback), _) => fallback.model.clone(),
            (None, None, BackendKind::Embedded) => self.shared_models.embedded.default_model().await?.into(),
            (None, None, BackendKind::Ollama) => ollama::SOVEREIGN_MODEL.into(),
            (None, None, BackendKind::Scripted) => "steward".into(),
            (None, None, BackendKind::Openai) => {
                let server = Arc::new(OpenAi::new(url.as_deref())?);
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
        Ok(ModelSpec { backend, url, model })
    }

    async fn responder(&self, spec: &ModelSpec, temperature: f64) -> anyhow::Result<Responder> {
        let (backend, slots): (Arc<dyn Backend>, _) = match spec.backend {
            BackendKind::Embedded => (self.shared_models.embedded.clone(), None),
            BackendKind::Ollama => (Arc::new(Ollama::new(spec.url.as_deref())?), self.model_options.parallel),
            BackendKind::Openai => (Arc::new(OpenAi::new(spec.url.as_deref())?), self.model_options.parallel),
            BackendKind::Scripted => {
                if let Some(ruler) =
                    self.model_options.custom_ruler.clone().filter(|ruler| ruler.name() == spec.model)
                {
                    return Ok(Responder::Custom(ruler));
                }
                let policy = ScriptedPolicy::named(&spec.model).with_context(|| {
                    let hint = suggestion(&spec.model, ScriptedPolicy::NAMES.split(", "));
                    format!("no script is named {}.{hint} Choose {}", spec.model, ScriptedPolicy::NAMES)
                })?;
                return Ok(Responder::Script { policy, name: spec.model.to_lowercase() });
            }
        };
        let pool = self.shared_models.pool(backend, slots);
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
}

/// A local model is stored by its full path, so that the world resumes from any folder.
fn persistent_model_name(backend: BackendKind, model: &str) -> String {
    let local = Some(Path::new(model)).filter(|path| backend == BackendKind::Embedded && path.exists());
    local
        .and_then(|path| std::path::absolute(path).ok())
        .map_or(model.into(), |path| path.display().to_string())
}

/// Finds the back end of a URL that was given without one. The world saves the answer, so an unreachable
/// server is an error rather than a guess.
pub async fn kind_of_server(url: &str) -> anyhow::Result<BackendKind> {
    if Ollama::new(Some(url))?.missing_models(&[]).await.is_ok() {
        return Ok(BackendKind::Ollama);
    }
    match OpenAi::new(Some(url))?.list_models().await {
        Err(BackendError::Outage(reason)) => {
            bail!("{reason}. Its kind is unknown until it answers or --backend names it")
        }
        _ => Ok(BackendKind::Openai),
    }
}
