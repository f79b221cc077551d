//! What the window knows of a world. None of it touches Bevy's entities, so panels can be tested
//! against it alone.

mod playback;
mod status;

use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};

pub use playback::{Speed, Stories};
pub use status::Status;

use super::Link;
use super::librarian::{Finding, Librarian};
use crate::history::{Annals, Control, Event, Founding, Moment, Queued, Update};
use crate::measure::Noise;
use crate::world::{Scenario, Tick};

/// Keeps a frame short when a world runs far faster than it can be drawn.
const UPDATES_PER_FRAME: usize = 128;

pub struct Story {
    pub name: String,
    pub neighbours: Vec<String>,
    pub founding: Founding,
    pub pace: Duration,
    pub noise: Option<Noise>,
    pub live: Moment,
    pub annals: Annals,
    pub pending: Vec<Queued>,
    pub status: Status,
    /// The year asked for, when it is not the live one.
    cursor: Option<Tick>,
    past: Option<Moment>,
    is_seeking: bool,
    reading: Reading,
    librarian: Librarian,
    updates: Receiver<Update>,
    controls: Sender<Control>,
}

/// How far the librarian has come with the annals.
enum Reading {
    /// With the events that have come since.
    Awaited(Vec<Arc<Event>>),
    Done,
    /// The annals stay empty, since they are indexed by year and cannot begin in the middle.
    Failed,
}

impl Story {
    pub fn new(link: Link) -> Self {
        Self {
            librarian: Librarian::start(
                link.timeline,
                link.founding.scenario.clone(),
                link.opening.present.seq,
            ),
            name: link.name,
            neighbours: link.neighbours,
            founding: link.founding,
            pace: link.pace,
            noise: link.noise,
            live: link.opening,
            annals: Annals::default(),
            pending: link.pending,
            status: Status::default(),
            cursor: None,
            past: None,
            is_seeking: false,
            reading: Reading::Awaited(Vec::new()),
            updates: link.updates,
            controls: link.controls,
        }
    }

    pub fn scenario(&self) -> &Scenario {
        &self.founding.scenario
    }

    /// The year on the island and in the panels.
    pub fn shown(&self) -> &Moment {
        self.past.as_ref().unwrap_or(&self.live)
    }

    /// The commands that wait for the year after the one on show.
    pub fn pending_shown(&self) -> &[Queued] {
        if self.is_live() { &self.pending } else { &[] }
    }

    pub fn is_live(&self) -> bool {
        self.cursor.is_none()
    }

    /// The year that is shown, or is about to be.
    pub fn cursor(&self) -> Tick {
        self.cursor.unwrap_or(self.live.tick())
    }

    /// Whether all that was asked of the log has come.
    pub fn is_settled(&self) -> bool {
        !matches!(self.reading, Reading::Awaited(_)) && self.shown().tick() == self.cursor()
    }

    /// Waits for all that was asked of the log, as no frame of the window may.
    pub fn settle(&mut self) -> anyhow::Result<()> {
        while !self.is_settled() {
            self.listen();
            self.status.unreadable.take().map_or(Ok(()), |reason| Err(anyhow::anyhow!(reason)))?;
            std::thread::sleep(Duration::from_micros(200));
        }
        Ok(())
    }

    /// Shows a year; the latest or any later one means live.
    pub fn seek(&mut self, tick: Tick) {
        self.cursor = Some(tick).filter(|tick| *tick < self.live.tick());
        if self.cursor.is_none() {
            self.past = None;
        }
    }

    /// Says whether the world took it, which it does unless it is only being read.
    pub fn send(&self, control: Control) -> bool {
        self.controls.try_send(control).is_ok()
    }

    /// Takes in what has arrived, without waiting.
    pub fn listen(&mut self) {
        for _ in 0..UPDATES_PER_FRAME {
            match self.updates.try_recv() {
                Ok(update) => self.hear(update),
                Err(_) => break,
            }
        }
        while let Some(finding) = self.librarian.finding() {
            self.file(finding);
        }
        // One request at a time, so that a drag along the timeline never builds a queue.
        if let Some(tick) = self
            .cursor
            .filter(|tick| !self.is_seeking && self.past.as_ref().is_none_or(|past| past.tick() != *tick))
        {
            self.is_seeking = self.librarian.ask(tick);
        }
    }

    fn hear(&mut self, update: Update) {
        match &update {
            Update::Event(event) => {
                if let Err(error) = self.live.apply(&self.founding.scenario, event) {
                    self.status.failure = Some(format!("{error:#}"));
                }
                match &mut self.reading {
                    Reading::Awaited(backlog) => backlog.push(event.clone()),
                    Reading::Done => self.annals.apply(&self.founding.scenario, event),
                    Reading::Failed => {}
                }
            }
            Update::Receipt(Ok(queued)) => self.pending.push(queued.clone()),
            Update::CommandedFromAfar(queued) => {
                self.pending.push(queued.clone());
                self.status.notices.push(queued.receipt(&self.founding.scenario));
            }
            _ => {}
        }
        self.pending.retain(|queued| queued.id > self.live.present.last_command);
        self.status.hear(update);
    }

    fn file(&mut self, finding: anyhow::Result<Finding>) {
        match finding {
            Ok(Finding::Annals(annals)) => {
                self.annals = *annals;
                if let Reading::Awaited(backlog) = std::mem::replace(&mut self.reading, Reading::Done) {
                    backlog.iter().for_each(|event| self.annals.apply(&self.founding.scenario, event));
                }
            }
            Ok(Finding::Moment(moment)) => {
                (self.past, self.is_seeking) = (self.cursor.map(|_| *moment), false)
            }
            Err(error) => {
                // The annals are the first finding.
                if matches!(self.reading, Reading::Awaited(_)) {
                    self.reading = Reading::Failed;
                }
                self.status.unreadable = Some(format!("{error:#}"));
                (self.cursor, self.past, self.is_seeking) = (None, None, false);
            }
        }
    }
}
