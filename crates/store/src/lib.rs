//! Stores a world in one SQLite file: an append-only event log, snapshots of the state, the command
//! inbox and the ancestors' vectors.
//!
//! Any number of [`Reader`]s may read and queue commands. One [`Writer`] may add to history.

mod codec;
mod errors;
mod file;
mod fork;
mod inbox;
mod lock;
mod reader;
mod shared_file_handle;
mod stale_wal;
mod verify;
mod writer;

#[cfg(test)]
mod testing;

pub use file::WorldFile;
pub use lock::WorldLock;
pub use reader::Reader;
pub use verify::verify;
pub use writer::{PendingEvent, Writer};
