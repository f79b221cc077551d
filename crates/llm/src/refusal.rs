//! Sorts a server's errors by their remedy: ask again, wait, or stop and say what to change.

use std::time::Duration;

use gilded_void_text::{clip, one_line};
use serde_json::Value;

use super::{BackendError, CONTEXT_TOKENS};

/// These come from what the model wrote, so the same request would fail for ever.
const MODEL_AT_FAULT: &[&str] = &[
    "token repeat",
    "repeat limit",
    "repetiti",
    "failed to parse",
    "expected format",
    "output that does not match",
];
const FILTERED: &[&str] = &["content_filter", "content management policy", "usage policy", "flagged"];
const CONTEXT_FULL: &[&str] = &["context size", "context length", "context window", "kv cache"];
const PROMPT_TOO_LONG: &[&str] = &["prompt is too long", "prompt too long"];
const NO_MEMORY: &[&str] =
    &["out of memory", "more system memory", "not enough memory", "insufficient system resources", "alloc"];
const NOT_LOADED: &[&str] = &["failed to load", "unable to load", "error loading model", "runner", "crashed"];
const BETWEEN_LOADS: &[&str] = &["unloaded", "reloaded", "model is loading"];
const UNPAID: &[&str] = &["quota", "billing", "credit", "insufficient balance"];
/// Gemini calls its limit for one minute a quota too.
const RATE_LIMITED: &[&str] = &["retry in", "try again in", "per minute", "per-minute", "has been exhausted"];
/// These come with a short wait too, which will not help.
const USED_UP: &[&str] = &["limit: 0,", "per day", "per-day"];
const BAD_KEY: &[&str] = &["api key", "api_key"];

/// Why an HTTP request failed, before a back end adds its own remedy.
pub(super) enum HttpError {
    Unreachable(String),
    Refused(Refusal),
    NotJson,
    Streamed,
    Oversized,
}

pub(super) struct Refusal {
    pub status: u16,
    pub message: String,
    pub retry_after: Option<Duration>,
}

/// One back end's name and advice.
pub(super) struct Remedies<'a> {
    pub server: &'a str,
    pub start: &'a str,
    pub fetch_model: &'a str,
    pub key: &'a str,
}

impl HttpError {
    pub fn into_backend_error(self, remedies: &Remedies) -> BackendError {
        let Remedies { server, start, .. } = remedies;
        match self {
            Self::Unreachable(why) => {
                BackendError::outage(format!("{server} does not answer ({why}). {start}"))
            }
            Self::Oversized => {
                BackendError::Unusable { raw: String::new(), reason: "the reply is over 1 MiB".into() }
            }
            Self::NotJson => wrong_address(server, "its reply is not JSON"),
            Self::Streamed => BackendError::Misconfigured(format!(
                "{server} streams its reply although it was asked not to. Turn streaming off in its settings"
            )),
            Self::Refused(refusal) => refusal.into_backend_error(remedies),
        }
    }
}

impl Refusal {
    pub fn mentions(&self, hints: &[&str]) -> bool {
        let message = self.message.to_lowercase();
        hints.iter().any(|hint| message.contains(hint))
    }

    /// Whether a shorter request is needed, and not one in another form.
    pub fn is_about_length(&self) -> bool {
        self.mentions(CONTEXT_FULL) || self.mentions(PROMPT_TOO_LONG)
    }

    pub fn detail(&self) -> String {
        format!("HTTP {}: {}", self.status, clip(&one_line(&self.message), 300))
    }

    fn into_backend_error(self, Remedies { server, fetch_model, key, .. }: &Remedies) -> BackendError {
        use BackendError::{LikelyFatal, Misconfigured};
        let detail = self.detail();
        let outage = || BackendError::Outage {
            reason: format!("{server} cannot answer now ({detail})"),
            retry_after: self.retry_after,
        };
        let unusable = || BackendError::Unusable { raw: String::new(), reason: detail.clone() };
        let no_model = || Misconfigured(format!("{server} refuses the model ({detail}). {fetch_model}"));
        let bad_key = || Misconfigured(format!("{server} refuses the key ({detail}). {key}"));
        let unpaid =
            format!("the account at {server} has run out ({detail}). Add credit, or choose another server");
        let will_pass = self.retry_after.is_some() || self.mentions(RATE_LIMITED);
        match self.status {
            400 | 403 if self.mentions(FILTERED) => unusable(),
            401 | 403 => bad_key(),
            400 if self.mentions(BAD_KEY) => bad_key(),
            402 => Misconfigured(unpaid),
            429 if self.mentions(USED_UP) => LikelyFatal(unpaid),
            200 | 400 | 429 if self.mentions(UNPAID) && !will_pass => LikelyFatal(unpaid),
            200 | 400 | 413 | 422 if self.is_about_length() => BackendError::prompt_too_long(&detail),
            200 | 500 if self.mentions(MODEL_AT_FAULT) => unusable(),
            500 if self.mentions(CONTEXT_FULL) => LikelyFatal(format!(
                "{server} has too little context ({detail}). Give it {CONTEXT_TOKENS} tokens for each slot, or lower --parallel"
            )),
            200 | 400 | 500 if self.mentions(NO_MEMORY) => LikelyFatal(format!(
                "{server} has too little memory ({detail}). Close other programs, lower --parallel, or choose a smaller --model"
            )),
            200 | 400 | 500 if self.mentions(NOT_LOADED) => LikelyFatal(format!(
                "{server} cannot run the model ({detail}). Update the server, or choose another --model"
            )),
            400 | 404 if self.mentions(BETWEEN_LOADS) => outage(),
            200 if self.mentions(&["unexpected endpoint"]) => wrong_address(server, &detail),
            200 if self.mentions(&["model"])
                && self.mentions(&["not found", "no such", "does not exist"]) =>
            {
                no_model()
            }
            200 | 408 | 429 | 500.. => outage(),
            400 | 404 if self.mentions(&["model"]) => no_model(),
            300..400 => Misconfigured(format!(
                "{server} redirects elsewhere ({detail}). Give --url the address that it leads to"
            )),
            400 | 422 => Misconfigured(format!(
                "{server} refuses the request ({detail}). Check --backend, and the model's chat template"
            )),
            _ => wrong_address(server, &detail),
        }
    }
}

