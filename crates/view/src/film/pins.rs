//! Keeps the moments that the user has pinned for a film, in a file beside the world.

use std::path::{Path, PathBuf};

use anyhow::Context;
use gilded_void_core::world::{CivId, Tick};
use gilded_void_platform::files::write_bytes;
use serde::{Deserialize, Serialize};

use crate::stage::SceneKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    #[serde(rename = "year")]
    pub tick: Tick,
    #[serde(rename = "realm")]
    pub civ: CivId,
    pub scene: SceneKind,
}

/// Each world that has had this file name keeps its own pins, by its seed.
#[derive(Default, Serialize, Deserialize)]
pub struct Pins(std::collections::BTreeMap<u64, Vec<Pin>>);

impl Pins {
    pub fn of(world: &Path, seed: u64) -> anyhow::Result<Vec<Pin>> {
        Ok(Self::read(world)?.0.remove(&seed).unwrap_or_default())
    }

    /// Adds a pin, or removes it if it is there. Returns whether it is there now.
    pub fn toggle(world: &Path, seed: u64, pin: Pin) -> anyhow::Result<bool> {
        let mut all = Self::read(world)?;
        let pins = all.0.entry(seed).or_default();
        let is_new = pins.extract_if(.., |other| *other == pin).count() == 0;
        pins.extend(is_new.then_some(pin));
        write_bytes(&Self::path(world), serde_json::to_vec_pretty(&all)?)?;
        Ok(is_new)
    }

    fn read(world: &Path) -> anyhow::Result<Self> {
        let path = Self::path(world);
        if !path.exists() {
            return Ok(Self::default());
        }
        gilded_void_platform::files::read_json(&path)
            .context("the pins are damaged; delete their file to go on")
    }

    fn path(world: &Path) -> PathBuf {
        world.with_added_extension("pins")
    }
}
