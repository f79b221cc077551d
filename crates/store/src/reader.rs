//! Reads a world's events, snapshots and memories, whether or not the world is running.

use std::cell::OnceCell;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use gilded_void_core::history::{Event, EventLog, Fall, Founding, PresentState, Seq};
use gilded_void_core::world::{RulesVersion, Tick};
use rusqlite::{Connection, OptionalExtension, Params};
use serde::Deserialize;

use super::errors::DAMAGED;
use super::{WorldFile, codec};

pub struct Reader {
    pub(super) connection: Connection,
    realm_count: OnceCell<usize>,
    /// Declared after `connection`, so that it is dropped after it.
    _file: WorldFile,
}

/// A collapse, with its vector if it has been embedded.
pub struct StoredFall {
    pub fall: Fall,
    pub embedder: Option<String>,
    pub vector: Vec<f32>,
}

impl Reader {
    pub fn open(file: &WorldFile) -> anyhow::Result<Self> {
        let reader = Self { connection: file.connect()?, realm_count: OnceCell::new(), _file: file.clone() };
        if let Some(number) = reader.pinned_rules() {
            RulesVersion::try_from(number)
                .with_context(|| format!("{} was left untouched", file.path().display()))?;
        }
        Ok(reader)
    }

    /// Reads this one field of the founding, because newer rules may add others that look like damage here.
    /// Real damage is reported when the founding is read whole.
    fn pinned_rules(&self) -> Option<u32> {
        #[derive(Deserialize)]
        struct RulesField {
            rules: u32,
        }
        let first = "SELECT body FROM events ORDER BY seq LIMIT 1";
        let body: Vec<u8> = self.connection.query_row(first, [], |row| row.get(0)).ok()?;
        codec::unpack(&body).ok().map(|RulesField { rules }| rules)
    }

    pub fn open_path(path: &Path) -> anyhow::Result<Self> {
        Self::open(&WorldFile::existing(path)?)
    }

    /// Runs several reads against one consistent view of the file, while a writer continues.
    pub fn in_read_transaction<T>(&self, read: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
        let _transaction = self.connection.unchecked_transaction()?;
        read()
    }

    pub fn memories(&self) -> anyhow::Result<Vec<StoredFall>> {
        let mut query = self.connection.prepare("SELECT fall, embedder, vector FROM memories ORDER BY id")?;
        let memories = query.query_and_then([], |row| {
            let vector: Option<Vec<u8>> = row.get(2)?;
            anyhow::Ok(StoredFall {
                fall: codec::unpack(row.get_ref(0)?.as_blob()?)?,
                embedder: row.get(1)?,
                vector: codec::vector_from_bytes(&vector.unwrap_or_default()),
            })
        })?;
        memories.collect::<anyhow::Result<_>>().context(DAMAGED)
    }

    /// The snapshot taken just after an event, if one was.
    pub(super) fn snapshot(&self, seq: Seq) -> anyhow::Result<Option<PresentState>> {
        self.snapshot_where("SELECT body FROM snapshots WHERE seq = ?", [seq.cast_signed()])
    }

    /// Checks SQLite's own structures and the log's hash chain.
    pub(super) fn check_integrity(&self) -> anyhow::Result<()> {
        let report: String = self.connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        ensure!(report == "ok", "SQLite reports: {report}");
        let mut query = self.connection.prepare("SELECT seq, body, hash FROM events ORDER BY seq")?;
        let (mut rows, mut previous) = (query.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            previous = codec::chain_hash(&previous, row.get_ref(1)?.as_blob()?);
            let seq: i64 = row.get(0)?;
            ensure!(
                previous == row.get_ref(2)?.as_blob()?,
                "event {seq}, or one before it, was changed or removed"
            );
        }
        Ok(())
    }

    /// The number of realms. Every row is checked against it when read, so that the rest of the
    /// program can index by realm.
    pub(super) fn realm_count(&self) -> anyhow::Result<usize> {
        if let Some(realms) = self.realm_count.get() {
            return Ok(*realms);
        }
        let realms = self.founding()?.scenario.realms.len();
        Ok(*self.realm_count.get_or_init(|| realms))
    }

