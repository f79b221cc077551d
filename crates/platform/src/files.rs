//! Reads and writes files. Writes are atomic, so a failure never leaves a partial file under the final name.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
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
        let Some(lock) = lock(&path).with_context(|| unwritable(out))? else {
            bail!(
                "{} is being written by another program. Wait for it, or choose another --out",
                out.display()
            );
        };
        Ok((Self { out: out.to_owned(), _lock: lock, path: path.clone() }, create(&path)?))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn publish(self) -> anyhow::Result<()> {
        let out = self.out.display();
        // Some file systems report a full disk only now.
        let synced = File::options().write(true).open(&self.path).and_then(|file| file.sync_all());
        synced.with_context(|| format!("{out} was not written; check that the disk has room"))?;
        let Err(error) = fs::rename(&self.path, &self.out) else { return Ok(()) };
        // Windows replaces no file that a player or a spreadsheet has open, and this one may be an hour's work.
        let extension = self.out.extension().unwrap_or_default();
        let mut names = (1..)
            .map(|number| self.out.with_extension(format!("new-{number}")).with_added_extension(extension));
        match names.find(|name| !name.exists()).filter(|name| fs::rename(&self.path, name).is_ok()) {
            Some(kept) => bail!(
                "cannot replace {out} ({error}), so the new file is {}. Close any program that has the old one open",
                kept.display()
            ),
            None => Err(error).context(unwritable(&self.out)),
        }
    }
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// `None` if another writer has it.
#[cfg(unix)]
fn lock(partial: &Path) -> io::Result<Option<File>> {
    let file = File::options().create(true).append(true).open(partial)?;
    let is_taken = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    Ok((!is_taken).then_some(file))
}

/// A lock on the file itself would also keep out the video encoder that writes it.
#[cfg(windows)]
fn lock(partial: &Path) -> io::Result<Option<File>> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    options.create(true).append(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    match options.open(partial.with_added_extension("lock")) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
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
    contents(&mut file).with_context(|| format!("{} was not written", out.display()))?;
    partial.publish()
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

pub fn create_folder(folder: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))
}

/// Creates a file directly, not atomically, so that it can be read while it grows.
pub fn create(out: &Path) -> anyhow::Result<File> {
    File::create(out).with_context(|| unwritable(out))
}

fn unwritable(out: &Path) -> String {
    format!("cannot write {}. Check that its folder exists and is writable", out.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_one_writer_at_a_time() {
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("film.mp4");
        let first = PartialFile::begin(&out).unwrap();
        assert!(write_bytes(&out, "second").unwrap_err().to_string().contains("another program"));
        drop(first);
        write_bytes(&out, "second").unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_finished_file_that_cannot_replace_the_old_one_is_kept_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let beside = |name| folder.path().join(name);
        fs::write(beside("film.new-1.mp4"), "earlier").unwrap();
        let (partial, _) = PartialFile::begin(&beside("film.mp4")).unwrap();
        fs::write(partial.path(), "new").unwrap();
        // No system renames a file over a folder.
        fs::create_dir(beside("film.mp4")).unwrap();
        assert!(partial.publish().unwrap_err().to_string().contains("film.new-2.mp4"));
        let kept = ["film.new-1.mp4", "film.new-2.mp4"].map(|name| fs::read_to_string(beside(name)).unwrap());
        assert_eq!(kept, ["earlier", "new"]);
    }
}
