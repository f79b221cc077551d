//! A world on disk: one SQLite file that holds an append-only log, snapshots of its fold, the
//! command inbox and the ancestors' vectors.
//!
//! Any number of [`Reader`]s may read and queue commands. One [`Writer`] may add to history.

mod codec;
mod file;
mod fork;
mod handle;
mod inbox;
mod lock;
mod reader;
mod trouble;
mod writer;

pub use file::WorldFile;
pub use lock::WorldLock;
pub use reader::Reader;
pub use writer::{Entry, Writer};
