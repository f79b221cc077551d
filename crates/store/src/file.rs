//! Recognizes a world file by its header, and opens SQLite connections to it.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use gilded_void_core::world::RulesVersion;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::errors::with_remedy;
use super::shared_file_handle::read_header;
use super::stale_wal;

/// SQLite's `application_id` in every world: "GVoi".
pub(super) const APPLICATION_ID: u32 = 0x4756_6F69;
/// SQLite's `user_version`: the newest format that this program reads.
const FORMAT: u32 = 3;
/// What SQLite and this program keep beside a world.
const COMPANION_SUFFIXES: [&str; 6] = ["-wal", "-shm", "-journal", ".lock", ".token", ".founding"];

/// The format to write for a world of these rules. The first release of format 1 ignores a world's rules
/// version, so later rules need a later format, which that release refuses.
pub(super) fn format_for(rules: RulesVersion) -> u32 {
    match rules {
        RulesVersion::V1 => 1,
        RulesVersion::V2 => 2,
        RulesVersion::V3 => 3,
    }
}

pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(20);

/// A path known to hold a world in a format that this program reads.
#[derive(Debug, Clone)]
pub struct WorldFile {
    path: PathBuf,
    _handle: Arc<File>,
}

impl WorldFile {
    /// The world at `path`, or `None` if there is no file or an empty one.
    ///
    /// This reads the header without SQLite, which would create files beside a database that is not
    /// a world.
    pub fn find(path: &Path) -> anyhow::Result<Option<Self>> {
        let shown = path.display();
        if path.is_dir() {
            bail!(
                "{shown} is a folder. Give --world the name of a file, such as {}",
                path.join("world.db").display()
            );
        }
        // A device reads as empty, and would be replaced by a world. Reading a pipe would block.
        if path.metadata().is_ok_and(|file| !file.is_file()) {
            bail!("{shown} is not an ordinary file, and was left untouched. Choose another");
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
            format!("there is no world at {}. Start one with `gilded-void run --until 0`, or name another with --world", path.display())
        })
    }

    /// Fails if writing to `out` would harm a world of any format, or a file that it keeps beside it.
    pub fn check_safe_to_write(out: &Path) -> anyhow::Result<()> {
        let is_world = |path: &Path| {
            path.is_file() && read_header(path).is_ok_and(|(_, header)| world_format(&header).is_some())
        };
        let target = dunce::canonicalize(out).unwrap_or_else(|_| out.into());
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        let mut owners = COMPANION_SUFFIXES
            .iter()
            .filter_map(|suffix| Some(target.with_file_name(name.strip_suffix(suffix)?)));
        let shown = out.display();
        if is_world(&target) {
            bail!("{shown} is a world, and would be overwritten. Choose another --out");
        }
        if let Some(world) = owners.find(|owner| is_world(owner)) {
            bail!("{shown} belongs to the world {}. Choose another --out", world.display());
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn connect(&self) -> anyhow::Result<Connection> {
        if stale_wal::is_beside(&self.path) {
            let [wal, shm] = ["-wal", "-shm"].map(|suffix| with_suffix(&self.path, suffix));
            bail!(
                "{} was left by a run of another copy of this world, and would ruin {}. Both were left untouched. \
                 If you restored a backup, move it and {} away",
                wal.display(),
                self.path.display(),
                shm.display()
            );
        }
        let open = |name: &Path, flags: OpenFlags| -> rusqlite::Result<(Connection, u32)> {
            let connection = Connection::open_with_flags(name, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            let format = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
            Ok((connection, format))
        };
        // SQLite creates files beside a database even to read it, unless it is opened as immutable. That
        // is safe when nothing can be written and no write-ahead log is left over.
        let open_immutable = || {
            let uri = immutable_uri(&self.path)?;
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            (!wal_of(&self.path).exists()).then(|| open(uri.as_ref(), flags))
        };
        let is_read_only = self.path.metadata().is_ok_and(|file| file.permissions().readonly());
        let opened = is_read_only.then(open_immutable).flatten().unwrap_or_else(|| {
            open(&self.path, OpenFlags::SQLITE_OPEN_READ_WRITE).or_else(|error| {
                match error.sqlite_error_code() {
                    Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen) => {
                        open_immutable().unwrap_or(Err(error))
                    }
                    _ => Err(error),
                }
            })
        });
        let (connection, format) =
            opened.map_err(|error| with_remedy(&format!("cannot open {}", self.path.display()), error))?;
        // A newer program's upgrade may still be in the write-ahead log, where `find` cannot see it.
        self.check_format(format)?;
        Ok(connection)
    }

    fn check_format(&self, format: u32) -> anyhow::Result<()> {
        if !(1..=FORMAT).contains(&format) {
            let shown = self.path.display();
            bail!(
                "{shown} is a world of format {format}, and this program reads up to format {FORMAT}. It was left untouched. Open it with a newer gilded-void"
            );
        }
        Ok(())
    }
}

/// Opens the file alone, with no lock and no write-ahead log.
pub(super) fn immutable_uri(path: &Path) -> Option<String> {
    let url = url::Url::from_file_path(std::path::absolute(path).ok()?).ok()?;
    // SQLite takes no host in a URI, so the server of a Windows share goes in the path.
    let server = url.host_str().map(|host| format!("//{host}")).unwrap_or_default();
    Some(format!("file://{server}{}?immutable=1", url.path()))
}

/// SQLite keeps the write-ahead log beside the file itself, and not beside a link to it.
pub(super) fn wal_of(path: &Path) -> PathBuf {
    with_suffix(&dunce::canonicalize(path).unwrap_or_else(|_| path.into()), "-wal")
}

fn world_format(header: &[u8]) -> Option<u32> {
    let field = |at: usize| Some(u32::from_be_bytes(*header.get(at..)?.first_chunk()?));
    field(60).filter(|_| header.starts_with(b"SQLite format 3\0") && field(68) == Some(APPLICATION_ID))
}

pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = OsString::from(path);
    name.push(suffix);
    name.into()
}
