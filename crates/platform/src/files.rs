//! Reads and writes files. Writes are atomic, so a failure never leaves a partial file under the final name.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use directories::ProjectDirs;
use serde::de::DeserializeOwned;

/// A temporary file beside its destination. `publish` moves it into place; otherwise it is removed on drop.
pub struct PartialFile {
    path: PathBuf,
    out: PathBuf,
    _lock: File,
}

impl PartialFile {
    /// Creates the file at once, so that an unwritable destination fails before any work is done.
    pub fn begin(out: &Path) -> anyhow::Result<(Self, File)> {
        let path = out.with_added_extension("part");
        let file = File::options().create(true).append(true).open(&path).with_context(|| unwritable(out))?;
        // Outside Unix, the lock would also block the video encoder that writes the file.
        let is_locked = cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        ensure!(
            !is_locked,
            "{} is being written by another program. Wait for it, or choose another --out",
            out.display()
        );
        Ok((Self { out: out.to_owned(), _lock: file, path: path.clone() }, create(&path)?))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn publish(self) -> io::Result<()> {
        // Some file systems report a full disk only now.
        File::options().write(true).open(&self.path)?.sync_all()?;
        fs::rename(&self.path, &self.out)
    }
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

pub fn write_atomically(
    out: &Path,
    contents: impl FnOnce(&mut File) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    // A link's target is replaced, and not the link. /dev/stdout is a link too, but to a file that is open.
    let target =
        fs::canonicalize(out).ok().filter(|it| out.is_symlink() && it.is_file() && !out.starts_with("/dev"));
    let out = target.as_deref().unwrap_or(out);
    // A device or a pipe must be written through.
    if out.symlink_metadata().is_ok_and(|file| !file.is_file()) {
        return contents(&mut create(out)?);
    }
    let (partial, mut file) = PartialFile::begin(out)?;
    let written = contents(&mut file).and_then(|()| Ok(partial.publish()?));
    written.with_context(|| format!("{} was not written", out.display()))
}

pub fn write_bytes(out: &Path, bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
    write_atomically(out, |file| Ok(io::Write::write_all(file, bytes.as_ref())?))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// The program's data and cache folders. Users' worlds are stored there, so the name must never change.
pub fn project_dirs() -> Option<ProjectDirs> {
    ProjectDirs::from("", "", "gilded-void")
}

/// Creates a file directly, not atomically, so that it can be read while it grows.
pub fn create(out: &Path) -> anyhow::Result<File> {
    File::create(out).with_context(|| unwritable(out))
}

fn unwritable(out: &Path) -> String {
    format!("cannot write {}. Check that its folder exists and is writable", out.display())
}
