//! Implements [`Backend`] with Ollama's native API, the only one of its APIs that can set the context size.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;
use gilded_void_platform::env::variable;
use serde_json::json;

use super::adaptation::{Adaptation, AdaptationMemory, Adaptations, ChatApi, ChatReply, RefusalRule};
use super::http::JsonClient;
use super::message::{Message, token_count};
use super::refusal::{HttpError, Remedies};
use super::{
    Backend, BackendError, CONTEXT_TOKENS, Completion, Progress, ProgressCallback, Request, ServerUrl,
};

pub const DEFAULT_PORT: u16 = 11434;

pub struct Ollama {
    url: ServerUrl,
    client: JsonClient,
    adaptations: AdaptationMemory,
}

impl Ollama {
    /// The address defaults to `OLLAMA_HOST`, and then to this machine.
    pub fn new(address: Option<&str>) -> Result<Self, BackendError> {
        let address = address.map(str::to_owned).or_else(|| variable("OLLAMA_HOST"));
        let url = ServerUrl::parse(&address.unwrap_or_default(), DEFAULT_PORT)?;
        let url = url.without_endings(&["/completions", "/chat", "/generate", "/tags", "/v1", "/api"]);
        let client = JsonClient::new(&url, url.to_string(), None)?;
        Ok(Self { url, client, adaptations: AdaptationMemory::default() })
    }

    pub fn url(&self) -> &ServerUrl {
        &self.url
    }

    /// The models in `wanted` that have not been pulled.
    pub async fn missing_models<'a>(&self, wanted: &[&'a str]) -> Result<Vec<&'a str>, BackendError> {
        let tags = self.client.get("/api/tags").await.map_err(|error| self.explain(error, "MODEL"))?;
        let models = tags.get("models").ok_or_else(|| self.explain(HttpError::NotJson, "MODEL"))?;
        Ok(wanted.iter().copied().filter(|name| find_model(models, name).is_none()).collect())
    }

    /// Has Ollama download a model. It keeps what has arrived, so a failed pull resumes.
    pub async fn pull(&self, model: &str, report: &ProgressCallback) -> Result<(), BackendError> {
        let (mut layers, mut is_complete) = (BTreeMap::new(), false);
        let on_line = |line: serde_json::Value| {
            is_complete = line["status"] == "success";
            if let (Some(digest), Some(size)) = (line["digest"].as_str(), line["total"].as_u64()) {
                layers.insert(digest.to_owned(), [line["completed"].as_u64().unwrap_or(0), size]);
                let sum = |part: usize| layers.values().map(|layer| layer[part]).fold(0, u64::saturating_add);
                report(Progress::Downloading { what: model.into(), done: sum(0), total: Some(sum(1)) });
            }
        };
        let why = match self.client.post_for_lines("/api/pull", &json!({ "model": model }), on_line).await {
            Ok(()) if is_complete => return Ok(()),
            Err(HttpError::Refused(refusal)) => refusal.detail(),
            _ => "the download broke off".into(),
        };
        Err(BackendError::Misconfigured(format!(
            "{} cannot pull {model} ({why}). Check the name, the network and the disk, and the download will resume",
            self.name()
        )))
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
                "{} does not have the model {model}. Get it with `ollama pull {model}` or with --pull, or choose another with --model",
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
        Box::pin(self.adaptations.complete(self, request))
    }
}

impl ChatApi for Ollama {
    const REFUSAL_RULES: &[RefusalRule] = &[(&["think"], &[Adaptation::NoEffort])];
    /// Thinking is off from the start, so a model that thinks all the same cannot stop.
    const THINKING_STEPS: &[Adaptation] = &[Adaptation::RoomToThink];

    async fn post_chat(&self, request: &Request, adaptations: &Adaptations) -> Result<ChatReply, HttpError> {
        // Unless it is told that a model thinks, Ollama leaves the thinking in the answer.
        let think = match [Adaptation::RoomToThink, Adaptation::NoEffort].map(|it| adaptations.has(it)) {
            [_, true] => json!(null),
            [true, false] => json!("low"),
            [false, false] => json!(false),
        };
        let mut body = json!({
            "model": request.model,
            "messages": adaptations.messages(request),
            "stream": false,
            "think": think,
            // By default an overlong prompt silently loses its start, and the ruler's identity with it.
            "truncate": false,
            "keep_alive": "30m",
            "options": {
                "seed": request.seed,
                "temperature": request.temperature,
                "num_ctx": CONTEXT_TOKENS,
                "num_predict": adaptations.max_tokens(request),
            },
        });
        if let Some(penalty) = request.repeat_penalty {
            body["options"]["repeat_penalty"] = penalty.into();
        }
        if let Some(schema) = request.schema() {
            body["format"] = schema;
        }
        let (route, stream) = (("/api/chat", "/message/content"), [("stream", json!(true))]);
        let reply = self.client.post_chat(route, &body, &stream, request.listener.as_ref()).await?;
        let (message, cut_off) = (Message::read(&reply["message"]), reply["done_reason"] == "length");
        let shows_thinking = message.shows_thinking();
        let completion = Completion {
            text: message.into_text(request, cut_off),
            cut_off,
            prompt_tokens: token_count(&reply["prompt_eval_count"]),
            reply_tokens: token_count(&reply["eval_count"]),
            answered_by: reply["model"].as_str().map(str::to_owned),
            ..Completion::default()
        };
        let error = if reply["done"] != true {
            Some(BackendError::Unusable {
                raw: completion.text.clone(),
                reason: "the server abandoned the reply".into(),
            })
        } else if completion.prompt_tokens.is_some_and(|count| was_truncated(request, count)) {
            Some(BackendError::prompt_too_long("Ollama dropped its start"))
        } else {
            None
        };
        Ok(ChatReply { completion, shows_thinking, error })
    }

    fn explain(&self, error: HttpError, model: &str) -> BackendError {
        error.into_backend_error(&Remedies {
            server: &self.name(),
            start: "Start it with `ollama serve`, or check --url and OLLAMA_HOST",
            fetch_model: &format!("Get it with `ollama pull {model}`"),
            key: "Only --backend openai sends one",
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
