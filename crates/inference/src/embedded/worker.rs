//! Runs a model on its own thread, which batches all of its requests.
//!
//! Each request is a future that runs until it needs the model. When all are waiting, one forward pass
//! serves them together. A new request joins at the next pass.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use crossbeam_channel::{Receiver, Sender};
use futures_util::FutureExt;
use gilded_void_llm::{Completion, Request};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::free_decoder;
use super::guided_decoder::GuidedDecoder;
use crate::compute::compute_exclusively;

/// The thread ends when the last clone is dropped.
#[derive(Clone)]
pub struct ModelWorker {
    pub parameters: u64,
    jobs: Sender<Job>,
    busy_time: Arc<Mutex<Duration>>,
}

struct Job {
    request: Request,
    reply: oneshot::Sender<anyhow::Result<Completion>>,
}

impl ModelWorker {
    pub fn start(decoder: GuidedDecoder) -> anyhow::Result<Self> {
        // `RequestPool` limits how many jobs can be queued.
        let (jobs, queue) = crossbeam_channel::unbounded();
        let worker =
            Self { parameters: decoder.model.batch.llama.parameters, jobs, busy_time: Arc::default() };
        let busy_time = worker.busy_time.clone();
        std::thread::Builder::new()
            .name("model".into())
            .spawn(move || serve(&decoder, &queue, &busy_time))?;
        Ok(worker)
    }

    /// Dropping the future stops the work at its next pass.
    pub async fn complete(&self, request: Request) -> anyhow::Result<Completion> {
        let (reply, answer) = oneshot::channel();
        // A job that cannot be sent is dropped, and its reply with it.
        let _ = self.jobs.send(Job { request, reply });
        answer.await.ok().context("its thread has stopped")?
    }

    /// The total time that the model has spent computing.
    pub fn busy_time(&self) -> Duration {
        *self.busy_time.lock()
    }
}

fn serve(decoder: &GuidedDecoder, queue: &Receiver<Job>, busy_time: &Mutex<Duration>) {
    let begin = |job| Box::pin(run_job(job, decoder));
    for first in queue {
        let mut running = vec![begin(first)];
        while !running.is_empty() {
            compute_exclusively(|| {
                let started = Instant::now();
                running.extend(queue.try_iter().map(begin));
                running.retain_mut(|job| job.now_or_never().is_none());
                decoder.model.batch.run_pass();
                *busy_time.lock() += started.elapsed();
            });
        }
    }
}

async fn run_job(Job { request, mut reply }: Job, decoder: &GuidedDecoder) {
    let completing = async {
        match request.is_guided {
            true => decoder.complete(&request).await,
            false => free_decoder::complete(&decoder.model, &request).await,
        }
    };
    tokio::select! {
        biased;
        () = reply.closed() => {}
        answer = completing => drop(reply.send(answer)),
    }
}
