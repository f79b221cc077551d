//! Implements [`Backend`] with the OpenAI-compatible API of llama-server (in router mode too), vLLM,
//! LM Studio and the hosted services.

use futures_util::future::BoxFuture;
use gilded_void_text::{clip, one_line};
use serde_json::{Value, json};

use super::adaptation::Adaptation::{self, *};
use super::adaptation::{AdaptationMemory, Adaptations, ChatApi, ChatReply, RefusalRule};
use super::http::JsonClient;
use super::message::{Message, token_count};
use super::refusal::{HttpError, Remedies};
use super::{ApiKey, Backend, BackendError, Completion, Request, ServerUrl};

/// llama-server's default port.
pub const DEFAULT_PORT: u16 = 8080;

pub struct OpenAi {
    url: ServerUrl,
    client: JsonClient,
    key_remedy: String,
    adaptations: AdaptationMemory,
}

/// The response of `/v1/models`.
pub struct ModelList {
    pub models: Vec<String>,
    /// A llama-server with one model, outside router mode, answers to any name.
    answers_to_any_name: bool,
}

impl OpenAi {
    pub fn new(url: ServerUrl, key: ApiKey) -> Result<Self, BackendError> {
        let client = JsonClient::new(&url, url.openai_base(), key.secret)?;
        Ok(Self { url, client, key_remedy: key.remedy, adaptations: AdaptationMemory::default() })
    }

    /// Whether a llama-server has loaded its model. Some builds list the model before that.
    pub async fn is_healthy(&self) -> bool {
        self.client.get("/../health").await.is_ok()
    }

    pub async fn list_models(&self) -> Result<ModelList, BackendError> {
        let reply = self.client.get("/models").await.map_err(|error| match error {
            HttpError::Refused(refusal) if matches!(refusal.status, 500 | 501) => {
                BackendError::Misconfigured(format!(
                    "{} cannot list its models ({}). Name one with --model",
                    self.name(),
                    refusal.detail()
                ))
            }
            error => self.explain(error, ""),
        })?;
        let entries = reply["data"].as_array().ok_or_else(|| self.explain(HttpError::NotJson, ""))?;
        Ok(ModelList {
            models: entries.iter().filter_map(|entry| Some(one_line(entry["id"].as_str()?))).collect(),
            answers_to_any_name: matches!(&entries[..], [only] if only["owned_by"] == "llamacpp" && only["status"].is_null()),
        })
    }

    /// Asks the model itself whether it is there. `doubt` is the error if the server gives no better one.
    async fn probe(&self, model: &str, doubt: BackendError) -> Result<(), BackendError> {
        match self.complete(&Request::greeting(model)).await {
            Ok(_) | Err(BackendError::Unusable { .. }) => Ok(()),
            Err(BackendError::Outage { retry_after: None, .. }) => Err(doubt),
            Err(error) => Err(error),
        }
    }
}

impl ModelList {
    pub fn model_hint(&self) -> String {
        match self.models[..] {
            [] => "It lists none: load one".into(),
            _ => format!("Choose one with --model: {}", clip(&self.models.join(", "), 600)),
        }
    }

    fn has(&self, model: &str) -> bool {
        // Gemini lists `models/NAME`, and is asked for `NAME`.
        let is_it = |listed: &String| listed == model || listed.strip_prefix("models/") == Some(model);
        self.answers_to_any_name || self.models.iter().any(is_it)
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
            let listing = match self.list_models().await {
                Ok(listing) if listing.has(model) => return Ok(()),
                Ok(listing) => listing,
                Err(outage @ BackendError::Outage { .. }) => return Err(outage),
                Err(no_listing) => return self.probe(model, no_listing).await,
            };
            let (name, hint) = (self.name(), listing.model_hint());
            let unlisted = BackendError::Misconfigured(format!("{name} has no model named {model}. {hint}"));
            // Hosted services have aliases that they do not list. A local server may answer any name
            // with whichever model is loaded.
            if self.url.is_https() || listing.models.is_empty() {
                return self.probe(model, unlisted.clone()).await.map_err(|_| unlisted);
            }
            Err(unlisted)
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
        Box::pin(self.adaptations.complete(self, request))
    }
}

