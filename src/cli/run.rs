//! `run`: a world with no window, until it ends or is stopped.

use std::path::Path;
use std::sync::Arc;

use tokio::sync::{Notify, watch};

use super::args::Living;
use super::printer::Printer;
use super::stopping::{Ending, until_stopped};
use super::{note, open, remote};
use crate::engine::{self, Tempo};

pub fn run(path: &Path, living: Living) -> anyhow::Result<()> {
    let tempo = watch::Sender::new(Tempo { pace: living.pace.unwrap_or_default(), ..Tempo::default() });
    let mut channels = remote::prepare(&living)?;
    let (ledger, plan) = open::open(path, living, false, tempo.subscribe())?;
    let stop = Arc::new(Notify::new());
    let printer = Arc::new(Printer::new(ledger.founding().clone(), stop.clone()));
    let printing = printer.clone();
    let (remote, observer) =
        remote::open(&mut channels, &ledger, &tempo, Arc::new(move |update| printing.show(update)))?;
    let outcome = until_stopped(engine::run(ledger, plan, observer), &stop);
    drop(remote);
    printer.finish()?;
    if outcome? == Ending::Interrupted {
        note("Stopped. Every finished year is saved; run again to go on.");
    }
    Ok(())
}
