//! One back end's slots: who goes next, and waiting out an outage.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::{Backend, Completion, Failure, Progress, Reporter, Request};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(10);

/// Earlier variants go first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Sovereign,
    Summary,
    Narrator,
}

pub struct Pool {
    backend: Arc<dyn Backend>,
    slots: Arc<Slots>,
    /// The reason last reported, so that many waiting requests make one message.
    outage: Mutex<Option<String>>,
    report: Reporter,
}

impl Pool {
    pub fn new(backend: Arc<dyn Backend>, slots: Option<usize>, report: Reporter) -> Self {
        let slots = Slots::new(slots.unwrap_or_else(|| backend.default_slots()));
        Self { backend, slots, outage: Mutex::new(None), report }
    }

    pub fn backend(&self) -> &dyn Backend {
        self.backend.as_ref()
    }

    /// Like the back end's own `prepare`, but waits out an outage.
    pub async fn prepare(&self, model: &str) -> Result<(), Failure> {
        self.patiently(|| self.backend.prepare(model)).await
    }

    /// Never fails with an outage: it sends the same request until something answers.
    pub async fn complete(&self, request: &Request, priority: Priority) -> Result<Completion, Failure> {
        self.patiently(|| async {
            let _slot = self.slots.acquire(priority).await;
            let started = Instant::now();
            let completion = self.backend.complete(request).await?;
            Ok(Completion { latency: started.elapsed(), ..completion })
        })
        .await
    }

    async fn patiently<T, F: Future<Output = Result<T, Failure>>>(
        &self,
        attempt: impl Fn() -> F,
    ) -> Result<T, Failure> {
        let mut delay = FIRST_RETRY;
        loop {
            match attempt().await {
                Err(Failure::Outage(reason)) => self.note_outage(Some(reason)),
                answered => {
                    self.note_outage(None);
                    return answered;
                }
            }
            tokio::time::sleep(delay).await;
            delay = (delay * 2).min(LONGEST_RETRY);
        }
    }

    fn note_outage(&self, reason: Option<String>) {
        let mut last = lock(&self.outage);
        if *last != reason {
            last.clone_from(&reason);
            (self.report)(Progress::Outage { server: self.backend.name(), reason });
        }
    }
}

/// A semaphore that serves by priority, and within one priority by arrival.
struct Slots(Mutex<Queue>);

struct Queue {
    free: usize,
    arrivals: u64,
    waiting: BTreeMap<(Priority, u64), oneshot::Sender<Slot>>,
}

/// Passes itself on when dropped, so a request cancelled at any point leaks nothing.
struct Slot(Option<Arc<Slots>>);

impl Slots {
    fn new(count: usize) -> Arc<Self> {
        Arc::new(Self(Mutex::new(Queue { free: count.max(1), arrivals: 0, waiting: BTreeMap::new() })))
    }

    async fn acquire(self: &Arc<Self>, priority: Priority) -> Slot {
        let turn = {
            let mut queue = lock(&self.0);
            if queue.free > 0 {
                queue.free -= 1;
                return Slot(Some(self.clone()));
            }
            let (sender, turn) = oneshot::channel();
            queue.arrivals += 1;
            let place = (priority, queue.arrivals);
            queue.waiting.insert(place, sender);
            turn
        };
        turn.await.expect("a waiter is dropped only after being sent a slot")
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let Some(slots) = self.0.take() else { return };
        let mut queue = lock(&slots.0);
        while let Some((_, waiter)) = queue.waiting.pop_first() {
            match waiter.send(Self(Some(slots.clone()))) {
                Ok(()) => return,
                Err(mut unwanted) => unwanted.0 = None,
            }
        }
        queue.free += 1;
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_sovereign_passes_a_narrator_and_a_cancelled_waiter_leaks_nothing() {
        let slots = Slots::new(1);
        let held = slots.acquire(Priority::Narrator).now_or_never().unwrap();
        let [mut narrator, mut cancelled, mut sovereign] =
            [Priority::Narrator, Priority::Sovereign, Priority::Sovereign]
                .map(|priority| Box::pin(slots.acquire(priority)));
        for waiter in [&mut narrator, &mut cancelled, &mut sovereign] {
            assert!(waiter.now_or_never().is_none());
        }
        drop((cancelled, held));
        assert!(narrator.as_mut().now_or_never().is_none());
        drop(sovereign.now_or_never().unwrap());
        drop(narrator.now_or_never().unwrap());
        assert_eq!(lock(&slots.0).free, 1);
    }
}
