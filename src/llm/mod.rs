//! Language models behind one trait: in process, on Ollama, or on any OpenAI-compatible server.
//! Nothing here knows about the world.

mod address;
mod compute;
pub mod embedded;
mod http;
pub mod hub;
pub mod ollama;
pub mod openai;
mod pool;
mod request;

use std::sync::Arc;

use futures_util::future::BoxFuture;

pub use address::ServerUrl;
pub use compute::compute;
pub use pool::{Pool, Priority};
pub use request::{Ballot, Blank, Completion, Reply, Request, Sentence, estimate_tokens};

/// The context that every back end is asked for, or held to. Changing it makes Ollama reload a model.
const CONTEXT_TOKENS: u32 = 8_192;

pub trait Backend: Send + Sync {
    /// What to call it in a message.
    fn name(&self) -> String;

    /// Whether it fills a reply field by field, so that the prompt need not ask for JSON.
    fn is_guided(&self) -> bool {
        false
    }

    /// How many requests it should be given at once.
    fn default_slots(&self) -> usize;

    /// Makes sure that a model can answer, downloading and loading it if that is this side's job.
    fn prepare<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Result<(), Failure>>;

    /// What tells a model's weights from others of the same name, if anything does.
    fn digest<'a>(&'a self, _model: &'a str) -> BoxFuture<'a, Option<String>> {
        Box::pin(async { None })
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Completion, Failure>>;
}

/// The three ways a request fails, each with its own remedy.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Failure {
    /// The model answered, but not usably. Ask again, a few times.
    #[error("{reason}")]
    Unusable { raw: String, reason: String },
    /// Nothing answered. Wait: an outage is not history.
    #[error("{0}")]
    Outage(String),
    /// Waiting cannot help. Stop, and say how to fix it.
    #[error("{0}")]
    Misconfigured(String),
}

impl Failure {
    /// The model never saw the question, so a fallback would be a year that nobody decided.
    fn prompt_too_long(detail: &str) -> Self {
        Self::Misconfigured(format!(
            "a prompt does not fit the model ({detail}). Repeal a long law, or give the model a context of {CONTEXT_TOKENS} tokens"
        ))
    }
}

/// What a back end has to say while it works.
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
    /// A server went away for this reason, or with none, came back.
    Outage {
        server: String,
        reason: Option<String>,
    },
    Notice(String),
}

pub type Reporter = Arc<dyn Fn(Progress) + Send + Sync>;
