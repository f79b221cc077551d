//! The year loop and the minds. Only this crate adds years to a world.
//!
//! Start reading at `run.rs`, which prepares a run, and `year_loop.rs`, which lists the steps of a year.

mod ancestor_index;
pub mod audition;
mod background_jobs;
mod controls;
mod kill_file;
pub mod meters;
pub mod mind;
mod model_selection;
mod pacing;
pub mod probe;
mod run;
mod scenario_file;
mod scripted_decrees;
mod shared_models;
mod staged_year;
mod world_log;
mod writer_thread;
mod year_builder;
mod year_loop;
mod year_measurer;

#[cfg(any(test, feature = "testing"))]
pub mod testing;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use gilded_void_core::history::EngineUpdate;

pub use controls::apply_control;
pub use kill_file::check_not_killed;
pub use model_selection::{KeyGrant, ModelOptions, ModelSelector};
pub use pacing::{InterruptedPrayers, Pacing};
pub use run::{RunOptions, run, run_with};
pub use scenario_file::load_scenario;
pub use shared_models::SharedModels;
pub use world_log::WorldLog;

/// Receives every update from a running world. It is called on the engine's threads.
pub type Observer = Arc<dyn Fn(EngineUpdate) + Send + Sync>;
