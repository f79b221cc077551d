//! The OpenAI-compatible API of llama-server (router mode too), vLLM and LM Studio.

use futures_util::future::BoxFuture;
use serde_json::json;

use super::http::{Fault, Server, content_of, token_count};
use super::{Backend, Completion, Failure, Request, ServerUrl};
use crate::text::{clip, one_line};
use crate::variables::variable;

/// llama-server's.
pub const DEFAULT_PORT: u16 = 8080;

pub struct OpenAi {
    url: ServerUrl,
    server: Server,
}

/// What `/v1/models` says.
pub struct Listing {
    pub models: Vec<String>,
    /// A llama-server with one model, outside router mode, answers to any name.
    answers_to_any_name: bool,
}

impl OpenAi {
    /// The address may end in `/v1` or not.
    pub fn at(address: Option<&str>) -> Result<Self, Failure> {
        let (url, key) =
            (ServerUrl::parse(address.unwrap_or_default(), DEFAULT_PORT)?, variable("OPENAI_API_KEY"));
        if key.as_ref().is_some_and(|key| !key.chars().all(|letter| letter.is_ascii_graphic())) {
            return Err(Failure::Misconfigured(
                "OPENAI_API_KEY holds a space or a letter that no key has. Copy it again".into(),
            ));
        }
        let address = url.to_string();
        let base = format!("{}/v1", address.trim_end_matches("/chat/completions").trim_end_matches("/v1"));
        Ok(Self { server: Server::new(&url, base, key)?, url })
    }

    pub async fn listing(&self) -> Result<Listing, Failure> {
        let reply = self.server.get("/models").await.map_err(|fault| self.explain(fault))?;
        let entries = reply["data"].as_array().ok_or_else(|| self.explain(Fault::NotJson))?;
        Ok(Listing {
            models: entries.iter().filter_map(|entry| Some(one_line(entry["id"].as_str()?))).collect(),
            answers_to_any_name: matches!(&entries[..], [only] if only["owned_by"] == "llamacpp" && only["status"].is_null()),
        })
    }

    fn explain(&self, fault: Fault) -> Failure {
        fault.into_failure(&self.name(), "Start it, or check --url", "Choose one that it lists with --model")
    }
}

impl Listing {
    pub fn offer(&self) -> String {
        match self.models[..] {
            [] => "It lists none: load one".into(),
            _ => format!("Choose one with --model: {}", clip(&self.models.join(", "), 600)),
        }
    }
}

impl Backend for OpenAi {
    fn name(&self) -> String {
        format!("the server at {}", self.url)
    }

    /// Two Sovereigns and two Chronicles, which is also llama-server's default.
    fn default_slots(&self) -> usize {
        4
    }

    fn prepare<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Result<(), Failure>> {
        Box::pin(async move {
            let listing = self.listing().await?;
            if listing.answers_to_any_name || listing.models.iter().any(|listed| listed == model) {
                return Ok(());
            }
            Err(Failure::Misconfigured(format!(
                "{} has no model named {model}. {}",
                self.name(),
                listing.offer()
            )))
        })
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Completion, Failure>> {
        Box::pin(async move {
            let mut body = json!({
                "model": request.model,
                "messages": request.messages(),
                "max_tokens": request.max_tokens,
                "temperature": request.temperature,
                "seed": request.seed,
            });
            if let Some(schema) = request.reply.schema() {
                // The one form that all three servers honour.
                body["response_format"] = json!({ "type": "json_schema", "json_schema": { "name": "reply", "strict": true, "schema": schema } });
            }
            let reply = self
                .server
                .post("/chat/completions", &body, "choices")
                .await
                .map_err(|fault| self.explain(fault))?;
            let choice = &reply["choices"][0];
            let text = content_of(&choice["message"]);
            if let Some(ending @ ("abort" | "error" | "content_filter")) = choice["finish_reason"].as_str() {
                return Err(Failure::Unusable {
                    raw: text,
                    reason: format!("the server ended the reply with `{ending}`"),
                });
            }
            Ok(Completion {
                text,
                cut_off: choice["finish_reason"] == "length",
                prompt_tokens: token_count(&reply["usage"]["prompt_tokens"]),
                reply_tokens: token_count(&reply["usage"]["completion_tokens"]),
                ..Completion::default()
            })
        })
    }
}
