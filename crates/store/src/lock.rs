//! Locks a world for writing, and implements the operations that need the lock: founding a world and
//! archiving the previous one.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use gilded_void_core::history::{Event, Founding, ModelAssignment};
use rusqlite::{Connection, OpenFlags};

use super::errors::with_remedy;
use super::file::{APPLICATION_ID, format_for, with_suffix};
use super::{WorldFile, stale_wal, writer};

/// The exclusive right to write a world's history. The OS releases it however the process ends.
#[derive(Debug)]
pub struct WorldLock {
    path: PathBuf,
    file: File,
}

/// Closing is not enough: a child process that is just starting shares the open file, and its lock.
impl Drop for WorldLock {
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

impl WorldLock {
    pub fn acquire(path: &Path) -> anyhow::Result<Self> {
        Self::acquire_as(path, "--world")
    }

    /// `option` is the one that named the path, for the remedy in an error.
    pub(super) fn acquire_as(path: &Path, option: &str) -> anyhow::Result<Self> {
        let shown = path.display();
        let unwritable = || format!("cannot write beside {shown}. Choose a writable place with {option}");
        if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
            fs::create_dir_all(folder).with_context(unwritable)?;
        }
        // Two paths to the same file must use the same lock. `dunce` keeps Windows' `\\?\` out of messages.
        let path = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        // Windows will not lock a file that is open only for appending.
        let file = File::options()
            .read(true)
            .create(true)
            .append(true)
            .open(with_suffix(&path, ".lock"))
            .with_context(unwritable)?;
        match file.try_lock() {
            Ok(()) => Ok(Self { path, file }),
            Err(TryLockError::WouldBlock) => bail!(
                "{shown} is being run by another gilded-void. Stop that one, or choose another file with {option}. \
                 `decree`, `export` and `verify` work while it runs"
            ),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| {
                format!("cannot lock {shown}. Choose a file system that has locks with {option}")
            }),
        }
    }

    /// Makes a new world here, and returns where the old one, if any, was archived. The new file
    /// is complete before anything is moved, so a crash never leaves half a world.
    pub fn found(
        &self,
        founding: &Founding,
        assignment: Option<ModelAssignment>,
        old: Option<&WorldFile>,
    ) -> anyhow::Result<(WorldFile, Option<PathBuf>)> {
        let assignment = assignment
            .map(|assignment| Event::Cast(ModelAssignment { tick: founding.world.tick, ..assignment }));
        self.create(founding, old, |world| {
            assignment.iter().try_for_each(|assignment| writer::insert_event(world, assignment))
        })
    }

    pub fn find_or_found(&self, founding: &Founding) -> anyhow::Result<WorldFile> {
        WorldFile::find(&self.path)?.map_or_else(|| Ok(self.found(founding, None, None)?.0), Ok)
    }

    /// Like [`found`](Self::found), but `populate` may add rows after the founding event.
    pub(super) fn create(
        &self,
        founding: &Founding,
        old: Option<&WorldFile>,
        populate: impl FnOnce(&Connection) -> anyhow::Result<()>,
    ) -> anyhow::Result<(WorldFile, Option<PathBuf>)> {
        let partial = with_suffix(&self.path, ".founding");
        remove_if_present(&partial)?;
        write_new_world(&partial, founding, populate)
            .inspect_err(|_| drop(remove_if_present(&partial)))
            .map_err(|error| with_remedy(&format!("cannot create {}", self.path.display()), error))?;
        let archived = old.map(|old| self.archive(old)).transpose()?;
        // A write-ahead log left by a deleted world would be replayed into the new one.
        for leftover in ["-wal", "-shm"] {
            remove_if_present(&with_suffix(&self.path, leftover))?;
        }
        fs::rename(&partial, &self.path)?;
        Ok((WorldFile::existing(&self.path)?, archived))
    }

    fn archive(&self, old: &WorldFile) -> anyhow::Result<PathBuf> {
        let is_open = || {
            format!(
                "cannot archive {} while another program has it open. Close that, and try again",
                self.path.display()
            )
        };
        // Leaving WAL mode checkpoints the write-ahead log, and fails if anyone else has the file open.
        let connection = old.connect()?;
        connection.pragma_update(None, "journal_mode", "DELETE").with_context(is_open)?;
        drop(connection);
        let extension = self.path.extension().map_or("db".into(), |extension| extension.to_string_lossy());
        let archive = (1_u32..)
            .map(|number| self.path.with_extension(format!("archive-{number}.{extension}")))
            .find(|candidate| !candidate.exists())
            .context("no name is free for the archive")?;
        fs::rename(&self.path, &archive).with_context(is_open)?;
        Ok(archive)
    }
}

fn write_new_world(
    path: &Path,
    founding: &Founding,
    populate: impl FnOnce(&Connection) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
    // A year is a few kilobytes, which would leave smaller pages half empty.
    connection.pragma_update(None, "page_size", 16_384)?;
    connection.pragma_update(None, "journal_mode", "MEMORY")?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    connection.pragma_update(None, "user_version", format_for(founding.rules))?;
    let transaction = connection.transaction()?;
    transaction.execute_batch(include_str!("schema.sql"))?;
    stale_wal::start_counter(&transaction)?;
    writer::insert_event(&transaction, &Event::Founded(Box::new(founding.clone())))?;
    for fall in &founding.inherited {
        writer::insert_fall(&transaction, fall)?;
    }
    populate(&transaction)?;
    Ok(transaction.commit()?)
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_lock_is_free_even_while_a_copy_of_its_file_is_open() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("world.db");
        let lock = WorldLock::acquire(&path).unwrap();
        let _inherited = lock.file.try_clone().unwrap();
        assert!(WorldLock::acquire(&path).is_err());
        drop(lock);
        assert!(WorldLock::acquire(&path).is_ok());
    }
}
