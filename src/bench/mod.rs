//! The benchmarks. Each figure comes with a baseline from the same run; `docs/performance.md` has the methods.

mod embedded;
mod engine;
mod recall;
mod server;
#[cfg(feature = "window")]
mod window;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub use embedded::embedded;
pub use engine::engine;
pub use recall::recall;
pub use server::against_a_server;
#[cfg(feature = "window")]
pub use window::window;

use crate::engine::{Ledger, Plan, Services, Wishes, run_with};
use crate::history::{Event, Founding, Update};
use crate::mind::Prompts;
use crate::store::{WorldFile, WorldLock};
use crate::sync::lock;
use crate::world::scenario::{BackendKind, SeatChoice};
use crate::world::{Scenario, Tick};

pub struct Figure {
    what: String,
    measured: String,
    baseline: String,
    target: &'static str,
    is_met: bool,
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { what, measured, baseline, target, is_met } = self;
        let verdict = if *is_met { "met" } else { "MISSED" };
        write!(f, "{what}\n  measured  {measured}\n  baseline  {baseline}\n  target    {target}: {verdict}")
    }
}

/// The models that the benchmarks share, and a folder for their worlds.
pub struct Workshop {
    services: Services,
    folder: tempfile::TempDir,
}

impl Workshop {
    pub fn new(services: Services) -> anyhow::Result<Self> {
        Ok(Self { services, folder: tempfile::tempdir()? })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Lives the default scenario with seed 1, or goes on with it, and says when each year was committed.
    async fn live(
        &self,
        name: &str,
        wishes: Wishes,
        until: u32,
    ) -> anyhow::Result<(WorldFile, Vec<Instant>)> {
        let held = WorldLock::acquire(&self.path(name))?;
        let scenario = Scenario::parse(Scenario::built_in("default").unwrap_or_default())?;
        let file = held.find_or_found(&Founding::new(1, scenario, Vec::new()))?;
        let commits = Arc::new(Mutex::new(Vec::new()));
        let clock = commits.clone();
        let observer = move |update| {
            if matches!(update, Update::Event(event) if matches!(*event, Event::Year(_))) {
                lock(&clock).push(Instant::now());
            }
        };
        let plan = Plan { until: Some(Tick(until)), ..Plan::unattended(wishes, Prompts::load(None)?) };
        run_with(&self.services, Ledger::open(file.clone(), held)?, plan, Arc::new(observer)).await?;
        Ok((file, std::mem::take(&mut lock(&commits))))
    }
}

fn seated(backend: BackendKind, url: Option<String>, model: &str) -> Wishes {
    Wishes {
        seat: SeatChoice { backend: Some(backend), url, model: Some(model.into()) },
        ..Wishes::default()
    }
}

fn scripted() -> Wishes {
    seated(BackendKind::Scripted, None, "steward")
}

/// The mean time from one commit to the next, which leaves out loading and the first year.
fn seconds_a_year(commits: &[Instant]) -> f64 {
    match commits {
        [first, .., last] => (*last - *first).as_secs_f64() / (commits.len() - 1) as f64,
        _ => f64::NAN,
    }
}
