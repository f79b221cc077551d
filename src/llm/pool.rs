//! One back end's slots: who goes next, and waiting out an outage.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Once, Weak};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::{Backend, Completion, Failure, Progress, Reporter, Request};
use crate::sync::lock;

const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(10);
/// Below this many tokens, no server's context is too small.
const LONG_PROMPT: usize = 1_000;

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
    /// The reason last reported, held by every request that is waiting, so that they make one message.
    outage: Mutex<Weak<Mutex<String>>>,
    warned: Once,
    report: Reporter,
}

impl Pool {
    pub fn new(backend: Arc<dyn Backend>, slots: Option<usize>, report: Reporter) -> Self {
        let slots = Slots::new(slots.unwrap_or_else(|| backend.default_slots()));
        Self { backend, slots, outage: Mutex::default(), warned: Once::new(), report }
    }

    pub fn backend(&self) -> &dyn Backend {
        self.backend.as_ref()
    }

    /// Never fails with an outage: it sends the same request until something answers.
    pub async fn complete(&self, request: &Request, priority: Priority) -> Result<Completion, Failure> {
        self.patiently(|| async {
            let _slot = self.slots.acquire(priority).await;
            let started = Instant::now();
            let completion = self.backend.complete(request).await?;
            self.warn_if_dropped(request, &completion);
            Ok(Completion { latency: started.elapsed(), ..completion })
        })
        .await
    }

    /// Repeats an attempt until it meets anything but an outage.
    pub async fn patiently<T, F: Future<Output = Result<T, Failure>>>(
        &self,
        attempt: impl Fn() -> F,
    ) -> Result<T, Failure> {
        let (mut delay, mut outage) = (FIRST_RETRY, None);
        loop {
            let reason = match attempt().await {
                Err(Failure::Outage(reason)) => reason,
                answered => {
                    // The outage is over only when the last request that it held up has got through.
                    if outage.and_then(Arc::into_inner).is_some() {
                        (self.report)(Progress::Outage { server: self.backend.name(), reason: None });
                    }
                    return answered;
                }
            };
            let shared = outage.get_or_insert_with(|| self.join_outage());
            if std::mem::replace(&mut *lock(shared), reason.clone()) != reason {
                (self.report)(Progress::Outage { server: self.backend.name(), reason: Some(reason) });
            }
            tokio::time::sleep(delay).await;
            delay = (delay * 2).min(LONGEST_RETRY);
        }
    }

    fn join_outage(&self) -> Arc<Mutex<String>> {
        let mut current = lock(&self.outage);
        let shared = current.upgrade().unwrap_or_default();
        *current = Arc::downgrade(&shared);
        shared
    }

    /// Only a warning, because some servers leave cached tokens out of the count.
    fn warn_if_dropped(&self, request: &Request, completion: &Completion) {
        let sent = request.estimated_tokens();
        if let Some(counted) =
            completion.prompt_tokens.filter(|counted| sent > LONG_PROMPT && (*counted as usize) < sent / 3)
        {
            self.warned.call_once(|| {
                let name = self.backend.name();
                (self.report)(Progress::Notice(format!("Of a prompt of about {sent} tokens, {name} counted {counted}. It may be dropping the start; check its context size.")));
            });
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
