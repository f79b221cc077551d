//! Limits the concurrent requests to one back end, orders them by priority, and retries during an outage.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Once, Weak};
use std::time::{Duration, Instant};

use gilded_void_text::{clip, one_line};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::{Backend, BackendError, Completion, Progress, ProgressCallback, Request, estimate_tokens};

const FIRST_RETRY_DELAY: Duration = Duration::from_millis(250);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(10);
/// A server that asks for a longer wait is asked again sooner, in case it was mended.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(3_600);
/// How often a request may get a likely fatal error while no other request succeeds.
const MAX_STRIKES: u32 = 5;
/// Below this many tokens, no server's context is too small.
const LONG_PROMPT: usize = 1_000;

/// Earlier variants go first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Sovereign,
    Summary,
    Narrator,
}

pub struct RequestPool {
    backend: Arc<dyn Backend>,
    slots: Arc<PrioritySemaphore>,
    /// The reason last reported. All waiting requests share it, so that an outage is reported once.
    outage: Mutex<Weak<Mutex<String>>>,
    warned: Once,
    notices_given: Mutex<BTreeSet<String>>,
    tokens_used: AtomicU64,
    report: ProgressCallback,
}

impl RequestPool {
    pub fn new(backend: Arc<dyn Backend>, slots: Option<usize>, report: ProgressCallback) -> Self {
        let slots = PrioritySemaphore::new(slots.unwrap_or_else(|| backend.default_slots()));
        Self {
            backend,
            slots,
            outage: Mutex::default(),
            warned: Once::new(),
            notices_given: Mutex::default(),
            tokens_used: AtomicU64::new(0),
            report,
        }
    }

    pub fn backend(&self) -> &dyn Backend {
        self.backend.as_ref()
    }

    /// The tokens read and written in all replies so far.
    pub fn tokens_used(&self) -> u64 {
        self.tokens_used.load(Ordering::Relaxed)
    }

    /// Never fails with an outage: it resends the request until the back end answers.
    pub async fn complete(&self, request: &Request, priority: Priority) -> Result<Completion, BackendError> {
        self.retry_during_outage(|| async {
            let _slot = self.slots.acquire(priority).await;
            let started = Instant::now();
            let completion = self.backend.complete(request).await.inspect_err(|error| {
                if let BackendError::Unusable { raw, .. } = error {
                    let spent = request.estimated_tokens() + estimate_tokens(raw);
                    self.tokens_used.fetch_add(spent as u64, Ordering::Relaxed);
                }
            })?;
            self.warn_if_truncated(request, &completion);
            self.tokens_used.fetch_add(completion.tokens_used(request), Ordering::Relaxed);
            let answered_by =
                completion.answered_by.as_deref().and_then(|named| other_model(&request.model, named));
            let (server, model) = (self.backend.name(), &request.model);
            if let Some(other) = &answered_by {
                self.notify_once(format!(
                    "Asked for {model}, {server} answers with {other}. The log names that one."
                ));
            }
            if !completion.adaptations.is_empty() {
                let changes = completion.adaptations.join(", ");
                self.notify_once(format!("To suit {model} on {server}, requests now have: {changes}."));
            }
            Ok(Completion { answered_by, latency: started.elapsed(), ..completion })
        })
        .await
    }

    /// Repeats `attempt`, with exponential backoff, until it returns anything but an outage.
    pub async fn retry_during_outage<T, F: Future<Output = Result<T, BackendError>>>(
        &self,
        attempt: impl Fn() -> F,
    ) -> Result<T, BackendError> {
        let (mut delay, mut outage) = (FIRST_RETRY_DELAY, None);
        let (mut strikes, mut tokens_at_last_strike) = (0, self.tokens_used());
        loop {
            let (reason, retry_after) = match attempt().await {
                Err(BackendError::Outage { reason, retry_after }) => (reason, retry_after),
                Err(BackendError::LikelyFatal(reason)) => {
                    let tokens = self.tokens_used();
                    let others_succeed = std::mem::replace(&mut tokens_at_last_strike, tokens) != tokens;
                    strikes = if others_succeed { 1 } else { strikes + 1 };
                    if strikes == MAX_STRIKES {
                        return Err(BackendError::Misconfigured(reason));
                    }
                    (reason, None)
                }
                result => {
                    // The outage is over only when the last request that it held up has got through.
                    if outage.and_then(Arc::into_inner).is_some() {
                        (self.report)(Progress::Outage { server: self.backend.name(), reason: None });
                    }
                    return result;
                }
            };
            let shared = outage.get_or_insert_with(|| self.join_outage());
            if std::mem::replace(&mut *shared.lock(), reason.clone()) != reason {
                (self.report)(Progress::Outage { server: self.backend.name(), reason: Some(reason) });
            }
            tokio::time::sleep(retry_after.unwrap_or_default().clamp(delay, MAX_RETRY_AFTER)).await;
            delay = (delay * 2).min(MAX_RETRY_DELAY);
        }
    }

    fn notify_once(&self, notice: String) {
        if self.notices_given.lock().insert(notice.clone()) {
            (self.report)(Progress::Notice(notice));
        }
    }

    fn join_outage(&self) -> Arc<Mutex<String>> {
        let mut current = self.outage.lock();
        let shared = current.upgrade().unwrap_or_default();
        *current = Arc::downgrade(&shared);
        shared
    }

    /// Only a warning, because some servers leave cached tokens out of the count.
    fn warn_if_truncated(&self, request: &Request, completion: &Completion) {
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

/// The name in a reply, unless it is only another spelling of the one asked for.
fn other_model(asked: &str, named: &str) -> Option<String> {
    let bare = |name: &str| name.trim_start_matches("models/").trim_end_matches(":latest").to_lowercase();
    Some(clip(&one_line(named), 200)).filter(|shown| !shown.is_empty() && bare(named) != bare(asked))
}

/// A semaphore that serves by priority, and within one priority by arrival.
struct PrioritySemaphore(Mutex<WaitQueue>);

struct WaitQueue {
    free: usize,
    arrivals: u64,
    waiting: BTreeMap<(Priority, u64), oneshot::Sender<Permit>>,
}

/// Goes to the next waiter when dropped, so a request cancelled at any point leaks nothing.
struct Permit(Option<Arc<PrioritySemaphore>>);

impl PrioritySemaphore {
    fn new(count: usize) -> Arc<Self> {
        Arc::new(Self(Mutex::new(WaitQueue { free: count.max(1), arrivals: 0, waiting: BTreeMap::new() })))
    }

    async fn acquire(self: &Arc<Self>, priority: Priority) -> Permit {
        let receiver = {
            let mut queue = self.0.lock();
            if queue.free > 0 {
                queue.free -= 1;
                return Permit(Some(self.clone()));
            }
            let (sender, receiver) = oneshot::channel();
            queue.arrivals += 1;
            let key = (priority, queue.arrivals);
            queue.waiting.insert(key, sender);
            receiver
        };
        receiver.await.expect("a waiter is dropped only after being sent a slot")
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let Some(slots) = self.0.take() else { return };
        let mut queue = slots.0.lock();
        while let Some((_, waiter)) = queue.waiting.pop_first() {
            match waiter.send(Self(Some(slots.clone()))) {
                Ok(()) => return,
                Err(mut unsent) => unsent.0 = None,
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
    fn a_sovereign_goes_before_a_narrator_and_a_cancelled_waiter_leaks_nothing() {
        let slots = PrioritySemaphore::new(1);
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
        assert_eq!(slots.0.lock().free, 1);
    }
}
