//! The right to write a world, and what takes it: founding one, and archiving the one before.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use rusqlite::{Connection, OpenFlags};

use super::file::{APPLICATION_ID, FORMAT, beside};
use super::trouble::explained;
use super::{WorldFile, writer};
use crate::history::{Cast, Event, Founding};

/// The right to write a world's history. The system releases it however the process ends.
#[derive(Debug)]
pub struct WorldLock {
    path: PathBuf,
    held: File,
}

/// Closing is not enough: a child process that is just starting shares the open file, and its lock.
impl Drop for WorldLock {
    fn drop(&mut self) {
        let _ = self.held.unlock();
    }
}

impl WorldLock {
    pub fn acquire(path: &Path) -> anyhow::Result<Self> {
        let shown = path.display();
        let unwritable = || format!("cannot write beside {shown}. Choose a writable place with --world");
        if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
            fs::create_dir_all(folder).with_context(unwritable)?;
        }
        // Two names for one file must meet at one lock.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        // Windows will not lock a file that is open only for appending.
        let held = File::options()
            .read(true)
            .create(true)
            .append(true)
            .open(beside(&path, ".lock"))
            .with_context(unwritable)?;
        match held.try_lock() {
            Ok(()) => Ok(Self { path, held }),
            Err(TryLockError::WouldBlock) => bail!(
                "{shown} is being run by another gilded-void. Stop that one, or choose another file with --world. \
                 `decree`, `export` and `verify` work while it runs"
            ),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| {
                format!("cannot lock {shown}. Choose a file system that has locks with --world")
            }),
        }
    }

    /// Makes a new world here, and returns where the old one, if any, was archived. The new file
    /// is complete before anything is moved, so a crash never leaves half a world.
    pub fn found(
        &self,
        founding: &Founding,
        cast: Option<Cast>,
        old: Option<&WorldFile>,
    ) -> anyhow::Result<(WorldFile, Option<PathBuf>)> {
        let cast = cast.map(|cast| Event::Cast(Cast { tick: founding.world.tick, ..cast }));
        self.create(founding, old, |world| cast.iter().try_for_each(|cast| writer::insert_event(world, cast)))
    }

    pub fn find_or_found(&self, founding: &Founding) -> anyhow::Result<WorldFile> {
        WorldFile::find(&self.path)?.map_or_else(|| Ok(self.found(founding, None, None)?.0), Ok)
    }

    /// Like [`found`](Self::found), with whatever `furnish` adds after the founding.
    pub(super) fn create(
        &self,
        founding: &Founding,
        old: Option<&WorldFile>,
        furnish: impl FnOnce(&Connection) -> anyhow::Result<()>,
    ) -> anyhow::Result<(WorldFile, Option<PathBuf>)> {
        let draft = beside(&self.path, ".founding");
        remove_if_present(&draft)?;
        write_new_world(&draft, founding, furnish)
            .inspect_err(|_| drop(remove_if_present(&draft)))
            .map_err(|error| explained(&format!("cannot create {}", self.path.display()), error))?;
        let archived = old.map(|old| self.archive(old)).transpose()?;
        // A log left by a deleted world would be replayed into the new one.
        for leftover in ["-wal", "-shm"] {
            remove_if_present(&beside(&self.path, leftover))?;
        }
        fs::rename(&draft, &self.path)?;
        Ok((WorldFile::existing(&self.path)?, archived))
    }

    fn archive(&self, old: &WorldFile) -> anyhow::Result<PathBuf> {
        // Leaving WAL mode folds the log into the file, and fails if anyone else has it open.
        let connection = old.connect()?;
        connection.pragma_update(None, "journal_mode", "DELETE").with_context(|| {
            format!(
                "cannot archive {} while another program has it open. Close that, and try again",
                self.path.display()
            )
        })?;
        drop(connection);
        let extension = self.path.extension().map_or("db".into(), |extension| extension.to_string_lossy());
        let archive = (1_u32..)
            .map(|number| self.path.with_extension(format!("archive-{number}.{extension}")))
            .find(|candidate| !candidate.exists())
            .context("no name is free for the archive")?;
        fs::rename(&self.path, &archive)?;
        Ok(archive)
    }
}

fn write_new_world(
    path: &Path,
    founding: &Founding,
    furnish: impl FnOnce(&Connection) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
    // A year is a few kilobytes, which would leave smaller pages half empty.
    connection.pragma_update(None, "page_size", 16_384)?;
    connection.pragma_update(None, "journal_mode", "MEMORY")?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    connection.pragma_update(None, "user_version", FORMAT)?;
    let transaction = connection.transaction()?;
    transaction.execute_batch(include_str!("schema.sql"))?;
    writer::insert_event(&transaction, &Event::Founded(Box::new(founding.clone())))?;
    for fall in &founding.inherited {
        writer::insert_fall(&transaction, fall)?;
    }
    furnish(&transaction)?;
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
        let _inherited = lock.held.try_clone().unwrap();
        assert!(WorldLock::acquire(&path).is_err());
        drop(lock);
        assert!(WorldLock::acquire(&path).is_ok());
    }
}
