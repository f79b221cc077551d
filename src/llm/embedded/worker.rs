//! A model's own thread, which works on all of its requests at once.
//!
//! Each request is a future that runs until it needs the model. When all have, one pass serves
//! them together, and a new request joins at the next.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Context;
use crossbeam_channel::{Receiver, Sender};
use futures_util::FutureExt;
use tokio::sync::oneshot;

use super::guide::Guide;
use crate::llm::compute::alone;
use crate::llm::{Completion, Request};
use crate::sync::lock;

/// The thread ends with the last clone.
#[derive(Clone)]
pub struct Worker {
    jobs: Sender<Job>,
    busy: Arc<Mutex<Duration>>,
}

struct Job {
    request: Request,
    reply: oneshot::Sender<anyhow::Result<Completion>>,
}

impl Worker {
    pub fn start(guide: Guide) -> anyhow::Result<Self> {
        // The pool's slots bound it.
        let (jobs, queue) = crossbeam_channel::unbounded();
        let worker = Self { jobs, busy: Arc::default() };
        let busy = worker.busy.clone();
        std::thread::Builder::new().name("model".into()).spawn(move || serve(&guide, &queue, &busy))?;
        Ok(worker)
    }

    /// Dropping the future stops the work at its next pass.
    pub async fn answer(&self, request: Request) -> anyhow::Result<Completion> {
        let (reply, answer) = oneshot::channel();
        // A job that cannot be sent is dropped, and its reply with it.
        let _ = self.jobs.send(Job { request, reply });
        answer.await.ok().context("its thread has stopped")?
    }

    /// How long it has had the processor.
    pub fn busy(&self) -> Duration {
        *lock(&self.busy)
    }
}

fn serve(guide: &Guide, queue: &Receiver<Job>, busy: &Mutex<Duration>) {
    let begin = |job| Box::pin(work_on(job, guide));
    for first in queue {
        let mut running = vec![begin(first)];
        while !running.is_empty() {
            alone(|| {
                let started = Instant::now();
                running.extend(queue.try_iter().map(begin));
                running.retain_mut(|job| job.now_or_never().is_none());
                guide.model.batch.pass();
                *lock(busy) += started.elapsed();
            });
        }
    }
}

async fn work_on(Job { request, mut reply }: Job, guide: &Guide) {
    tokio::select! {
        biased;
        () = reply.closed() => {}
        answer = guide.answer(&request) => drop(reply.send(answer)),
    }
}
