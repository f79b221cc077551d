//! Real worlds for unit tests, lived by scripted rulers.

use std::sync::{Arc, LazyLock};

use tempfile::TempDir;

use crate::engine::{self, Ledger, Plan, Services, Wishes};
use crate::history::{Command, Founding, Will};
use crate::mind::Prompts;
use crate::store::{Reader, WorldFile, WorldLock};
use crate::world::scenario::{BackendKind, SeatChoice};
use crate::world::{CivId, Scenario, Tick};

/// The meters are loaded once for all the tests.
pub static SERVICES: LazyLock<Services> = LazyLock::new(|| Services::new(Arc::new(drop)));

pub struct TestWorld {
    file: WorldFile,
    _folder: TempDir,
}

impl TestWorld {
    pub fn found(scenario: &str) -> Self {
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

    pub fn command(&self, civ: CivId, will: Will) -> &Self {
        self.reader().enqueue(Command { to: vec![civ], will }).unwrap();
        self
    }

    #[cfg(feature = "window")]
    pub fn damage_year(&self, tick: u32) {
        let damage = format!(
            "DROP TRIGGER events_are_never_changed; UPDATE events SET body = x'00' WHERE tick = {tick}"
        );
        rusqlite::Connection::open(self.file.path()).unwrap().execute_batch(&damage).unwrap();
    }

    pub fn live(&self, script: &str, until: u32) -> &Self {
        let ledger = Ledger::open(self.file.clone(), WorldLock::acquire(self.file.path()).unwrap()).unwrap();
        let seat = SeatChoice { backend: Some(BackendKind::Scripted), model: Some(script.into()), url: None };
        let wishes = Wishes { seat, ..Wishes::default() };
        let plan =
            Plan { until: Some(Tick(until)), ..Plan::unattended(wishes, Prompts::load(None).unwrap()) };
        tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(engine::run_with(&SERVICES, ledger, plan, Arc::new(drop)))
            .unwrap();
        self
    }
}
