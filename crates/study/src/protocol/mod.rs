//! Plans a study's runs, runs them, and stores their results.
//!
//! ```text
//! study/plan-1-of-2-*.json     what one shard was asked to do
//! study/runs/C1-seed-3/        world.db, any twins, ticks.csv, and last of all run.json
//! study/probes/seed-3.json     one moment, in every arm
//! ```

mod design;
mod probe_result;
mod run_result;
mod runner;

pub use design::{RunId, Shard, StudyDesign};
pub use probe_result::{PROBES_DIR, ProbeResult};
pub use run_result::{DecreeAftermath, DecreeTrial, RunResult};
pub use runner::StudyRunner;

pub const RUNS_DIR: &str = "runs";
/// In a run's set-up.
pub const LEAN_METER_KEY: &str = "lean meter";
const RESULT_FILE: &str = "run.json";
pub const TABLE_FILE: &str = "ticks.csv";
