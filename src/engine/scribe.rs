//! The thread that writes history, so that the next year need not wait for the disk.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use anyhow::Context;
use crossbeam_channel::{Receiver, Sender, unbounded};

use super::Observer;
use crate::history::Update;
use crate::store::{Entry, Writer};
use crate::sync::lock;

/// How far the engine may be ahead of the disk, in events. Only scripted rulers come near it.
const MOST_UNWRITTEN: usize = 32;

/// Dropping it waits for all that it has been given.
pub struct Scribe {
    entries: Sender<(Entry, Observer)>,
    /// How many entries each commit held, or why there will be no more.
    commits: Receiver<anyhow::Result<usize>>,
    unwritten: usize,
    /// After `entries`, whose end is the thread's cue to stop.
    _thread: Joined,
}

impl Scribe {
    pub fn start(writer: Arc<Mutex<Writer>>) -> anyhow::Result<Self> {
        let ((entries, queue), (report, commits)) = (unbounded(), unbounded());
        let thread = std::thread::Builder::new().name("scribe".into()).spawn(move || {
            if let Err(error) = serve(&writer, &queue, &report) {
                let _ = report.send(Err(error));
            }
        })?;
        Ok(Self { entries, commits, unwritten: 0, _thread: Joined(Some(thread)) })
    }

    /// `observer` hears of the event once it is on disk. An error may be an earlier entry's.
    pub fn write(&mut self, entry: Entry, observer: &Observer) -> anyhow::Result<()> {
        // If the thread has stopped, its last report says why.
        let _ = self.entries.send((entry, observer.clone()));
        self.unwritten += 1;
        self.wait_for_all_but(MOST_UNWRITTEN)
    }

    pub fn catch_up(&mut self) -> anyhow::Result<()> {
        self.wait_for_all_but(0)
    }

    fn wait_for_all_but(&mut self, most: usize) -> anyhow::Result<()> {
        while self.unwritten > most || !self.commits.is_empty() {
            self.unwritten -= self.commits.recv().ok().context("history is no longer being saved")??;
        }
        Ok(())
    }
}

/// Whatever has gathered during one commit goes in the next, together.
fn serve(
    writer: &Mutex<Writer>,
    queue: &Receiver<(Entry, Observer)>,
    report: &Sender<anyhow::Result<usize>>,
) -> anyhow::Result<()> {
    for first in queue {
        let (entries, observers): (Vec<_>, Vec<_>) = [first].into_iter().chain(queue.try_iter()).unzip();
        lock(writer).append(&entries)?;
        entries
            .iter()
            .zip(observers)
            .for_each(|(entry, observer)| observer(Update::Event(entry.event.clone())));
        let _ = report.send(Ok(entries.len()));
    }
    Ok(())
}

struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        let _ = self.0.take().map(JoinHandle::join);
    }
}