impl ChatApi for OpenAi {
    const REFUSAL_RULES: &[RefusalRule] = &[
        (&["chat_template_kwargs", "enable_thinking"], &[NoTemplateKwargs]),
        (&["reasoning", "thinking", "budget"], &[LowEffort, NoEffort]),
        (&["output limit"], Self::THINKING_STEPS),
        (&["max_tokens"], &[MaxCompletionTokens]),
        (&["temperature"], &[NoTemperature]),
        (&["seed"], &[NoSeed]),
        (
            &["json_schema", "json_object", "response_format", "json mode", "structured output"],
            &[JsonObject, NoResponseFormat],
        ),
        (
            &[
                "system role",
                "system message",
                "system prompt",
                "'system'",
                "\"system\"",
                "developer instruction",
                "must alternate",
            ],
            &[NoSystemRole],
        ),
    ];
    const THINKING_STEPS: &[Adaptation] = &[ThinkingOff, RoomToThink];

    async fn post_chat(&self, request: &Request, adaptations: &Adaptations) -> Result<ChatReply, HttpError> {
        let route = ("/chat/completions", "/choices/0/message/content");
        let stream = [("stream", json!(true)), ("stream_options", json!({ "include_usage": true }))];
        // Hosted services differ in whether a stream counts its tokens, and they answer quickly anyway.
        let listener = request.listener.as_ref().filter(|_| !self.url.is_https());
        let reply = self.client.post_chat(route, &body(request, adaptations), &stream, listener).await?;
        let choice = &reply["choices"][0];
        let (message, cut_off) = (Message::read(&choice["message"]), choice["finish_reason"] == "length");
        let [prompt_tokens, reply_tokens, total] = ["prompt_tokens", "completion_tokens", "total_tokens"]
            .map(|name| token_count(&reply["usage"][name]));
        // Gemini counts thinking in the total alone.
        let uncounted = [prompt_tokens, reply_tokens]
            .iter()
            .fold(total.unwrap_or(0), |left, part| left.saturating_sub(part.unwrap_or(u32::MAX)));
        let reasoning = token_count(&reply["usage"]["completion_tokens_details"]["reasoning_tokens"]);
        let shows_thinking = message.shows_thinking() || reasoning > Some(0) || uncounted > 0;
        let completion = Completion {
            text: message.into_text(request, cut_off),
            cut_off,
            prompt_tokens,
            reply_tokens,
            discarded_tokens: uncounted.into(),
            answered_by: reply["model"].as_str().map(str::to_owned),
            ..Completion::default()
        };
        let error = match (choice["finish_reason"].as_str(), choice["message"]["refusal"].as_str()) {
            (_, Some(refusal)) if !refusal.is_empty() => {
                Some(BackendError::Unusable { raw: refusal.into(), reason: "the model refused".into() })
            }
            (Some(reason @ ("abort" | "error" | "content_filter")), _) => Some(BackendError::Unusable {
                raw: completion.text.clone(),
                reason: format!("the server ended the reply with `{reason}`"),
            }),
            _ => None,
        };
        Ok(ChatReply { completion, shows_thinking, error })
    }

    fn explain(&self, error: HttpError, _model: &str) -> BackendError {
        error.into_backend_error(&Remedies {
            server: &self.name(),
            start: "Start it, or check --url",
            fetch_model: "Choose one that it lists with --model",
            key: &self.key_remedy,
        })
    }
}

fn body(request: &Request, adaptations: &Adaptations) -> Value {
    let has = |adaptation| adaptations.has(adaptation);
    let limit = if has(MaxCompletionTokens) { "max_completion_tokens" } else { "max_tokens" };
    let format = request.schema().filter(|_| !has(NoResponseFormat)).map(|schema| match has(JsonObject) {
        true => json!({ "type": "json_object" }),
        // The one form that llama-server, vLLM and LM Studio all honour.
        false => json!({ "type": "json_schema", "json_schema": { "name": "reply", "strict": true, "schema": schema } }),
    });
    let effort = if has(LowEffort) || has(RoomToThink) { "low" } else { "none" };
    let fields = [
        ("model", Some(json!(request.model))),
        ("messages", Some(adaptations.messages(request))),
        ("stream", Some(json!(false))),
        (limit, Some(json!(adaptations.max_tokens(request)))),
        ("temperature", (!has(NoTemperature)).then(|| json!(request.temperature))),
        ("seed", (!has(NoSeed)).then(|| json!(request.seed))),
        ("response_format", format),
        ("reasoning_effort", (has(ThinkingOff) && !has(NoEffort)).then(|| json!(effort))),
        (
            "chat_template_kwargs",
            (has(ThinkingOff) && !has(NoTemplateKwargs)).then(|| json!({ "enable_thinking": false })),
        ),
    ];
    fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
