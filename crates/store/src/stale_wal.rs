//! Notices a write-ahead log that belongs to another copy of the world.
//!
//! A killed run leaves its `-wal` file. If a backup is then put in the world's place, SQLite would write that
//! log into the backup and ruin it, since nothing in its formats ties the two files together.

use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Transaction, TransactionBehavior};

use super::file::{BUSY_TIMEOUT, immutable_uri, wal_of};

/// Begins the one row of `sources` that holds a counter.
const COUNTER: &str = "wal generation ";

/// Folds the log into the file, and then raises the counter in the log alone. So a log is never more than one
/// ahead of its own file, and is further ahead of any copy that was made before an earlier checkpoint.
pub(super) fn checkpoint(connection: &Connection) -> rusqlite::Result<()> {
    let (is_blocked, frames, folded): (bool, i64, i64) =
        connection.query_row("PRAGMA wal_checkpoint(PASSIVE)", [], |row| row.try_into())?;
    if is_blocked || folded < frames {
        return Ok(());
    }
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let next = generation(connection)? + 1;
    transaction.execute(&format!("DELETE FROM sources WHERE name GLOB '{COUNTER}*'"), [])?;
    transaction.execute("INSERT INTO sources VALUES (?)", [format!("{COUNTER}{next}")])?;
    transaction.commit()
}

/// A new file's counter starts at random, so that no fork's matches its parent's.
pub(super) fn start_counter(connection: &Connection) -> rusqlite::Result<()> {
    connection
        .execute_batch(&format!("INSERT INTO sources VALUES ('{COUNTER}' || (random() & 0xFFFFFFFFFFFF))"))
}

/// Compares the file alone with the file and its log together. Neither is changed.
pub(super) fn is_beside(path: &Path) -> bool {
    if wal_of(path).metadata().map_or(0, |wal| wal.len()) == 0 {
        return false;
    }
    let Ok(together) = open_read_only(path, OpenFlags::empty()) else { return false };
    // This holds a running world's checkpoints back, so the file alone cannot get ahead of what is compared.
    let held = together.execute_batch("BEGIN").and_then(|()| generation(&together));
    let read_alone = || {
        let alone = open_read_only(immutable_uri(path)?.as_ref(), OpenFlags::SQLITE_OPEN_URI).ok()?;
        let last = "SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1";
        let last_event: (i64, Vec<u8>) = alone.query_row(last, [], |row| row.try_into()).ok()?;
        Some((generation(&alone).ok()?, last_event))
    };
    // A backup is whole by itself. A file that is not was stopped in a checkpoint, and needs its log.
    let Some((generation_alone, (seq, hash))) = read_alone() else { return false };
    let continues = held.and_then(|generation| {
        let from_there_on =
            "SELECT count(*) = max(seq) - ?1 + 1 AND (SELECT hash FROM events WHERE seq = ?1) = ?2
            FROM events WHERE seq >= ?1";
        let is_unbroken: Option<bool> = together.query_row(from_there_on, (seq, hash), |row| row.get(0))?;
        Ok(is_unbroken == Some(true) && (0..=1).contains(&(generation - generation_alone)))
    });
    continues.map_or_else(|error| error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt), |it| !it)
}

fn open_read_only(name: &Path, flags: OpenFlags) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(name, flags | OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}

fn generation(connection: &Connection) -> rusqlite::Result<i64> {
    let query = format!(
        "SELECT CAST(substr(name, {}) AS INTEGER) FROM sources WHERE name GLOB '{COUNTER}*'",
        COUNTER.len() + 1
    );
    Ok(connection.query_row(&query, [], |row| row.get(0)).optional()?.unwrap_or(0))
}
