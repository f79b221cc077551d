//! Runs the benchmarks. Each result comes with a baseline from the same run.
//! `docs/performance.md` describes the methods.

mod embedded;
mod engine;
#[cfg(feature = "window")]
mod film;
mod jobs;
mod recall;
mod server;
#[cfg(feature = "window")]
mod window;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

pub use embedded::embedded;
pub use engine::engine;
#[cfg(feature = "window")]
pub use film::film;
pub use jobs::jobs;
pub use recall::recall;
pub use server::server;
#[cfg(feature = "window")]
pub use window::window;

use gilded_void_core::history::{EngineUpdate, Event, Founding};
use gilded_void_core::world::scenario::{BackendKind, ModelChoice};
use gilded_void_core::world::{Scenario, Tick};
use gilded_void_engine::mind::PromptTemplates;
use gilded_void_engine::{ModelOptions, RunOptions, SharedModels, WorldLog, run_with};
use gilded_void_store::{WorldFile, WorldLock};

pub struct BenchResult {
    what: String,
    measured: String,
    baseline: String,
    target: &'static str,
    is_met: bool,
}

impl fmt::Display for BenchResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { what, measured, baseline, target, is_met } = self;
        let verdict = if *is_met { "met" } else { "MISSED" };
        write!(f, "{what}\n  measured  {measured}\n  baseline  {baseline}\n  target    {target}: {verdict}")
    }
}

/// The models that the benchmarks share, and a folder for their worlds.
pub struct BenchContext {
    shared_models: SharedModels,
    folder: tempfile::TempDir,
}

impl BenchContext {
    pub fn new(shared_models: SharedModels) -> anyhow::Result<Self> {
        Ok(Self { shared_models, folder: tempfile::tempdir()? })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs or resumes the default scenario with seed 1, and returns the time of each year's commit.
    async fn run_world(
        &self,
        name: &str,
        model_options: ModelOptions,
        until: u32,
    ) -> anyhow::Result<(WorldFile, Vec<Instant>)> {
        self.run_founding(&Founding::new(1, default_scenario()?, Vec::new()), name, model_options, until)
            .await
    }

    async fn run_founding(
        &self,
        founding: &Founding,
        name: &str,
        model_options: ModelOptions,
        until: u32,
    ) -> anyhow::Result<(WorldFile, Vec<Instant>)> {
        let lock = WorldLock::acquire(&self.path(name))?;
        let file = lock.find_or_found(founding)?;
        let commit_times = Arc::new(Mutex::new(Vec::new()));
        let recorded = commit_times.clone();
        let observer = move |update| {
            if matches!(update, EngineUpdate::Event(event) if matches!(*event, Event::Year(_))) {
                recorded.lock().push(Instant::now());
            }
        };
        let run_options = RunOptions {
            until: Some(Tick(until)),
            ..RunOptions::unattended(model_options, PromptTemplates::load(None)?)
        };
        run_with(&self.shared_models, WorldLog::open(file.clone(), lock)?, run_options, Arc::new(observer))
            .await?;
        Ok((file, std::mem::take(&mut commit_times.lock())))
    }
}

fn default_scenario() -> anyhow::Result<Scenario> {
    gilded_void_engine::load_scenario("default".as_ref())
}

fn model_options_for(backend: BackendKind, url: Option<String>, model: &str) -> ModelOptions {
    ModelOptions {
        sovereign: ModelChoice { backend: Some(backend), url, model: Some(model.into()), key_env: None },
        ..ModelOptions::default()
    }
}

fn scripted() -> ModelOptions {
    model_options_for(BackendKind::Scripted, None, "steward")
}

/// The mean time from one commit to the next, which leaves out loading and the first year.
fn seconds_per_year(commit_times: &[Instant]) -> f64 {
    match commit_times {
        [first, .., last] => (*last - *first).as_secs_f64() / (commit_times.len() - 1) as f64,
        _ => f64::NAN,
    }
}
