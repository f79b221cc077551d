//! The sequences that are waiting for the model's next pass.

use std::cell::RefCell;

use anyhow::anyhow;
use tokio::sync::oneshot;

use super::attention::KvCache;
use super::llama::{Lane, Llama};

type Passed = anyhow::Result<(KvCache, Vec<f32>)>;

pub struct Batch {
    pub llama: Llama,
    waiting: RefCell<Vec<(Lane, oneshot::Sender<Passed>)>>,
}

impl Batch {
    pub fn new(llama: Llama) -> Self {
        Self { llama, waiting: RefCell::default() }
    }

    /// Gives back the lane's cache, and its logits, after the next [`pass`](Self::pass).
    pub async fn join(&self, lane: Lane) -> Passed {
        let (sender, passed) = oneshot::channel();
        self.waiting.borrow_mut().push((lane, sender));
        passed.await?
    }

    pub fn pass(&self) {
        let (mut lanes, senders): (Vec<_>, Vec<_>) = self.waiting.take().into_iter().unzip();
        match self.llama.read(&mut lanes) {
            Ok(logits) => (senders.into_iter().zip(lanes).zip(logits))
                .for_each(|((sender, lane), logits)| _ = sender.send(Ok((lane.cache, logits)))),
            Err(error) => senders.into_iter().for_each(|sender| _ = sender.send(Err(anyhow!("{error:#}")))),
        }
    }
}
