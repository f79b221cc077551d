//! Shares a study's runs among its jobs, and shows their progress.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use gilded_void_core::history::{EngineUpdate, Event};
use gilded_void_core::world::Scenario;
use gilded_void_engine::Observer;
use gilded_void_study::protocol::{ProbeResult, RunId, RunResult, StudyRunner};
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget};

use super::{note, progress_bar};

/// How often a server is checked during a run, when there are several.
const HEALTH_CHECK_INTERVAL: Duration = Duration::from_secs(15);

struct RunQueue<'a> {
    study: &'a Path,
    waiting: RefCell<VecDeque<(RunId, &'a Scenario)>>,
    /// The addresses still in use.
    servers: RefCell<BTreeSet<Option<String>>>,
    failures: RefCell<Vec<String>>,
    ended: Cell<usize>,
    total: usize,
    bar: &'a ProgressBar,
}

/// Each `StudyRunner` takes the next unfinished run until none is left. Returns the ids of failed runs.
pub async fn run_all(
    study: &Path,
    runs: Vec<(RunId, &Scenario)>,
    runners: &[StudyRunner<'_>],
    bar: &ProgressBar,
) -> Vec<String> {
    let total = runs.len();
    let waiting: VecDeque<_> =
        runs.into_iter().filter(|(id, _)| RunResult::read(&id.folder(study)).is_err()).collect();
    note(&format!("{} of {total} runs are already finished.", total - waiting.len()));
    bar.set_style(progress_bar(None, "{pos}/{len} years").style());
    bar.set_length(waiting.len() as u64 * u64::from(runners[0].design.ticks.0));
    bar.set_draw_target(ProgressDrawTarget::stderr());
    bar.reset();

    let queue = RunQueue {
        study,
        ended: Cell::new(total - waiting.len()),
        waiting: waiting.into(),
        servers: RefCell::new(
            runners.iter().map(|runner| runner.model_options.sovereign.url.clone()).collect(),
        ),
        failures: RefCell::default(),
        total,
        bar,
    };
    // A lost server may hand back a run after the other jobs have found the queue empty.
    while !queue.waiting.borrow().is_empty() {
        join_all(runners.iter().map(|runner| queue.work(runner))).await;
    }
    bar.finish_and_clear();
    queue.failures.into_inner()
}

/// Each `StudyRunner` takes the next unfinished moment until none is left. Returns the names of those that failed.
pub async fn probe_all(study: &Path, mut seeds: Vec<u64>, runners: &[StudyRunner<'_>]) -> Vec<String> {
    let total = seeds.len();
    seeds.retain(|seed| ProbeResult::finished(study, *seed).is_none());
    let (ended, waiting) = (Cell::new(total - seeds.len()), RefCell::new(seeds.into_iter()));
    let has_more = || waiting.borrow().len() > 0;
    let work = async |runner: &StudyRunner<'_>| {
        let (mut failures, next) = (Vec::new(), || waiting.borrow_mut().next());
        // A job whose server is gone leaves the moments to the others.
        while has_more()
            && runner.is_ready_for(&Scenario::default()).await
            && let Some(seed) = next()
        {
            let (outcome, name) = (runner.probe(study, seed).await, ProbeResult::name(seed));
            ended.update(|ended| ended + 1);
            note(&format!("{name} {} ({} of {total}).", status(&outcome), ended.get()));
            failures.extend(outcome.err().map(|_| name));
        }
        failures
    };
    let mut failures = join_all(runners.iter().map(work)).await.concat();
    failures.extend(waiting.into_inner().map(ProbeResult::name));
    failures
}

fn status(outcome: &anyhow::Result<()>) -> String {
    outcome.as_ref().map_or_else(|error| format!("failed: {error:#}"), |()| "is finished".into())
}

impl RunQueue<'_> {
    async fn work(&self, runner: &StudyRunner<'_>) {
        let server = &runner.model_options.sovereign.url;
        let next =
            || self.servers.borrow().contains(server).then(|| self.waiting.borrow_mut().pop_front())?;
        while let Some((id, scenario)) = next() {
            let years_run = Arc::new(AtomicU64::new(0));
            let outcome = tokio::select! {
                outcome = runner.complete(self.study, id.clone(), scenario, self.year_counter(years_run.clone())) => outcome,
                () = self.until_lost(runner, scenario) => Err(anyhow::anyhow!("its server is gone")),
            };
            let years_run = years_run.load(Ordering::Relaxed);
            if outcome.is_err() && self.is_lost(runner, scenario).await {
                self.bar.inc_length(years_run);
                self.waiting.borrow_mut().push_front((id, scenario));
            } else {
                // Years that ran before a resume, or were never needed, must not count towards the time left.
                self.bar.dec_length(u64::from(runner.design.ticks.0).saturating_sub(years_run));
                self.report_outcome(&id, outcome);
            }
        }
    }

    async fn until_lost(&self, runner: &StudyRunner<'_>, scenario: &Scenario) {
        tokio::time::sleep(HEALTH_CHECK_INTERVAL).await;
        while !self.is_lost(runner, scenario).await {
            tokio::time::sleep(HEALTH_CHECK_INTERVAL).await;
        }
    }

    /// Gives up on a server that cannot answer, unless it is the last.
    async fn is_lost(&self, runner: &StudyRunner<'_>, scenario: &Scenario) -> bool {
        let (server, has_others) = (&runner.model_options.sovereign.url, || self.servers.borrow().len() > 1);
        if has_others()
            && !runner.is_ready_for(scenario).await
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

    fn report_outcome(&self, id: &RunId, outcome: anyhow::Result<()>) {
        self.ended.update(|ended| ended + 1);
        let (done, length) = (self.bar.position(), self.bar.length().unwrap_or(0));
        let left = HumanDuration(
            self.bar.elapsed().mul_f64(length.saturating_sub(done) as f64 / done.max(1) as f64),
        );
        let status = status(&outcome);
        self.bar.suspend(|| {
            note(&format!("{id} {status} ({} of {}; about {left} left).", self.ended.get(), self.total))
        });
        self.failures.borrow_mut().extend(outcome.err().map(|_| id.to_string()));
    }

    fn year_counter(&self, years_run: Arc<AtomicU64>) -> Observer {
        let bar = self.bar.clone();
        Arc::new(move |update| {
            if matches!(update, EngineUpdate::Event(event) if matches!(*event, Event::Year(_))) {
                years_run.fetch_add(1, Ordering::Relaxed);
                bar.inc(1);
            }
        })
    }
}
