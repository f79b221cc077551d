//! Ollama's native API, which alone can set the context size.

use futures_util::future::BoxFuture;
use serde_json::json;

use super::http::{Fault, Server, content_of, token_count};
use super::{Backend, CONTEXT_TOKENS, Completion, Failure, Request, ServerUrl};
use crate::variables::variable;

pub const DEFAULT_PORT: u16 = 11434;
pub const SOVEREIGN_MODEL: &str = "gemma3:4b";
pub const NARRATOR_MODEL: &str = "gemma3:1b";

pub struct Ollama {
    url: ServerUrl,
    server: Server,
}

impl Ollama {
    /// With no address, at `OLLAMA_HOST` or on this machine.
    pub fn at(address: Option<&str>) -> Result<Self, Failure> {
        let address = address.map(str::to_owned).or_else(|| variable("OLLAMA_HOST"));
        let url = ServerUrl::parse(&address.unwrap_or_default(), DEFAULT_PORT)?;
        Ok(Self { server: Server::new(&url, url.to_string(), None)?, url })
    }

    /// Those of `wanted` that have not been pulled.
    pub async fn missing<'a>(&self, wanted: &[&'a str]) -> Result<Vec<&'a str>, Failure> {
        let tags = self.server.get("/api/tags").await.map_err(|fault| self.explain(fault, "MODEL"))?;
        let models = tags.get("models").ok_or_else(|| self.explain(Fault::NotJson, "MODEL"))?;
        Ok(wanted.iter().copied().filter(|name| listed(models, name).is_none()).collect())
    }

    fn explain(&self, fault: Fault, model: &str) -> Failure {
        let start = "Start it with `ollama serve`, or check --url and OLLAMA_HOST";
        fault.into_failure(&self.name(), start, &format!("Get it with `ollama pull {model}`"))
    }
}

/// An untagged name means `:latest`.
fn listed<'a>(models: &'a serde_json::Value, name: &str) -> Option<&'a serde_json::Value> {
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

    fn prepare<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Result<(), Failure>> {
        Box::pin(async move {
            if self.missing(&[model]).await?.is_empty() {
                return Ok(());
            }
            Err(Failure::Misconfigured(format!(
                "{} does not have the model {model}. Get it with `ollama pull {model}`, or choose another with --model",
                self.name()
            )))
        })
    }

    fn digest<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<String>> {
        Box::pin(async move {
            let tags = self.server.get("/api/tags").await.ok()?;
            Some(listed(&tags["models"], model)?["digest"].as_str()?.to_owned())
        })
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Completion, Failure>> {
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
            if let Some(schema) = request.reply.schema() {
                body["format"] = schema;
            }
            let reply = self
                .server
                .post("/api/chat", &body, "message")
                .await
                .map_err(|fault| self.explain(fault, &request.model))?;
            let text = content_of(&reply["message"]);
            let prompt_tokens = token_count(&reply["prompt_eval_count"]);
            if reply["done"] != true {
                return Err(Failure::Unusable { raw: text, reason: "the server abandoned the reply".into() });
            }
            if prompt_tokens.is_some_and(|count| was_truncated(request, count)) {
                return Err(Failure::prompt_too_long("Ollama dropped its start"));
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

/// A server that ignores `truncate` keeps half a window, and says so only in its count.
fn was_truncated(request: &Request, counted: u32) -> bool {
    request.estimated_tokens() > CONTEXT_TOKENS as usize && counted.abs_diff(CONTEXT_TOKENS / 2) < 8
}
