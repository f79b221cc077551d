//! Implements [`Backend`] with Ollama's native API, the only one of its APIs that can set the context size.

use futures_util::future::BoxFuture;
use gilded_void_platform::env::variable;
use serde_json::json;

use super::http::{HttpError, JsonClient, content_of, token_count};
use super::{Backend, BackendError, CONTEXT_TOKENS, Completion, Request, ServerUrl};

pub const DEFAULT_PORT: u16 = 11434;
pub const SOVEREIGN_MODEL: &str = "gemma3:4b";
pub const NARRATOR_MODEL: &str = "gemma3:1b";

pub struct Ollama {
    url: ServerUrl,
    client: JsonClient,
}

impl Ollama {
    /// The address defaults to `OLLAMA_HOST`, and then to this machine.
    pub fn new(address: Option<&str>) -> Result<Self, BackendError> {
        let address = address.map(str::to_owned).or_else(|| variable("OLLAMA_HOST"));
        let url = ServerUrl::parse(&address.unwrap_or_default(), DEFAULT_PORT)?;
        Ok(Self { client: JsonClient::new(&url, url.to_string(), None)?, url })
    }

    /// The models in `wanted` that have not been pulled.
    pub async fn missing_models<'a>(&self, wanted: &[&'a str]) -> Result<Vec<&'a str>, BackendError> {
        let tags = self.client.get("/api/tags").await.map_err(|error| self.backend_error(error, "MODEL"))?;
        let models = tags.get("models").ok_or_else(|| self.backend_error(HttpError::NotJson, "MODEL"))?;
        Ok(wanted.iter().copied().filter(|name| find_model(models, name).is_none()).collect())
    }

    fn backend_error(&self, error: HttpError, model: &str) -> BackendError {
        let start_hint = "Start it with `ollama serve`, or check --url and OLLAMA_HOST";
        error.into_backend_error(&self.name(), start_hint, &format!("Get it with `ollama pull {model}`"))
    }
}

/// An untagged name means `:latest`.
fn find_model<'a>(models: &'a serde_json::Value, name: &str) -> Option<&'a serde_json::Value> {
    let is_named = |listed: &str| {
        listed.eq_ignore_ascii_case(name) || listed.eq_ignore_ascii_case(&format!("{name}:latest"))
    };
    models.as_array()?.iter().find(|model| model["name"].as_str().is_some_and(is_named))
}

impl Backend for Ollama {
    fn name(&self) -> String {
        format!("Ollama at {}", self.url)
    }

    /// Ollama queues in order of arrival, so more would let narrators get ahead of Sovereigns.
    fn default_slots(&self) -> usize {
        2
    }

    fn prepare<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Result<(), BackendError>> {
        Box::pin(async move {
            if self.missing_models(&[model]).await?.is_empty() {
                return Ok(());
            }
            Err(BackendError::Misconfigured(format!(
                "{} does not have the model {model}. Get it with `ollama pull {model}`, or choose another with --model",
                self.name()
            )))
        })
    }

    fn digest<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<String>> {
        Box::pin(async move {
            let tags = self.client.get("/api/tags").await.ok()?;
            Some(find_model(&tags["models"], model)?["digest"].as_str()?.to_owned())
        })
    }

    fn parameters<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<u64>> {
        Box::pin(async move {
            let tags = self.client.get("/api/tags").await.ok()?;
            parameter_count(find_model(&tags["models"], model)?["details"]["parameter_size"].as_str()?)
        })
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Completion, BackendError>> {
        Box::pin(async move {
            let mut body = json!({
                "model": request.model,
                "messages": request.messages(),
                "stream": false,
                "think": false,
                // By default an overlong prompt silently loses its start, and the ruler's identity with it.
                "truncate": false,
                "keep_alive": "30m",
                "options": {
                    "seed": request.seed,
                    "temperature": request.temperature,
                    "num_ctx": CONTEXT_TOKENS,
                    "num_predict": request.max_tokens,
                },
            });
            if let Some(penalty) = request.repeat_penalty {
                body["options"]["repeat_penalty"] = penalty.into();
            }
            if let Some(schema) = request.schema() {
                body["format"] = schema;
            }
            let reply = self
                .client
                .post("/api/chat", &body, "message")
                .await
                .map_err(|error| self.backend_error(error, &request.model))?;
            let text = request.without_guidance(content_of(&reply["message"]));
            let prompt_tokens = token_count(&reply["prompt_eval_count"]);
            if reply["done"] != true {
                return Err(BackendError::Unusable {
                    raw: text,
                    reason: "the server abandoned the reply".into(),
                });
            }
            if prompt_tokens.is_some_and(|count| was_truncated(request, count)) {
                return Err(BackendError::prompt_too_long("Ollama dropped its start"));
            }
            Ok(Completion {
                cut_off: reply["done_reason"] == "length",
                text,
                prompt_tokens,
                reply_tokens: token_count(&reply["eval_count"]),
                ..Completion::default()
            })
        })
    }
}

/// Reads a size such as `134.52M` or `4.3B`.
fn parameter_count(size: &str) -> Option<u64> {
    let (number, unit) = [("M", 1e6), ("B", 1e9)]
        .into_iter()
        .find_map(|(suffix, unit)| Some((size.strip_suffix(suffix)?, unit)))?;
    Some((number.parse::<f64>().ok()? * unit) as u64)
}

/// A server that ignores `truncate` keeps half the context window, which shows only in its token count.
fn was_truncated(request: &Request, counted: u32) -> bool {
    request.estimated_tokens() > CONTEXT_TOKENS as usize && counted.abs_diff(CONTEXT_TOKENS / 2) < 8
}