    fn snapshot_where(&self, sql: &str, params: impl Params) -> anyhow::Result<Option<PresentState>> {
        let body: Option<Vec<u8>> =
            self.connection.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional()?;
        let Some(body) = body else { return Ok(None) };
        let snapshot: PresentState =
            codec::unpack(&body).context("a snapshot is unreadable").context(DAMAGED)?;
        ensure!(snapshot.fits(self.realm_count()?), "{DAMAGED}: a snapshot miscounts the realms");
        Ok(Some(snapshot))
    }

    fn seq_where(&self, sql: &str, params: impl Params) -> anyhow::Result<Option<Seq>> {
        let read = || self.connection.prepare_cached(sql)?.query_row(params, |row| row.get(0)).optional();
        Ok(read().context(DAMAGED)?.map(i64::cast_unsigned))
    }

    fn events_where(&self, sql: &str, params: impl Params) -> anyhow::Result<Vec<(Seq, Event)>> {
        let (realms, events) = (self.realm_count()?, self.unchecked_events_where(sql, params)?);
        if let Some((seq, _)) = events.iter().find(|(_, event)| !event.fits(realms)) {
            bail!("{DAMAGED}: event {seq} miscounts the realms");
        }
        Ok(events)
    }

    fn unchecked_events_where(&self, sql: &str, params: impl Params) -> anyhow::Result<Vec<(Seq, Event)>> {
        let read = || -> anyhow::Result<_> {
            let mut query = self.connection.prepare_cached(sql)?;
            let events = query.query_and_then(params, |row| {
                let seq = row.get::<_, i64>(0)?.cast_unsigned();
                let event = codec::unpack(row.get_ref(1)?.as_blob()?)
                    .with_context(|| format!("event {seq} is unreadable"))?;
                anyhow::Ok((seq, event))
            })?;
            events.collect()
        };
        read().context(DAMAGED)
    }
}

impl EventLog for Reader {
    fn founding(&self) -> anyhow::Result<Founding> {
        match self.unchecked_events_where("SELECT seq, body FROM events ORDER BY seq LIMIT 1", [])?.pop() {
            Some((_, Event::Founded(founding))) if founding.is_valid() => Ok(*founding),
            _ => bail!("{DAMAGED}: its log does not begin with a founding"),
        }
    }

    fn present_at(&self, tick: Tick) -> anyhow::Result<PresentState> {
        let founding = self.founding()?;
        let snapshot = self
            .snapshot_where("SELECT body FROM snapshots WHERE tick <= ? ORDER BY seq DESC LIMIT 1", [tick.0]);
        // A snapshot only saves time, so if it is damaged the log is replayed from the start.
        let mut present = snapshot.ok().flatten().unwrap_or_else(|| PresentState::at_founding(&founding));
        for (seq, event) in self.events_between(present.world.tick, tick)? {
            if seq > present.seq {
                present.apply(&founding.scenario, &event).context(DAMAGED)?;
            }
        }
        Ok(present)
    }

    fn events_after(&self, seq: Seq, limit: usize) -> anyhow::Result<Vec<(Seq, Event)>> {
        let sql = "SELECT seq, body FROM events WHERE seq > ? ORDER BY seq LIMIT ?";
        // The index would still have the last events if the table had lost them. It is read first, since a
        // running world may add more.
        let indexed = self.seq_where("SELECT seq FROM events ORDER BY tick DESC, seq DESC LIMIT 1", [])?;
        let events = self.events_where(sql, (seq.cast_signed(), i64::try_from(limit)?))?;
        let reached = check_no_gap(seq, &events)?;
        ensure!(events.len() == limit || Some(reached) >= indexed, missing(reached + 1));
        Ok(events)
    }

