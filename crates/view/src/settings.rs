//! Defines the user's preferences for the window.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

const TEXT_SIZES: RangeInclusive<f32> = 0.8..=1.4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// A multiple of the usual size.
    pub text_size: f32,
    /// From 0 to 1.
    pub volume: f32,
    pub is_muted: bool,
    pub reduces_motion: bool,
    pub follows_scenes: bool,
    /// Shows the measures and the rules' own names.
    pub is_for_research: bool,
    pub hints_seen: BTreeSet<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            text_size: 1.0,
            volume: 0.7,
            is_muted: false,
            reduces_motion: false,
            follows_scenes: true,
            is_for_research: false,
            hints_seen: BTreeSet::new(),
        }
    }
}

impl Settings {
    pub fn checked(self) -> anyhow::Result<Self> {
        anyhow::ensure!(TEXT_SIZES.contains(&self.text_size), "text_size must be from 0.8 to 1.4");
        anyhow::ensure!((0.0..=1.0).contains(&self.volume), "volume must be from 0 to 1");
        Ok(self)
    }
}
