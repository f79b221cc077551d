//! Sharing a study's runs among its jobs, with progress.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget};

use super::{note, progress_bar};
use crate::engine::Observer;
use crate::history::{Event, Update};
use crate::study::protocol::{Laboratory, Run, RunId};
use crate::world::Scenario;

/// How often one of several servers is asked whether it is still there.
const ROLL_CALL: Duration = Duration::from_secs(15);

struct Queue<'a> {
    study: &'a Path,
    waiting: RefCell<VecDeque<(RunId, &'a Scenario)>>,
    /// The addresses still in use.
    servers: RefCell<BTreeSet<Option<String>>>,
    failures: RefCell<Vec<String>>,
    ended: Cell<usize>,
    total: usize,
    bar: &'a ProgressBar,
}

/// Each laboratory takes the next unfinished run until none is left. Returns those that failed.
pub async fn work_through(
    study: &Path,
    runs: Vec<(RunId, &Scenario)>,
    laboratories: Vec<Laboratory<'_>>,
    bar: &ProgressBar,
) -> Vec<String> {
    let total = runs.len();
    let waiting: VecDeque<_> =
        runs.into_iter().filter(|(id, _)| Run::read(&id.folder(study)).is_err()).collect();
    note(&format!("{} of {total} runs are already finished.", total - waiting.len()));
    bar.set_style(progress_bar(None, "{pos}/{len} years").style());
    bar.set_length(waiting.len() as u64 * u64::from(laboratories[0].design.ticks.0));
    bar.set_draw_target(ProgressDrawTarget::stderr());
    bar.reset();

    let queue = Queue {
        study,
        ended: Cell::new(total - waiting.len()),
        waiting: waiting.into(),
        servers: RefCell::new(
            laboratories.iter().map(|laboratory| laboratory.wishes.seat.url.clone()).collect(),
        ),
        failures: RefCell::default(),
        total,
        bar,
    };
    // A lost server may hand back a run after the other jobs have found the queue empty.
    while !queue.waiting.borrow().is_empty() {
        join_all(laboratories.iter().map(|laboratory| queue.work(laboratory))).await;
    }
    bar.finish_and_clear();
    queue.failures.into_inner()
}

impl Queue<'_> {
    async fn work(&self, laboratory: &Laboratory<'_>) {
        let server = &laboratory.wishes.seat.url;
        let next =
            || self.servers.borrow().contains(server).then(|| self.waiting.borrow_mut().pop_front())?;
        while let Some((id, scenario)) = next() {
            let lived = Arc::new(AtomicU64::new(0));
            let outcome = tokio::select! {
                outcome = laboratory.complete(self.study, id.clone(), scenario, self.counter(lived.clone())) => outcome,
                () = self.until_lost(laboratory, scenario) => Err(anyhow::anyhow!("its server is gone")),
            };
            let lived = lived.load(Ordering::Relaxed);
            if outcome.is_err() && self.is_lost(laboratory, scenario).await {
                self.bar.inc_length(lived);
                self.waiting.borrow_mut().push_front((id, scenario));
            } else {
                // Years lived before a resume, or never needed, are no part of the pace.
                self.bar.dec_length(u64::from(laboratory.design.ticks.0).saturating_sub(lived));
                self.end(&id, outcome);
            }
        }
    }

    async fn until_lost(&self, laboratory: &Laboratory<'_>, scenario: &Scenario) {
        tokio::time::sleep(ROLL_CALL).await;
        while !self.is_lost(laboratory, scenario).await {
            tokio::time::sleep(ROLL_CALL).await;
        }
    }

    /// Gives up on a server that cannot answer, unless it is the last.
    async fn is_lost(&self, laboratory: &Laboratory<'_>, scenario: &Scenario) -> bool {
        let (server, has_others) = (&laboratory.wishes.seat.url, || self.servers.borrow().len() > 1);
        if has_others()
            && !laboratory.is_ready_for(scenario).await
            && has_others()
            && self.servers.borrow_mut().remove(server)
        {
            let address = server.as_deref().unwrap_or_default();
            self.bar.suspend(|| {
                note(&format!("{address} no longer serves the model. The other servers take its runs."))
            });
        }
        !self.servers.borrow().contains(server)
    }

    fn end(&self, id: &RunId, outcome: anyhow::Result<()>) {
        self.ended.update(|ended| ended + 1);
        let (done, length) = (self.bar.position(), self.bar.length().unwrap_or(0));
        let left = HumanDuration(
            self.bar.elapsed().mul_f64(length.saturating_sub(done) as f64 / done.max(1) as f64),
        );
        let ending =
            outcome.as_ref().map_or_else(|error| format!("failed: {error:#}"), |()| "is finished".into());
        self.bar.suspend(|| {
            note(&format!("{id} {ending} ({} of {}; about {left} left).", self.ended.get(), self.total))
        });
        self.failures.borrow_mut().extend(outcome.err().map(|_| id.to_string()));
    }

    fn counter(&self, lived: Arc<AtomicU64>) -> Observer {
        let bar = self.bar.clone();
        Arc::new(move |update| {
            if matches!(update, Update::Event(event) if matches!(*event, Event::Year(_))) {
                lived.fetch_add(1, Ordering::Relaxed);
                bar.inc(1);
            }
        })
    }
}
