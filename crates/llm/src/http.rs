//! Implements the HTTP client of the server back ends. It limits reply sizes and classifies errors.

use std::error::Error;
use std::time::Duration;

use gilded_void_text::{clip, one_line};
use reqwest::{Client, RequestBuilder, StatusCode, redirect};
use serde_json::Value;

use super::{BackendError, ServerUrl};

/// A server that is up lists its models at once.
const LISTING_TIMEOUT: Duration = Duration::from_secs(4);
/// Covers queueing and loading the model, on a slow machine.
const REPLY_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_BODY_BYTES: usize = 1 << 20;

/// A client for one server's JSON API.
pub(super) struct JsonClient {
    client: Client,
    base: String,
    key: Option<String>,
}

/// Why an HTTP request failed, before a back end adds its own remedy.
pub(super) enum HttpError {
    Unreachable(String),
    Refused { status: StatusCode, message: String },
    NotJson,
    Oversized,
}

impl JsonClient {
    pub fn new(url: &ServerUrl, base: String, key: Option<String>) -> Result<Self, BackendError> {
        // A redirect would send prompts to a host that nobody configured.
        let builder = Client::builder().connect_timeout(LISTING_TIMEOUT).redirect(redirect::Policy::none());
        let builder = if url.is_loopback() { builder.no_proxy() } else { builder };
        let client = builder.build().map_err(|error| BackendError::Misconfigured(root_cause(&error)))?;
        Ok(Self { client, base, key })
    }

    pub async fn get(&self, path: &str) -> Result<Value, HttpError> {
        self.send_json(self.client.get(format!("{}{path}", self.base)).timeout(LISTING_TIMEOUT)).await
    }

    /// `expected` is a key that any reply from a model has.
    pub async fn post(&self, path: &str, body: &Value, expected: &str) -> Result<Value, HttpError> {
        let reply = self
            .send_json(self.client.post(format!("{}{path}", self.base)).json(body).timeout(REPLY_TIMEOUT))
            .await;
        match reply {
            Ok(reply) if reply.get(expected).is_some() => Ok(reply),
            // The server has listed its models, so this is a transient proxy error, not a wrong address.
            Ok(_) | Err(HttpError::NotJson) => {
                Err(HttpError::Unreachable("it sent something other than a reply".into()))
            }
            error => error,
        }
    }

    async fn send_json(&self, request: RequestBuilder) -> Result<Value, HttpError> {
        let request = match &self.key {
            Some(key) => request.bearer_auth(key),
            None => request,
        };
        let unreachable = |error: reqwest::Error| match error {
            _ if error.is_timeout() => HttpError::Unreachable("timed out".into()),
            _ => HttpError::Unreachable(root_cause(&error)),
        };
        let mut response = request.send().await.map_err(unreachable)?;
        let (status, mut body) = (response.status(), Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_BODY_BYTES {
                return Err(if status.is_success() {
                    HttpError::Oversized
                } else {
                    HttpError::Refused { status, message: String::new() }
                });
            }
        }
        let body = String::from_utf8_lossy(&body);
        // A server that streams despite being told not to puts any error on its last line.
        let json = serde_json::from_str::<Value>(&body).ok();
        let last_line = || serde_json::from_str::<Value>(body.trim_end().lines().last()?).ok();
        let message = json.clone().or_else(last_line).as_ref().and_then(error_message);
        match message {
            None if status.is_success() => json.ok_or(HttpError::NotJson),
            _ => Err(HttpError::Refused {
                status,
                message: self.sanitize(message.as_deref().unwrap_or(&body)),
            }),
        }
    }

    /// Makes a server's message safe to show. Some servers echo the API key back.
    fn sanitize(&self, message: &str) -> String {
        let message =
            self.key.as_ref().map_or_else(|| message.to_owned(), |key| message.replace(key, "[key]"));
        clip(&one_line(&message), 300)
    }
}

fn error_message(json: &Value) -> Option<String> {
    let message = match &json["error"] {
        Value::String(message) => message,
        Value::Object(error) => {
            return Some(error.get("message").and_then(Value::as_str).unwrap_or("unexplained error").into());
        }
        _ => json["message"].as_str()?,
    };
    Some(message.to_owned())
}