    fn events_between(&self, first: Tick, last: Tick) -> anyhow::Result<Vec<(Seq, Event)>> {
        let sql = "SELECT seq, body FROM events WHERE tick BETWEEN ? AND ? ORDER BY tick, seq";
        let newest = self.seq_where("SELECT seq FROM events ORDER BY seq DESC LIMIT 1", [])?;
        let events = self.events_where(sql, (first.0, last.0))?;
        let Some((start, _)) = events.first() else { return Ok(events) };
        let end = check_no_gap(start.saturating_sub(1), &events)?;
        // The events on either side must exist, and lie outside these years.
        let outside = "SELECT seq FROM events WHERE seq = ? AND tick NOT BETWEEN ? AND ?";
        for seq in
            [start.saturating_sub(1), end + 1].into_iter().filter(|seq| *seq > 0 && Some(*seq) <= newest)
        {
            ensure!(self.seq_where(outside, (seq.cast_signed(), first.0, last.0))?.is_some(), missing(seq));
        }
        Ok(events)
    }
}

/// SQLite skips the rows that a damaged page has lost, with no error. Returns the last `Seq`.
fn check_no_gap(before: Seq, events: &[(Seq, Event)]) -> anyhow::Result<Seq> {
    events.iter().try_fold(before, |previous, (seq, _)| {
        ensure!(*seq == previous + 1, missing(previous + 1));
        Ok(*seq)
    })
}

fn missing(seq: Seq) -> String {
    format!("{DAMAGED}: event {seq} is missing")
}

#[cfg(test)]
mod tests {
    use gilded_void_core::history::{CommandId, HistoryOverview};
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::IdleWorld;

    /// Changes one value in the first of `rows`, and packs it again as the program would.
    fn repack(reader: &Reader, table: &str, rows: &str, pointer: &str, value: Value) {
        let first = format!("SELECT seq, body FROM {table} WHERE {rows} ORDER BY seq");
        let (seq, body): (i64, Vec<u8>) =
            reader.connection.query_row(&first, [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
        let mut row: Value = codec::unpack(&body).unwrap();
        *row.pointer_mut(pointer).unwrap() = value;
        reader.connection.execute_batch("DROP TRIGGER events_are_never_changed").unwrap();
        let update = format!("UPDATE {table} SET body = ? WHERE seq = ?");
        reader.connection.execute(&update, (codec::pack(&row).unwrap(), seq)).unwrap();
    }

    #[test]
    fn a_year_that_names_a_realm_the_world_lacks_is_damage() {
        for (pointer, value) in [
            ("/world/throne", json!(1)),
            ("/world/dealings", json!([{ "kind": "throne_taken", "by": 1 }])),
            ("/world/dealings", json!([{ "kind": "war", "attacker": 0, "victor": 0, "betrayal": false }])),
            ("/world/realms", json!([])),
            ("/commands/0/command/to", json!([1])),
        ] {
            let IdleWorld { reader, folder: _folder } = IdleWorld::new(3);
            repack(&reader, "events", "tick = 1", pointer, value);
            let error = HistoryOverview::read(&reader, &reader.founding().unwrap().scenario).err().unwrap();
            assert!(error.to_string().contains("miscounts the realms"), "{pointer}: {error}");
        }
    }

    #[test]
    fn the_log_is_replayed_when_a_snapshot_miscounts_the_realms() {
        let IdleWorld { reader, folder: _folder } = IdleWorld::new(60);
        let whole = reader.present().unwrap();
        repack(&reader, "snapshots", "tick = (SELECT max(tick) FROM snapshots)", "/courts", json!([]));
        assert_eq!(reader.present().unwrap(), whole);
    }

    #[test]
    fn a_command_for_a_realm_the_world_lacks_is_damage() {
        let IdleWorld { reader, folder: _folder } = IdleWorld::new(3);
        reader.connection.execute("UPDATE inbox SET body = json_set(body, '$.to[0]', 1)", []).unwrap();
        let error = reader.commands_after(CommandId::default()).unwrap_err();
        assert!(format!("{error:#}").contains("command 1 names a realm"), "{error:#}");
    }
}
