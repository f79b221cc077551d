//! `run`: a world with no window, until it ends or is stopped.

use std::path::Path;
use std::sync::Arc;

use tokio::sync::{Notify, watch};

use super::args::Living;
use super::printer::Printer;
use super::stopping::{Ending, until_stopped};
use super::{note, open};
use crate::engine::{self, Tempo};

pub fn run(path: &Path, living: Living) -> anyhow::Result<()> {
    let (_tempo, tempo) = watch::channel(Tempo { pace: living.pace.unwrap_or_default(), ..Tempo::default() });
    let (ledger, plan) = open::open(path, living, false, tempo)?;
    let stop = Arc::new(Notify::new());
    let printer = Arc::new(Printer::new(ledger.founding().clone(), stop.clone()));
    let printing = printer.clone();
    let outcome =
        until_stopped(engine::run(ledger, plan, Arc::new(move |update| printing.show(update))), &stop);
    printer.finish()?;
    if outcome? == Ending::Interrupted {
        note("Stopped. Every finished year is saved; run again to go on.");
    }
    Ok(())
}
