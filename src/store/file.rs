//! The file itself: telling a world from anything else, locking it, founding it and archiving it.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use rusqlite::{Connection, OpenFlags};

use super::handle::read_header;
use super::writer;
use crate::history::{Cast, Event, Founding};

/// SQLite's `application_id` in every world: "GVoi".
const APPLICATION_ID: u32 = 0x4756_6F69;
/// SQLite's `user_version`: the format that this program writes.
const FORMAT: u32 = 1;
const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

/// A path known to hold a world in a format that this program reads.
#[derive(Debug, Clone)]
pub struct WorldFile {
    path: PathBuf,
    _handle: Arc<File>,
}

impl WorldFile {
    /// The world at `path`, or `None` if there is no file or an empty one.
    ///
    /// This reads the header without SQLite, which would otherwise write beside a stranger's
    /// database.
    pub fn find(path: &Path) -> anyhow::Result<Option<Self>> {
        let shown = path.display();
        if path.is_dir() {
            bail!(
                "{shown} is a folder. Give --world the name of a file, such as {}",
                path.join("world.db").display()
            );
        }
        let (handle, header) = match read_header(path) {
            Ok((_, header)) if header.is_empty() => return Ok(None),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => {
                read.with_context(|| format!("cannot read {shown}; check the path and its permissions"))?
            }
        };
        let Some(format) = world_format(&header) else {
            bail!(
                "{shown} is not a Gilded Void world, and was left untouched. Choose another file with --world"
            );
        };
        let file = Self { path: path.to_owned(), _handle: handle };
        file.check_format(format)?;
        Ok(Some(file))
    }

    /// Like [`find`](Self::find), for commands that cannot found a world.
    pub fn existing(path: &Path) -> anyhow::Result<Self> {
        Self::find(path)?.with_context(|| {
            format!("there is no world at {}. Found one with `gilded-void run --until 0`, or name another with --world", path.display())
        })
    }

    /// Whether a file is a world of any format.
    pub fn is_world(path: &Path) -> bool {
        read_header(path).is_ok_and(|(_, header)| world_format(&header).is_some())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn connect(&self) -> anyhow::Result<Connection> {
        let open = || -> rusqlite::Result<(Connection, u32)> {
            let connection = Connection::open_with_flags(
                &self.path,
                OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
            )?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            let format = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
            Ok((connection, format))
        };
        let (connection, format) = open().with_context(|| {
            format!(
                "cannot open {}. Its folder must be writable; if the file is damaged, restore a copy",
                self.path.display()
            )
        })?;
        // A newer program's upgrade may still be in the write-ahead log, where `find` cannot see it.
        self.check_format(format)?;
        Ok(connection)
    }

    fn check_format(&self, format: u32) -> anyhow::Result<()> {
        if format != FORMAT {
            let shown = self.path.display();
            bail!(
                "{shown} is a world of format {format}, and this program reads format {FORMAT}. It was left untouched. Open it with a newer gilded-void"
            );
        }
        Ok(())
    }
}

fn world_format(header: &[u8]) -> Option<u32> {
    let field = |at: usize| Some(u32::from_be_bytes(*header.get(at..)?.first_chunk()?));
    field(60).filter(|_| header.starts_with(b"SQLite format 3\0") && field(68) == Some(APPLICATION_ID))
}

/// The right to write a world's history. The system releases it however the process ends.
#[derive(Debug)]
pub struct WorldLock {
    path: PathBuf,
    _held: File,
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
        let held = File::options()
            .create(true)
            .append(true)
            .open(beside(&path, ".lock"))
            .with_context(unwritable)?;
        match held.try_lock() {
            Ok(()) => Ok(Self { path, _held: held }),
            Err(TryLockError::WouldBlock) => bail!(
                "{shown} is being run by another gilded-void. Stop that one, or choose another file with --world. \
                 `decree`, `export` and `verify` work while it runs"
            ),
            Err(TryLockError::Error(error)) => Err(error).with_context(unwritable),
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
            .with_context(|| {
                format!("cannot create {}. Check that the disk has room", self.path.display())
            })?;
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

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}
