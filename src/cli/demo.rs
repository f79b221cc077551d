//! Unpacks the recorded history that ships in the program. `assets/demo/make` records it.

use std::path::{Path, PathBuf};

use anyhow::Context;
use gilded_void_core::history::{Command, EventLog};
use gilded_void_core::world::Tick;
use gilded_void_store::Reader;
use tempfile::TempDir;

use super::note;

const HISTORY: &[u8] = include_bytes!("../../assets/demo/history.db");

/// The recording as a world file, which lasts until this is dropped.
pub struct Recording(TempDir);

impl Recording {
    pub fn unpack() -> anyhow::Result<Self> {
        let unpacked =
            TempDir::new().map(Self).and_then(|it| std::fs::write(it.path(), HISTORY).map(|()| it));
        unpacked.context("cannot unpack the recording; check that the temporary folder has room")
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("demo.db")
    }

    /// Makes a world of it, up to year `at` or whole.
    pub fn fork(&self, at: Option<Tick>, command: Option<Command>, out: &Path) -> anyhow::Result<()> {
        let reader = Reader::open_path(&self.path())?;
        reader.fork(at.unwrap_or(reader.present()?.world.tick), command, out)
    }
}

pub fn write(out: &Path) -> anyhow::Result<()> {
    Recording::unpack()?.fork(None, None, out)?;
    note(&format!("The recording is saved as {}. Open it with --world.", out.display()));
    Ok(())
}
