//! Defines the [`Backend`] trait for language models, with clients for Ollama and OpenAI-compatible
//! servers. Nothing here knows about the world.

mod adaptation;
mod http;
mod message;
pub mod ollama;
pub mod openai;
mod pool;
mod refusal;
mod request;
mod schema;
mod server_url;
mod stream;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;

pub use http::{ApiKey, root_cause};
pub use pool::{Priority, RequestPool};
pub use request::{
    Completion, MultipleChoice, ReplyField, ReplyFormat, Request, SentenceStart, TextListener,
    estimate_tokens,
};
pub use server_url::ServerUrl;

/// The context size that every back end is asked for or limited to. Changing it makes Ollama reload a model.
pub const CONTEXT_TOKENS: u32 = 8_192;

pub trait Backend: Send + Sync {
    /// The back end's name in messages to the user.
    fn name(&self) -> String;

    /// How many requests it should be given at once.
    fn default_slots(&self) -> usize;

    /// Checks that a model is available. An in-process back end downloads and loads it.
    fn prepare<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Result<(), BackendError>>;

    /// A hash that distinguishes a model's weights from others of the same name, if there is one.
    fn digest<'a>(&'a self, _model: &'a str) -> BoxFuture<'a, Option<String>> {
        Box::pin(async { None })
    }

    /// How many parameters a prepared model has, if the back end knows.
    fn parameters<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<u64>>;

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Completion, BackendError>>;
}

/// The ways in which a request fails, each with its own remedy.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum BackendError {
    /// The model answered, but not usably. Ask again, a few times.
    #[error("{reason}")]
    Unusable { raw: String, reason: String },
    /// Nothing answered. Wait and retry, so that an outage does not affect the history.
    #[error("{reason}")]
    Outage { reason: String, retry_after: Option<Duration> },
    /// The server failed in a way that seldom passes. Retry a few times, and then stop.
    #[error("{0}")]
    LikelyFatal(String),
    /// Waiting cannot help. Stop, and say how to fix it.
    #[error("{0}")]
    Misconfigured(String),
}

impl BackendError {
    pub fn outage(reason: String) -> Self {
        Self::Outage { reason, retry_after: None }
    }

    /// This is fatal: the model never saw the prompt, so a fallback would record a year that nobody decided.
    pub fn prompt_too_long(detail: &str) -> Self {
        Self::Misconfigured(format!(
            "a prompt does not fit the model ({detail}). Repeal a long law, or give the model a context of {CONTEXT_TOKENS} tokens"
        ))
    }
}

/// A status report from a back end.
#[derive(Debug, Clone)]
pub enum Progress {
    Downloading {
        what: String,
        done: u64,
        total: Option<u64>,
    },
    Loading {
        what: String,
    },
    /// A server became unreachable or, if `reason` is `None`, came back.
    Outage {
        server: String,
        reason: Option<String>,
    },
    Notice(String),
}

pub type ProgressCallback = Arc<dyn Fn(Progress) + Send + Sync>;