fn wrong_address(server: &str, detail: &str) -> BackendError {
    BackendError::Misconfigured(format!(
        "{server} is not that kind of server ({detail}). Check --url and --backend"
    ))
}

/// The error in a reply, if it is one. Gemini wraps it in a list, and OpenRouter adds its provider's own.
pub(super) fn error_message(json: &Value) -> Option<String> {
    let json = json.get(0).unwrap_or(json);
    match &json["error"] {
        Value::String(message) => Some(message.clone()),
        error @ Value::Object(_) => {
            let parts = [&error["message"], &error["metadata"]["raw"]].map(Value::as_str);
            Some(match parts {
                [None, None] => error.to_string(),
                _ => parts.into_iter().flatten().collect::<Vec<_>>().join(": "),
            })
        }
        _ => json["message"].as_str().map(str::to_owned),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_are_classified_by_their_remedy() {
        for (status, message, kind, remedy) in [
            (200, "worker died", "Outage", ""),
            (429, "slow down", "Outage", ""),
            (503, "Loading model", "Outage", ""),
            (400, "Model is unloaded.", "Outage", ""),
            (429, "Resource has been exhausted (e.g. check quota).", "Outage", ""),
            (429, "Quota exceeded, limit: 0, model: m. Please retry in 45s", "LikelyFatal", "Add credit"),
            (429, "Rate limit exceeded: free-models-per-day", "LikelyFatal", "Add credit"),
            (400, "The model has crashed", "LikelyFatal", "Update"),
            (529, "Overloaded", "Outage", ""),
            (400, "Model unloaded.", "Outage", ""),
            (504, "the prompt is too long in coming", "Outage", ""),
            (429, "You exceeded your current quota. Please retry in 31s.", "Outage", ""),
            (500, "prediction aborted, token repeat limit reached", "Unusable", ""),
            (403, "Your input was flagged for violence", "Unusable", ""),
            (429, "You exceeded your current quota", "LikelyFatal", "Add credit"),
            (400, "Your credit balance is too low", "LikelyFatal", "Add credit"),
            (500, "Context size has been exceeded.", "LikelyFatal", "for each slot"),
            (500, "model requires more system memory (9 GiB) than is available", "LikelyFatal", "smaller"),
            (500, "cudaMalloc failed", "LikelyFatal", "smaller"),
            (500, "llama runner process has terminated: exit status 2", "LikelyFatal", "Update"),
            (400, "Failed to load model \"m\"", "LikelyFatal", "Update"),
            (402, "Insufficient credits", "Misconfigured", "Add credit"),
            (400, "the request exceeds the available context size", "Misconfigured", "does not fit"),
            (200, "the request exceeds the available context size", "Misconfigured", "does not fit"),
            (404, "no such model", "Misconfigured", "FETCH"),
            (200, "model \"m\" not found", "Misconfigured", "FETCH"),
            (404, "page not found", "Misconfigured", "--url"),
            (400, "bad template", "Misconfigured", "chat template"),
            (307, "", "Misconfigured", "redirects"),
            (401, "bad key", "Misconfigured", "KEY"),
            (400, "API key not valid", "Misconfigured", "KEY"),
            (200, "Unexpected endpoint or method", "Misconfigured", "--url"),
        ] {
            let remedies = Remedies { server: "it", start: "", fetch_model: "FETCH", key: "KEY" };
            let error =
                Refusal { status, message: message.into(), retry_after: None }.into_backend_error(&remedies);
            assert!(
                format!("{error:?}").starts_with(kind) && error.to_string().contains(remedy),
                "{error:?}"
            );
        }
    }
}
