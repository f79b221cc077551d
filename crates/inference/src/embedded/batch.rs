//! Collects sequences, so that one forward pass serves them all.

use std::cell::RefCell;

use anyhow::anyhow;
use tokio::sync::oneshot;

use super::attention::KvCache;
use super::llama::{Llama, SequenceInput};

type PassResult = anyhow::Result<(KvCache, Vec<f32>)>;

pub struct Batch {
    pub llama: Llama,
    waiting: RefCell<Vec<(SequenceInput, oneshot::Sender<PassResult>)>>,
}

impl Batch {
    pub fn new(llama: Llama) -> Self {
        Self { llama, waiting: RefCell::default() }
    }

    /// Returns the sequence's cache and logits after the next [`run_pass`](Self::run_pass).
    pub async fn submit(&self, input: SequenceInput) -> PassResult {
        let (sender, receiver) = oneshot::channel();
        self.waiting.borrow_mut().push((input, sender));
        receiver.await?
    }

    pub fn run_pass(&self) {
        let (mut inputs, senders): (Vec<_>, Vec<_>) = self.waiting.take().into_iter().unzip();
        match self.llama.forward(&mut inputs) {
            Ok(logits) => (senders.into_iter().zip(inputs).zip(logits))
                .for_each(|((sender, input), logits)| _ = sender.send(Ok((input.cache, logits)))),
            Err(error) => senders.into_iter().for_each(|sender| _ = sender.send(Err(anyhow!("{error:#}")))),
        }
    }
}
