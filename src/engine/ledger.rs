//! The log and its fold, kept in step.

use std::sync::Arc;

use super::Observer;
use crate::history::{AncestorId, Event, Founding, Present, Timeline, Update, Year};
use crate::store::{Reader, WorldFile, WorldLock, Writer};

pub struct Ledger {
    file: WorldFile,
    writer: Writer,
    founding: Arc<Founding>,
    present: Present,
}

impl Ledger {
    pub fn open(file: WorldFile, lock: WorldLock) -> anyhow::Result<Self> {
        let writer = Writer::open(&file, lock)?;
        Ok(Self {
            founding: Arc::new(writer.reader().founding()?),
            present: writer.reader().present()?,
            writer,
            file,
        })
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

    pub fn reader(&self) -> &Reader {
        self.writer.reader()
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

    /// Nobody hears of an event until it is on disk.
    pub(super) fn commit(&mut self, event: Event, observer: &Observer) -> anyhow::Result<()> {
        let mut after = self.present.clone();
        after.apply(&self.founding.scenario, &event)?;
        self.writer.append(&event, &after)?;
        self.present = after;
        observer(Update::Event(Arc::new(event)));
        Ok(())
    }

    pub(super) fn save_vector(&self, id: AncestorId, embedder: &str, vector: &[f32]) -> anyhow::Result<()> {
        self.writer.save_vector(id, embedder, vector)
    }
}
