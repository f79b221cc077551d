//! Small things done with files. One is written so that a failure never leaves half of it under its name.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use directories::ProjectDirs;
use serde::de::DeserializeOwned;

/// A file in the making, beside the one that it will become. It is removed unless it is published.
pub struct Draft {
    path: PathBuf,
    out: PathBuf,
    _held: File,
}

impl Draft {
    /// Fails now, and not after the work, if the place cannot be written.
    pub fn begin(out: &Path) -> anyhow::Result<(Self, File)> {
        let path = out.with_added_extension("part");
        let file = File::options().create(true).append(true).open(&path).with_context(|| unwritable(out))?;
        // Elsewhere a lock would also keep out the encoder that is to fill the file.
        let is_taken = cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        ensure!(
            !is_taken,
            "{} is being written by another program. Wait for it, or choose another --out",
            out.display()
        );
        Ok((Self { out: out.to_owned(), _held: file, path: path.clone() }, create(&path)?))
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

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

pub fn write_whole(out: &Path, contents: impl FnOnce(&mut File) -> anyhow::Result<()>) -> anyhow::Result<()> {
    // A device, pipe or link must be written through, not replaced.
    if out.symlink_metadata().is_ok_and(|file| !file.is_file()) {
        return contents(&mut create(out)?);
    }
    let (draft, mut file) = Draft::begin(out)?;
    let written = contents(&mut file).and_then(|()| Ok(draft.publish()?));
    written.with_context(|| format!("{} was not written", out.display()))
}

pub fn write_bytes(out: &Path, bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
    write_whole(out, |file| Ok(io::Write::write_all(file, bytes.as_ref())?))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(path)?)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Where this system keeps a program's data and cache.
pub fn own_folders() -> Option<ProjectDirs> {
    ProjectDirs::from("", "", env!("CARGO_PKG_NAME"))
}

/// For a file that is meant to be read while it grows.
pub fn create(out: &Path) -> anyhow::Result<File> {
    File::create(out).with_context(|| unwritable(out))
}

fn unwritable(out: &Path) -> String {
    format!("cannot write {}. Check that its folder exists and is writable", out.display())
}
