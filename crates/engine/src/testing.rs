//! Creates real worlds for unit tests, and runs them with scripted rulers.

#![allow(clippy::unwrap_used, reason = "only tests call this")]

use std::path::Path;
use std::sync::{Arc, LazyLock};

use gilded_void_core::history::{Command, CommandKind, Founding};
use gilded_void_core::world::scenario::{BackendKind, ModelChoice};
use gilded_void_core::world::{CivId, Scenario, Tick};
use gilded_void_store::{Reader, WorldFile, WorldLock};
use tempfile::TempDir;

use crate::mind::PromptTemplates;
use crate::{ModelOptions, RunOptions, SharedModels, WorldLog, run_with};

/// The meters are loaded once for all the tests.
pub static SHARED_MODELS: LazyLock<SharedModels> = LazyLock::new(|| SharedModels::new(Arc::new(drop)));

pub struct TestWorld {
    file: WorldFile,
    _folder: TempDir,
}

impl TestWorld {
    pub fn new(scenario: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let founding = Founding::new(1, Scenario::parse(scenario).unwrap(), Vec::new());
        let (file, _) = WorldLock::acquire(&folder.path().join("world.db"))
            .unwrap()
            .found(&founding, None, None)
            .unwrap();
        Self { file, _folder: folder }
    }

    pub fn reader(&self) -> Reader {
        Reader::open(&self.file).unwrap()
    }

    pub fn command(&self, civ: CivId, kind: CommandKind) -> &Self {
        self.reader().enqueue(Command { to: vec![civ], kind }).unwrap();
        self
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn run_until(&self, script: &str, until: u32) -> &Self {
        let world_log =
            WorldLog::open(self.file.clone(), WorldLock::acquire(self.file.path()).unwrap()).unwrap();
        let sovereign = ModelChoice {
            backend: Some(BackendKind::Scripted),
            model: Some(script.into()),
            ..ModelChoice::default()
        };
        let model_options = ModelOptions { sovereign, ..ModelOptions::default() };
        let options = RunOptions {
            until: Some(Tick(until)),
            ..RunOptions::unattended(model_options, PromptTemplates::load(None).unwrap())
        };
        tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(run_with(&SHARED_MODELS, world_log, options, Arc::new(drop)))
            .unwrap();
        self
    }
}
