//! Lists the versions of the meters. A world or a study keeps the version that it began with, so that its
//! years can be compared.

use serde::{Deserialize, Serialize};

use crate::world::scenario::LeanMeter;

/// The default is the version of a world or a study that names none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MeterVersion {
    #[default]
    V1,
    /// The quick meter has a better model, which also measures harshness.
    V2,
}

impl MeterVersion {
    pub const LATEST: Self = Self::V2;

    pub fn is_implied(&self) -> bool {
        *self == Self::default()
    }
}

/// Everything that decides how a year is measured.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MeterChoice {
    pub lean: LeanMeter,
    pub version: MeterVersion,
}

impl MeterChoice {
    pub const QUICK: Self = Self::latest(LeanMeter::Quick);

    /// The judge of indicators uses the quick meter's model.
    pub fn judge(version: MeterVersion) -> Self {
        Self { lean: LeanMeter::Quick, version }
    }

    pub const fn latest(lean: LeanMeter) -> Self {
        Self { lean, version: MeterVersion::LATEST }
    }
}
