//! The protocol: which runs a study is made of, living them, and what each leaves on disk.
//!
//! ```text
//! study/plan-1-of-2-*.json     what one shard was asked to do
//! study/runs/C1-seed-3/        world.db, any twins, ticks.csv, and last of all run.json
//! ```

mod design;
mod laboratory;
mod run;

pub use design::{Design, RunId, Shard};
pub use laboratory::Laboratory;
pub use run::{Aftermath, Run, Trial};

pub const RUNS: &str = "runs";
const RESULT: &str = "run.json";
pub const TABLE: &str = "ticks.csv";
