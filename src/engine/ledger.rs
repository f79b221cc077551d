//! The log and its fold, kept in step.

use std::sync::{Arc, Mutex};

use super::Observer;
use super::scribe::Scribe;
use crate::history::{AncestorId, Event, Founding, Present, Timeline, Year};
use crate::store::{Entry, Reader, WorldFile, WorldLock, Writer};
use crate::sync::lock;

pub struct Ledger {
    file: WorldFile,
    reader: Reader,
    scribe: Scribe,
    writer: Arc<Mutex<Writer>>,
    founding: Arc<Founding>,
    present: Present,
}

impl Ledger {
    pub fn open(file: WorldFile, lock: WorldLock) -> anyhow::Result<Self> {
        let writer = Arc::new(Mutex::new(Writer::open(&file, lock)?));
        let reader = Reader::open(&file)?;
        let (founding, present) = (Arc::new(reader.founding()?), reader.present()?);
        Ok(Self { file, reader, scribe: Scribe::start(writer.clone())?, writer, founding, present })
    }

    pub fn founding(&self) -> &Arc<Founding> {
        &self.founding
    }

    pub fn present(&self) -> &Present {
        &self.present
    }

    pub fn path(&self) -> &std::path::Path {
        self.file.path()
    }

    /// It may lack what has been [posted](Self::post) since the ledger last caught up.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    pub fn another_reader(&self) -> anyhow::Result<Reader> {
        Reader::open(&self.file)
    }

    /// The last year, if the world stopped before it was narrated.
    pub(super) fn untold_year(&self) -> anyhow::Result<Option<Year>> {
        let events = self.reader().events_between(self.present.narrated.next(), self.present.world.tick)?;
        Ok(events.into_iter().find_map(|(_, event)| match event {
            Event::Year(year) => Some(year),
            _ => None,
        }))
    }

    /// Adds an event without waiting for the disk. Nobody hears of it until it is there.
    pub(super) fn post(&mut self, event: Event, observer: &Observer) -> anyhow::Result<()> {
        self.present.apply(&self.founding.scenario, &event)?;
        self.scribe.write(Entry::new(event, &self.present), observer)
    }

    pub(super) fn catch_up(&mut self) -> anyhow::Result<()> {
        self.scribe.catch_up()
    }

    pub(super) fn commit(&mut self, event: Event, observer: &Observer) -> anyhow::Result<()> {
        self.post(event, observer)?;
        self.catch_up()
    }

    pub(super) fn save_vector(&self, id: AncestorId, embedder: &str, vector: &[f32]) -> anyhow::Result<()> {
        lock(&self.writer).save_vector(id, embedder, vector)
    }
}
