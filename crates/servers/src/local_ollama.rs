//! Implements [`Backend`] with the Ollama at this machine's usual address, and starts it if it is not running.

use std::process::Command;
use std::sync::OnceLock;

use futures_util::future::BoxFuture;
use gilded_void_llm::ollama::Ollama;
use gilded_void_llm::{Backend, BackendError, Completion, Progress, ProgressCallback, Request};
use gilded_void_platform::env::variable;
use tokio::sync::Mutex;

use crate::Program;
use crate::process::ServerProcess;

pub struct LocalOllama {
    client: Ollama,
    /// `None` if somebody else started the server.
    process: Mutex<Option<ServerProcess>>,
    slots: OnceLock<usize>,
    report: ProgressCallback,
}

impl LocalOllama {
    pub fn new(report: ProgressCallback) -> Result<Self, BackendError> {
        Ok(Self { client: Ollama::new(None)?, process: Mutex::default(), slots: OnceLock::new(), report })
    }

    /// How many requests a server that is started here serves at once. The first number holds.
    pub fn set_slots(&self, slots: usize) {
        self.slots.get_or_init(|| slots);
    }

    pub fn client(&self) -> &Ollama {
        &self.client
    }

    /// The client, once a server that can be started has been.
    pub async fn started(&self) -> Result<&Ollama, BackendError> {
        let mut process = self.process.lock().await;
        let is_running = process.as_mut().is_some_and(|process| process.exit_message().is_none());
        let answers =
            || async { !matches!(self.client.missing_models(&[]).await, Err(BackendError::Outage { .. })) };
        if is_running || !self.client.url().is_loopback() || answers().await {
            return Ok(&self.client);
        }
        let Some(program) = Program::Ollama.find() else { return Ok(&self.client) };
        // The old one's runners still hold their memory.
        *process = None;
        (self.report)(Progress::Notice("Starting Ollama. It will stop when this program does.".into()));
        let mut command = Command::new(program);
        command.arg("serve").env("OLLAMA_HOST", self.client.url().origin());
        let slots = self.slots.get().map(usize::to_string).or_else(|| variable("OLLAMA_NUM_PARALLEL"));
        command.env("OLLAMA_NUM_PARALLEL", slots.unwrap_or_else(|| self.default_slots().to_string()));
        *process = Some(ServerProcess::start(command, answers).await.map_err(|error| {
            BackendError::Misconfigured(format!(
                "Ollama does not start ({error}). Try `ollama serve` yourself, or reinstall it"
            ))
        })?);
        Ok(&self.client)
    }
}

impl Backend for LocalOllama {
    fn name(&self) -> String {
        self.client.name()
    }

    fn default_slots(&self) -> usize {
        self.client.default_slots()
    }

    fn prepare<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Result<(), BackendError>> {
        Box::pin(async move { self.started().await?.prepare(model).await })
    }

    fn digest<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<String>> {
        self.client.digest(model)
    }

    fn parameters<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<u64>> {
        self.client.parameters(model)
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Completion, BackendError>> {
        Box::pin(async move {
            let reply = self.client.complete(request).await;
            if let Err(BackendError::Outage { .. }) = reply {
                self.started().await?;
            }
            reply
        })
    }
}
