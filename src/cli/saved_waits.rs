//! Remembers a remote pause and a waiting prayer in a file beside the world, so that a restart loses neither.

use std::path::{Path, PathBuf};

use gilded_void_core::history::{EnginePhase, EngineUpdate};
use gilded_void_core::world::CivId;
use gilded_void_engine::{InterruptedPrayers, Pacing};
use gilded_void_platform::files::{read_json, write_bytes};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::note;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Waits {
    paused: bool,
    praying: Vec<CivId>,
}

/// The file exists only while something waits.
pub struct SavedWaits {
    path: PathBuf,
    pacing: watch::Sender<Pacing>,
    saved: Mutex<Waits>,
}

impl SavedWaits {
    /// Puts what was waiting back into `pacing`.
    pub fn restore(world: &Path, pending_commands: usize, pacing: watch::Sender<Pacing>) -> Self {
        let path = Self::path(world);
        let waits: Waits = read_json(&path).unwrap_or_default();
        pacing.send_modify(|pacing| {
            pacing.paused |= waits.paused;
            let realms = std::array::from_fn(|at| waits.praying.iter().any(|civ| civ.index() == at));
            pacing.interrupted_prayers = InterruptedPrayers { realms, earlier_commands: pending_commands };
        });
        if waits.paused {
            note("The world is paused, as it was when it stopped. Resume it from the page or Telegram.");
        }
        Self { path, pacing, saved: Mutex::new(waits) }
    }

    /// For a run in which nobody could end the wait, and for a world that is founded anew.
    pub fn forget(world: &Path) {
        let _ = std::fs::remove_file(Self::path(world));
    }

    fn path(world: &Path) -> PathBuf {
        world.with_added_extension("waiting")
    }

    pub fn observe(&self, update: &EngineUpdate) {
        let mut saved = self.saved.lock();
        let mut waits = saved.clone();
        match update {
            EngineUpdate::RemotePause(paused) => waits.paused = *paused,
            EngineUpdate::Phase(EnginePhase::Praying { realms, .. }) => waits.praying.clone_from(realms),
            EngineUpdate::Phase(EnginePhase::Deciding | EnginePhase::Resting | EnginePhase::Paused) => {
                // The window may have ended the pause.
                waits = Waits { paused: waits.paused && self.pacing.borrow().paused, praying: Vec::new() };
            }
            _ => {}
        }
        if std::mem::replace(&mut *saved, waits.clone()) != waits
            && let Err(error) = self.save(&waits)
        {
            note(&format!("A restart will forget a pause or a prayer: {error:#}."));
        }
    }

    fn save(&self, waits: &Waits) -> anyhow::Result<()> {
        if *waits == Waits::default() {
            return Ok(std::fs::remove_file(&self.path)?);
        }
        write_bytes(&self.path, serde_json::to_vec(waits)?)
    }
}
