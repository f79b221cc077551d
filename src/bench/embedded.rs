//! Times the embedded model against llama-server, and measures the size of a real model's world.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use futures_util::future::try_join_all;
use gilded_void_core::history::{EventLog, Provenance};
use gilded_void_core::world::Tick;
use gilded_void_core::world::scenario::BackendKind;
use gilded_void_servers::Program;
use gilded_void_store::Reader;
use serde_json::json;

use super::{BenchContext, BenchResult, model_options_for};

pub async fn embedded(
    context: &BenchContext,
    gguf: Option<&Path>,
    timed_years: u16,
) -> anyhow::Result<Vec<BenchResult>> {
    let gguf = gguf.context("the embedded benchmark needs --gguf. `tests/run --bench` makes one")?;
    let model_options = model_options_for(BackendKind::Embedded, None, &gguf.display().to_string());
    let size = async |name, years| {
        anyhow::Ok(context.run_world(name, model_options.clone(), years).await?.0.path().metadata()?.len())
    };
    let empty = size("empty", 0).await?;
    // The first year fills the prefix caches on both sides, and is not timed.
    let (all_years, timed_years) = (u32::from(timed_years) + 1, f64::from(timed_years));
    context.run_world("embedded", model_options.clone(), 1).await?;
    let warm_up_time = context.shared_models.time_in_embedded_models();
    let started = Instant::now();
    let (file, _) = context.run_world("embedded", model_options.clone(), all_years).await?;
    let whole_seconds = started.elapsed().as_secs_f64() / timed_years;
    let model_seconds =
        (context.shared_models.time_in_embedded_models() - warm_up_time).as_secs_f64() / timed_years;
    let kilobytes = (file.path().metadata()?.len() - empty) as f64 / 1e3 / f64::from(all_years);

    let (mut years, mut json_bytes) = (vec![Vec::new(); all_years as usize], 0);
    for (_, event) in Reader::open(&file)?.events_between(Tick(1), Tick::LAST)? {
        json_bytes += serde_json::to_vec(&event)?.len();
        years[event.tick().minus(1).0 as usize].extend(event.provenances().into_iter().cloned());
    }
    let server = LlamaServer::start(gguf).await?;
    server.replay(&years[0]).await?;
    let started = Instant::now();
    for calls in &years[1..] {
        server.replay(calls).await?;
    }
    let server_seconds = started.elapsed().as_secs_f64() / timed_years;

    let model = BenchResult {
        what: "A year on the embedded model".into(),
        measured: format!("{model_seconds:.2} s in the model; {whole_seconds:.2} s with the meters"),
        baseline: format!(
            "{server_seconds:.2} s for the same prompts and reply lengths through llama-server"
        ),
        target: "less time in the model",
        is_met: model_seconds < server_seconds,
    };
    let disk = BenchResult {
        what: "That world on disk".into(),
        measured: format!("{kilobytes:.1} KB a year"),
        baseline: format!("{:.1} KB as JSON Lines", json_bytes as f64 / 1e3 / f64::from(all_years)),
        target: "at most 5 KB",
        is_met: kilobytes <= 5.0,
    };
    Ok(vec![model, disk])
}

struct LlamaServer {
    process: Child,
    url: String,
    client: reqwest::Client,
}

impl LlamaServer {
    /// Starts it with as many threads as the embedded model has, and its own defaults otherwise.
    async fn start(gguf: &Path) -> anyhow::Result<Self> {
        let port = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let options =
            format!("--host 127.0.0.1 --port {port} -c 8192 -t {} -m", rayon::current_num_threads());
        let mut command = Command::new(Program::LlamaServer.find().context("put llama-server on the path")?);
        let process =
            command.args(options.split(' ')).arg(gguf).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let process = process.context("cannot start llama-server")?;
        let client = reqwest::Client::builder().no_proxy().build()?;
        let mut server = Self { process, url: format!("http://127.0.0.1:{port}"), client };
        while !server
            .client
            .get(format!("{}/health", server.url))
            .send()
            .await
            .is_ok_and(|reply| reply.status().is_success())
        {
            ensure!(server.process.try_wait()?.is_none(), "llama-server could not load {}", gguf.display());
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(server)
    }

    /// Sends a year's calls all at once, so that the server can batch them.
    async fn replay(&self, calls: &[Provenance]) -> anyhow::Result<()> {
        let answers = calls.iter().filter(|call| call.reply_tokens.is_some()).map(|call| async move {
            let (system, user) = call.prompt.split_once("\n\n").unwrap_or(("", &call.prompt));
            let starts: Vec<String> = call
                .leads
                .iter()
                .zip(&call.openers)
                .map(|(lead, opener)| format!("{lead} {opener}"))
                .collect();
            let messages = [("system", system), ("user", user), ("assistant", &starts.join(" "))]
                .map(|(role, content)| json!({ "role": role, "content": content }));
            let body = json!({ "messages": messages, "max_tokens": call.reply_tokens, "ignore_eos": true });
            let reply =
                self.client.post(format!("{}/v1/chat/completions", self.url)).json(&body).send().await?;
            let usage = reply.error_for_status()?.json::<serde_json::Value>().await?["usage"].take();
            ensure!(
                usage["completion_tokens"] == json!(call.reply_tokens),
                "llama-server wrote another length: {usage}"
            );
            Ok(())
        });
        try_join_all(answers).await.map(drop)
    }
}

impl Drop for LlamaServer {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
