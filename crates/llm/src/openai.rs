//! Implements [`Backend`] with the OpenAI-compatible API of llama-server (in router mode too), vLLM and
//! LM Studio.

use futures_util::future::BoxFuture;
use gilded_void_platform::env::variable;
use gilded_void_text::{clip, one_line};
use serde_json::json;

use super::http::{HttpError, JsonClient, content_of, token_count};
use super::{Backend, BackendError, Completion, Request, ServerUrl};

/// llama-server's default port.
pub const DEFAULT_PORT: u16 = 8080;

pub struct OpenAi {
    url: ServerUrl,
    client: JsonClient,
}

/// The response of `/v1/models`.
pub struct ModelList {
    pub models: Vec<String>,
    /// A llama-server with one model, outside router mode, answers to any name.
    answers_to_any_name: bool,
}

impl OpenAi {
    /// The address may end in `/v1` or not.
    pub fn new(address: Option<&str>) -> Result<Self, BackendError> {
        let (url, key) =
            (ServerUrl::parse(address.unwrap_or_default(), DEFAULT_PORT)?, variable("OPENAI_API_KEY"));
        if key.as_ref().is_some_and(|key| !key.chars().all(|letter| letter.is_ascii_graphic())) {
            return Err(BackendError::Misconfigured(
                "OPENAI_API_KEY holds a space or a letter that no key has. Copy it again".into(),
            ));
        }
        let address = url.to_string();
        let base = format!("{}/v1", address.trim_end_matches("/chat/completions").trim_end_matches("/v1"));
        Ok(Self { client: JsonClient::new(&url, base, key)?, url })
    }

    pub async fn list_models(&self) -> Result<ModelList, BackendError> {
        let reply = self.client.get("/models").await.map_err(|error| self.backend_error(error))?;
        let entries = reply["data"].as_array().ok_or_else(|| self.backend_error(HttpError::NotJson))?;
        Ok(ModelList {
            models: entries.iter().filter_map(|entry| Some(one_line(entry["id"].as_str()?))).collect(),
            answers_to_any_name: matches!(&entries[..], [only] if only["owned_by"] == "llamacpp" && only["status"].is_null()),
        })
    }

    fn backend_error(&self, error: HttpError) -> BackendError {
        error.into_backend_error(
            &self.name(),
            "Start it, or check --url",
            "Choose one that it lists with --model",
        )
    }
}

impl ModelList {
    pub fn model_hint(&self) -> String {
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

    fn prepare<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Result<(), BackendError>> {
        Box::pin(async move {
            let listing = self.list_models().await?;
            if listing.answers_to_any_name || listing.models.iter().any(|listed| listed == model) {
                return Ok(());
            }
            Err(BackendError::Misconfigured(format!(
                "{} has no model named {model}. {}",
                self.name(),
                listing.model_hint()
            )))
        })
    }

    /// Only llama-server says.
    fn parameters<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<u64>> {
        Box::pin(async move {
            let reply = self.client.get("/models").await.ok()?;
            let entry = match &reply["data"].as_array()?[..] {
                [only] => only,
                entries => entries.iter().find(|entry| entry["id"] == model)?,
            };
            entry["meta"]["n_params"].as_u64()
        })
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Completion, BackendError>> {
        Box::pin(async move {
            let mut body = json!({
                "model": request.model,
                "messages": request.messages(),
                "max_tokens": request.max_tokens,
                "temperature": request.temperature,
                "seed": request.seed,
            });
            if let Some(schema) = request.schema() {
                // The one form that all three servers honour.
                body["response_format"] = json!({ "type": "json_schema", "json_schema": { "name": "reply", "strict": true, "schema": schema } });
            }
            let reply = self
                .client
                .post("/chat/completions", &body, "choices")
                .await
                .map_err(|error| self.backend_error(error))?;
            let choice = &reply["choices"][0];
            let text = request.without_guidance(content_of(&choice["message"]));
            if let Some(finish_reason @ ("abort" | "error" | "content_filter")) =
                choice["finish_reason"].as_str()
            {
                return Err(BackendError::Unusable {
                    raw: text,
                    reason: format!("the server ended the reply with `{finish_reason}`"),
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
