//! Appends events to a world's log, with their snapshots and memories.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use gilded_void_core::history::{AncestorId, Event, Fall, PresentState};
use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};

use super::errors::with_remedy;
use super::{Reader, WorldFile, WorldLock, codec, stale_wal};

/// Years between snapshots, which bounds the work of opening a world.
const SNAPSHOT_EVERY: u32 = 50;
/// Checkpoints are frequent, so that the file alone is nearly whole after an end that gives no warning.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(1);
/// Bounds the write-ahead log of a fast world.
const CHECKPOINT_EVENTS: usize = 1_000;

/// An event that is ready to be written, with a snapshot if one is due.
pub struct PendingEvent {
    pub event: Arc<Event>,
    snapshot: Option<Box<PresentState>>,
}

impl PendingEvent {
    /// `after` is the state with the event applied.
    pub fn new(event: Event, after: &PresentState) -> Self {
        let is_due = matches!(&event, Event::Year(year) if year.tick.0.is_multiple_of(SNAPSHOT_EVERY));
        Self { event: Arc::new(event), snapshot: is_due.then(|| Box::new(after.clone())) }
    }
}

pub struct Writer {
    reader: Reader,
    /// When the last checkpoint was, and how many events have come since.
    since_checkpoint: Cell<(Instant, usize)>,
    _lock: WorldLock,
}

impl Writer {
    pub fn open(file: &WorldFile, lock: WorldLock) -> anyhow::Result<Self> {
        let reader = Reader::open(file)?;
        let begin = || {
            reader.connection.execute_batch("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; COMMIT")?;
            reader.connection.pragma_update(None, "wal_autocheckpoint", 0)?;
            // Twice, so that this run's log is not taken for that of a copy made before it.
            (0..2).try_for_each(|_| stale_wal::checkpoint(&reader.connection))
        };
        begin().map_err(|error| with_remedy(&format!("cannot write {}", file.path().display()), error))?;
        // A killed process loses nothing. A power cut may lose the last years, whole, but never
        // an acknowledged command: the inbox syncs in full.
        reader.connection.pragma_update(None, "synchronous", "NORMAL")?;
        Ok(Self { reader, since_checkpoint: Cell::new((Instant::now(), 0)), _lock: lock })
    }

    /// Commits all of the events or none.
    pub fn append(&self, events: &[PendingEvent]) -> anyhow::Result<()> {
        let Some(first) = events.first() else { return Ok(()) };
        let commit = || -> anyhow::Result<()> {
            let transaction =
                Transaction::new_unchecked(&self.reader.connection, TransactionBehavior::Immediate)?;
            events.iter().try_for_each(|pending| insert_pending_event(&transaction, pending))?;
            Ok(transaction.commit()?)
        };
        commit().map_err(|error| {
            with_remedy(
                &format!("cannot save year {}, though all before it is intact", first.event.tick()),
                error,
            )
        })?;
        self.checkpoint_if_due(events.len());
        Ok(())
    }

    fn checkpoint_if_due(&self, new_events: usize) {
        let (last, events) = self.since_checkpoint.get();
        if last.elapsed() < CHECKPOINT_INTERVAL && events < CHECKPOINT_EVENTS {
            return self.since_checkpoint.set((last, events + new_events));
        }
        // If this fails the events are still safe in the log, and the next append reports a full disk.
        let _ = stale_wal::checkpoint(&self.reader.connection);
        self.since_checkpoint.set((Instant::now(), 0));
    }

    /// Stores an ancestor's vector. It is derived from the log, so a crash before this costs
    /// only embedding it again.
    pub fn save_vector(&self, id: AncestorId, embedder: &str, vector: &[f32]) -> anyhow::Result<()> {
        let update = "UPDATE memories SET embedder = ?, vector = ? WHERE id = ?";
        let saved = self.reader.connection.execute(update, (embedder, codec::vector_to_bytes(vector), id.0));
        saved
            .map(drop)
            .map_err(|error| with_remedy("cannot save a memory, though the history is intact", error))
    }
}

/// Inserts an event, with its memories and snapshot.
pub(super) fn insert_pending_event(connection: &Connection, pending: &PendingEvent) -> anyhow::Result<()> {
    insert_event(connection, &pending.event)?;
    let Event::Year(year) = &*pending.event else { return Ok(()) };
    for fall in year.realms.iter().filter_map(|realm| realm.fall.as_ref()) {
        insert_fall(connection, fall)?;
    }
    if let Some(snapshot) = &pending.snapshot {
        let row = (snapshot.seq.cast_signed(), year.tick.0, codec::pack(snapshot)?);
        connection.execute("INSERT INTO snapshots VALUES (?, ?, ?)", row)?;
    }
    Ok(())
}

pub(super) fn insert_event(connection: &Connection, event: &Event) -> anyhow::Result<()> {
    let previous: Option<Vec<u8>> = (connection
        .prepare_cached("SELECT hash FROM events ORDER BY seq DESC LIMIT 1")?)
    .query_row([], |row| row.get(0))
    .optional()?;
    let body = codec::pack(event)?;
    let hash = codec::chain_hash(&previous.unwrap_or_default(), &body);
    connection.prepare_cached("INSERT INTO events (tick, body, hash) VALUES (?, ?, ?)")?.execute((
        event.tick().0,
        body,
        hash,
    ))?;
    Ok(())
}

pub(super) fn insert_fall(connection: &Connection, fall: &Fall) -> anyhow::Result<()> {
    let row = (fall.ancestor.id.0, codec::pack(fall)?);
    connection.execute("INSERT INTO memories (id, fall) VALUES (?, ?)", row)?;
    Ok(())
}
