//! Implements [`Backend`] with a llama-server of our own, for one model.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::Context;
use futures_util::future::BoxFuture;
use gilded_void_inference::gguf_source;
use gilded_void_inference::hub::HubClient;
use gilded_void_llm::openai::OpenAi;
use gilded_void_llm::{
    ApiKey, Backend, BackendError, CONTEXT_TOKENS, Completion, Progress, ProgressCallback, Request, ServerUrl,
};
use gilded_void_text::short_model_name;
use tokio::sync::Mutex;

use crate::process::ServerProcess;
use crate::{FreeMemory, Program};

/// Two Sovereigns, or their two narrators.
const DEFAULT_SLOTS: usize = 2;

pub struct LlamaServer {
    model: String,
    slots: usize,
    hub: HubClient,
    running: Mutex<Option<Running>>,
    report: ProgressCallback,
}

struct Running {
    process: ServerProcess,
    client: Arc<OpenAi>,
}

#[derive(Clone, Copy)]
struct LaunchPlan {
    /// `None` leaves it to llama-server, which offloads what fits.
    gpu_layers: Option<u32>,
    slots: usize,
}

impl LlamaServer {
    pub fn new(model: &str, slots: Option<usize>, hub: HubClient, report: ProgressCallback) -> Self {
        Self {
            model: model.into(),
            slots: slots.unwrap_or(DEFAULT_SLOTS),
            hub,
            running: Mutex::default(),
            report,
        }
    }

    /// Starts the server if it has not been started, or has died.
    async fn client(&self) -> Result<Arc<OpenAi>, BackendError> {
        let mut running = self.running.lock().await;
        if let Some(Running { process, client }) = &mut *running {
            let Some(last_words) = process.exit_message() else { return Ok(client.clone()) };
            (self.report)(Progress::Notice(format!(
                "llama-server stopped ({last_words}). Starting it again."
            )));
            *running = None;
        }
        let started =
            self.start().await.map_err(|error| BackendError::Misconfigured(format!("{error:#}")))?;
        Ok(running.insert(started).client.clone())
    }

    async fn start(&self) -> anyhow::Result<Running> {
        let program = Program::LlamaServer.find().with_context(|| {
            let (install, variable) =
                (Program::LlamaServer.install_command(), Program::LlamaServer.variable());
            format!("llama-server was not found. Install it with `{install}`, or put its path in {variable}")
        })?;
        let weights = gguf_source::locate(&self.hub, &self.model).await?;
        (self.report)(Progress::Loading { what: short_model_name(&self.model) });
        let fits_gpu = FreeMemory::measure().await.gpu_holds(weights.metadata()?.len());
        let best = LaunchPlan { gpu_layers: fits_gpu.then_some(999), slots: self.slots };
        let error = match self.launch(&program, &weights, best).await {
            Ok(running) => return Ok(running),
            Err(error) => error,
        };
        let least = LaunchPlan { gpu_layers: Some(0), slots: 1 };
        let running = self.launch(&program, &weights, least).await.map_err(|error| {
            anyhow::anyhow!(
                "llama-server cannot run {} ({error}). Update llama.cpp, or choose another --model",
                self.model
            )
        })?;
        (self.report)(Progress::Notice(format!(
            "llama-server failed ({error}), so it now runs on the processor with one slot. A smaller --model would be faster."
        )));
        Ok(running)
    }

    async fn launch(&self, program: &Path, weights: &Path, plan: LaunchPlan) -> anyhow::Result<Running> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        // Any web page may send requests to loopback, so the server gets a key that only we know.
        let key = format!("{:x}", getrandom::u64().map_err(|error| anyhow::anyhow!("{error}"))?);
        let mut command = Command::new(program);
        command.args(["--host", "127.0.0.1", "--port", &port.to_string(), "--model"]).arg(weights);
        command.args(["--parallel", &plan.slots.to_string()]);
        command.args(["--ctx-size", &(plan.slots * CONTEXT_TOKENS as usize).to_string()]);
        command.args(plan.gpu_layers.iter().flat_map(|layers| ["--gpu-layers".into(), layers.to_string()]));
        // An older llama-server ignores a variable that it does not know, and would refuse the option.
        command.envs([
            ("LLAMA_API_KEY", key.as_str()),
            ("LLAMA_ARG_JINJA", "1"),
            ("LLAMA_ARG_CACHE_RAM", "512"),
        ]);

        let url = ServerUrl::parse("127.0.0.1", port)?;
        let client = Arc::new(OpenAi::new(url, ApiKey { secret: Some(key), ..ApiKey::default() })?);
        let process = ServerProcess::start(command, || client.is_healthy()).await?;
        Ok(Running { process, client })
    }
}

impl Backend for LlamaServer {
    fn name(&self) -> String {
        format!("llama-server with {}", short_model_name(&self.model))
    }

    fn default_slots(&self) -> usize {
        self.slots
    }

    fn prepare<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<(), BackendError>> {
        Box::pin(async move { self.client().await.map(drop) })
    }

    fn parameters<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<u64>> {
        Box::pin(async move { self.client().await.ok()?.parameters(model).await })
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Completion, BackendError>> {
        Box::pin(async move {
            match self.client().await?.complete(request).await {
                // Its replies name the file that we gave it.
                Ok(completion) => Ok(Completion { answered_by: None, ..completion }),
                // Nobody else can mend this server, so one that dies at every request must stop the world.
                Err(BackendError::Outage { .. }) => Err(BackendError::LikelyFatal(format!(
                    "{} stopped answering. If that goes on, close other programs or choose a smaller --model",
                    self.name()
                ))),
                failed => failed,
            }
        })
    }
}