impl HttpError {
    /// `server` is the server's name. `start_hint` and `fetch_hint` say how to start it and get the model.
    pub fn into_backend_error(self, server: &str, start_hint: &str, fetch_hint: &str) -> BackendError {
        let wrong_address = |detail: &str| {
            BackendError::Misconfigured(format!(
                "{server} is not that kind of server ({detail}). Check --url and --backend"
            ))
        };
        let (status, message) = match self {
            Self::Unreachable(why) => {
                return BackendError::Outage(format!("{server} does not answer ({why}). {start_hint}"));
            }
            Self::Oversized => {
                return BackendError::Unusable {
                    raw: String::new(),
                    reason: "the reply is over 1 MiB".into(),
                };
            }
            Self::NotJson => return wrong_address("its reply is not JSON"),
            Self::Refused { status, message } => (status, message),
        };
        let detail = format!("HTTP {}: {message}", status.as_u16());
        let mentions = |hints: &[&str]| hints.iter().any(|hint| message.to_lowercase().contains(hint));
        // These come from what the model wrote, so the same request would fail for ever.
        let model_at_fault = [
            "token repeat",
            "repeat limit",
            "repetiti",
            "failed to parse",
            "expected format",
            "output that does not match",
        ];
        let too_long =
            ["context size", "context length", "context window", "prompt is too long", "prompt too long"];
        let no_model =
            || BackendError::Misconfigured(format!("{server} refuses the model ({detail}). {fetch_hint}"));
        match status.as_u16() {
            401 | 403 => BackendError::Misconfigured(format!(
                "{server} refuses the key ({detail}). Check OPENAI_API_KEY, which only --backend openai sends"
            )),
            200 | 400 | 413 | 422 if mentions(&too_long) => BackendError::prompt_too_long(&detail),
            200 | 500 if mentions(&model_at_fault) => {
                BackendError::Unusable { raw: String::new(), reason: detail }
            }
            200 if mentions(&["unexpected endpoint"]) => wrong_address(&detail),
            200 if mentions(&["model"]) && mentions(&["not found", "no such", "does not exist"]) => {
                no_model()
            }
            200 | 408 | 429 | 500.. => BackendError::Outage(format!("{server} cannot answer now ({detail})")),
            400 | 404 if mentions(&["model"]) => no_model(),
            300..400 => BackendError::Misconfigured(format!(
                "{server} redirects elsewhere ({detail}). Give --url the address that it leads to"
            )),
            400 | 422 => BackendError::Misconfigured(format!(
                "{server} refuses the request ({detail}). Check --backend, and the model's chat template"
            )),
            _ => wrong_address(&detail),
        }
    }
}

/// The innermost cause, which is the informative one and never holds a URL.
pub fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

/// A message's content or, if that is empty, its tagged thinking, so the record shows where the tokens went.
pub(super) fn content_of(message: &Value) -> String {
    let thinking =
        ["thinking", "reasoning_content", "reasoning"].into_iter().find_map(|key| message[key].as_str());
    match (message["content"].as_str().unwrap_or_default(), thinking) {
        ("", Some(thinking)) => format!("<think>{thinking}"),
        (content, _) => content.to_owned(),
    }
}

pub(super) fn token_count(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_classified_by_their_remedy() {
        for (status, message, kind) in [
            (200, "worker died", "Outage"),
            (429, "slow down", "Outage"),
            (503, "Loading model", "Outage"),
            (500, "prediction aborted, token repeat limit reached", "Unusable"),
            (400, "the request exceeds the available context size", "Misconfigured"),
            (504, "the prompt is too long in coming", "Outage"),
            (404, "no such model", "Misconfigured"),
            (404, "page not found", "Misconfigured"),
            (200, "model \"m\" not found", "Misconfigured"),
            (200, "the request exceeds the available context size", "Misconfigured"),
            (400, "roles must alternate", "Misconfigured"),
            (307, "", "Misconfigured"),
            (401, "bad key", "Misconfigured"),
            (200, "Unexpected endpoint or method", "Misconfigured"),
        ] {
            let error =
                HttpError::Refused { status: StatusCode::from_u16(status).unwrap(), message: message.into() };
            assert!(format!("{:?}", error.into_backend_error("it", "", "")).starts_with(kind), "{message}");
        }
    }
}
