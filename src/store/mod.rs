//! A world on disk: one SQLite file that holds an append-only log, snapshots of its fold, the
//! command inbox and the ancestors' vectors.
//!
//! Any number of [`Reader`]s may read and queue commands. One [`Writer`] may add to history.

mod codec;
mod file;
mod fork;
mod handle;
mod inbox;
mod reader;
mod writer;

pub use file::{WorldFile, WorldLock};
pub use reader::Reader;
pub use writer::Writer;
