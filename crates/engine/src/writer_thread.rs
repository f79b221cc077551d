//! Writes events on a thread of its own, so that the next year need not wait for the disk.

use std::sync::Arc;

use anyhow::Context;
use crossbeam_channel::{Receiver, Sender, unbounded};
use gilded_void_core::history::EngineUpdate;
use gilded_void_store::{PendingEvent, Writer};
use parking_lot::Mutex;

use super::Observer;

/// How far the engine may be ahead of the disk, in events. Only scripted rulers come near it.
const MAX_UNWRITTEN: usize = 32;

/// Dropping it blocks until every queued event is written.
pub struct WriterThread {
    entries: Sender<(PendingEvent, Observer)>,
    /// The number of entries in each commit, or the error that stopped the thread.
    commits: Receiver<anyhow::Result<usize>>,
    unwritten: usize,
    /// Must be declared after `entries`: the thread stops only once that sender is dropped.
    _thread: jod_thread::JoinHandle,
}

impl WriterThread {
    pub fn start(writer: Arc<Mutex<Writer>>) -> anyhow::Result<Self> {
        let ((entries, queue), (results, commits)) = (unbounded(), unbounded());
        let thread = jod_thread::Builder::new().name("log writer".into()).spawn(move || {
            if let Err(error) = write_batches(&writer, &queue, &results) {
                let _ = results.send(Err(error));
            }
        })?;
        Ok(Self { entries, commits, unwritten: 0, _thread: thread })
    }

    /// `observer` receives the event once it is on disk. An error may come from an earlier entry.
    pub fn write(&mut self, entry: PendingEvent, observer: &Observer) -> anyhow::Result<()> {
        // If the thread has stopped, `commits` holds the error.
        let _ = self.entries.send((entry, observer.clone()));
        self.unwritten += 1;
        self.wait_until_unwritten_at_most(MAX_UNWRITTEN)
    }

    pub fn flush(&mut self) -> anyhow::Result<()> {
        self.wait_until_unwritten_at_most(0)
    }

    fn wait_until_unwritten_at_most(&mut self, max_unwritten: usize) -> anyhow::Result<()> {
        while self.unwritten > max_unwritten || !self.commits.is_empty() {
            self.unwritten -= self.commits.recv().ok().context("history is no longer being saved")??;
        }
        Ok(())
    }
}

/// The entries that queue up during one commit are written together in the next.
fn write_batches(
    writer: &Mutex<Writer>,
    queue: &Receiver<(PendingEvent, Observer)>,
    results: &Sender<anyhow::Result<usize>>,
) -> anyhow::Result<()> {
    for first in queue {
        let (entries, observers): (Vec<_>, Vec<_>) = [first].into_iter().chain(queue.try_iter()).unzip();
        writer.lock().append(&entries)?;
        entries
            .iter()
            .zip(observers)
            .for_each(|(entry, observer)| observer(EngineUpdate::Event(entry.event.clone())));
        let _ = results.send(Ok(entries.len()));
    }
    Ok(())
}
