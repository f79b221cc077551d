//! Implements `run`, which runs a world with no window until it ends or is stopped.

use std::path::Path;
use std::sync::Arc;

use gilded_void_engine::{self as engine, Pacing, SharedModels};
use tokio::sync::{Notify, watch};

use super::args::RunArgs;
use super::chronicle_printer::ChroniclePrinter;
use super::shutdown::{WorkOutcome, until_stopped};
use super::{note, open_world, remote};

pub fn run(path: &Path, run_args: RunArgs) -> anyhow::Result<()> {
    let pacing = watch::Sender::new(Pacing { pace: run_args.pace.unwrap_or_default(), ..Pacing::default() });
    let mut remote_settings = remote::prepare(&run_args)?;
    let (world_log, run_options) = open_world::open(path, run_args, false, pacing.subscribe())?;
    let stop = Arc::new(Notify::new());
    let printer = Arc::new(ChroniclePrinter::new(world_log.founding().clone(), stop.clone()));
    let observer_printer = printer.clone();
    let (remote, observer) = remote::open(
        &mut remote_settings,
        &world_log,
        &pacing,
        Arc::new(move |update| observer_printer.show(update)),
    )?;
    let models = SharedModels::new(observer.clone());
    let outcome = until_stopped(engine::run(&models, world_log, run_options, observer), &stop);
    let tokens_used = models.tokens_used();
    drop((models, remote));
    printer.finish()?;
    if tokens_used > 0 {
        note(&format!("Tokens used: {}.", gilded_void_text::grouped(tokens_used)));
    }
    if outcome? == WorkOutcome::Interrupted {
        note("Stopped. Every finished year is saved; run again to go on.");
    }
    Ok(())
}
