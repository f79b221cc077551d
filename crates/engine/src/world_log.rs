//! Appends events to a world's log, and keeps the [`PresentState`] in step with them.

use std::sync::Arc;

use gilded_void_core::history::{AncestorId, Event, EventLog, Founding, PresentState, Year};
use gilded_void_store::{PendingEvent, Reader, WorldFile, WorldLock, Writer};
use parking_lot::Mutex;

use super::Observer;
use super::writer_thread::WriterThread;

pub struct WorldLog {
    file: WorldFile,
    reader: Reader,
    writer_thread: WriterThread,
    writer: Arc<Mutex<Writer>>,
    founding: Arc<Founding>,
    present: PresentState,
}

impl WorldLog {
    pub fn open(file: WorldFile, lock: WorldLock) -> anyhow::Result<Self> {
        let writer = Arc::new(Mutex::new(Writer::open(&file, lock)?));
        let reader = Reader::open(&file)?;
        let (founding, present) = (Arc::new(reader.founding()?), reader.present()?);
        Ok(Self {
            file,
            reader,
            writer_thread: WriterThread::start(writer.clone())?,
            writer,
            founding,
            present,
        })
    }

    pub fn founding(&self) -> &Arc<Founding> {
        &self.founding
    }

    pub fn present(&self) -> &PresentState {
        &self.present
    }

    pub fn path(&self) -> &std::path::Path {
        self.file.path()
    }

    /// The reader may not see events that were appended since the last flush.
    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    pub fn another_reader(&self) -> anyhow::Result<Reader> {
        Reader::open(&self.file)
    }

    /// The last year, if the world stopped before it was narrated.
    pub(super) fn unnarrated_year(&self) -> anyhow::Result<Option<Year>> {
        let events = self.reader().events_between(self.present.narrated.next(), self.present.world.tick)?;
        Ok(events.into_iter().find_map(|(_, event)| match event {
            Event::Year(year) => Some(year),
            _ => None,
        }))
    }

    /// Adds an event without waiting for the disk. `observer` receives it only once it is saved.
    pub(super) fn append(&mut self, event: Event, observer: &Observer) -> anyhow::Result<()> {
        self.present.apply(&self.founding.scenario, &event)?;
        self.writer_thread.write(PendingEvent::new(event, &self.present), observer)
    }

    pub(super) fn flush(&mut self) -> anyhow::Result<()> {
        self.writer_thread.flush()
    }

    pub(super) fn commit(&mut self, event: Event, observer: &Observer) -> anyhow::Result<()> {
        self.append(event, observer)?;
        self.flush()
    }

    pub(super) fn save_vector(&self, id: AncestorId, embedder: &str, vector: &[f32]) -> anyhow::Result<()> {
        self.writer.lock().save_vector(id, embedder, vector)
    }
}
