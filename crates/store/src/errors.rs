//! Turns SQLite's errors into messages that suggest a remedy.

use rusqlite::ErrorCode;

pub(super) const DAMAGED: &str =
    "the world file is damaged; restore a copy, or move it away to found a new world";

/// Says what failed, why, and what to do about it.
pub(super) fn with_remedy(what: &str, error: impl Into<anyhow::Error>) -> anyhow::Error {
    let error = error.into();
    let remedy = match error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => DAMAGED,
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            "make the file, its folder and any -wal and -shm files beside it writable"
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "close the other program that is writing it"
        }
        _ => "check that the disk has room, and try again",
    };
    anyhow::anyhow!("{what} ({error}): {remedy}")
}
