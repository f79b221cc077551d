//! Reads a file's header through one handle that the whole process shares.
//!
//! On Unix, closing a file drops every lock that the process holds on it, SQLite's too, after which
//! another process may delete the write-ahead log. So a handle is shared by all who use the world,
//! and is closed only after their connections.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// SQLite's header, or as much of it as the file has.
pub fn read_header(path: &Path) -> io::Result<(Arc<File>, Vec<u8>)> {
    static OPEN: Mutex<Vec<Weak<File>>> = Mutex::new(Vec::new());
    let mut open = OPEN.lock();
    open.retain(|handle| handle.strong_count() > 0);
    let wanted = identity(&path.metadata()?);
    let is_wanted =
        |file: &Arc<File>| wanted.is_some() && file.metadata().is_ok_and(|it| identity(&it) == wanted);
    let file = match open.iter().filter_map(Weak::upgrade).find(is_wanted) {
        Some(file) => file,
        None => {
            let file = Arc::new(File::open(path)?);
            open.push(Arc::downgrade(&file));
            file
        }
    };
    let mut header = Vec::new();
    (&*file).rewind()?;
    (&*file).take(100).read_to_end(&mut header)?;
    Ok((file, header))
}

#[cfg(unix)]
fn identity(file: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((file.dev(), file.ino()))
}

/// Elsewhere a lock belongs to its handle, so there is no need to share.
#[cfg(not(unix))]
fn identity(_: &Metadata) -> Option<(u64, u64)> {
    None
}
