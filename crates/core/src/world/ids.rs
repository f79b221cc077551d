//! Defines newtypes for years and civilizations, so that the two cannot be mixed up.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The world's year count. The founding is tick 0 and the first year is tick 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tick(pub u32);

impl Tick {
    /// Later than any year.
    pub const LAST: Self = Self(u32::MAX);

    pub fn next(self) -> Self {
        self.plus(1)
    }

    pub fn plus(self, years: u32) -> Self {
        Self(self.0.saturating_add(years))
    }

    pub fn minus(self, years: u32) -> Self {
        Self(self.0.saturating_sub(years))
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub const MAX_REALMS: usize = 6;

/// A civilization's index in the scenario, which is also its seat in the ring. It stays the same across
/// collapses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct CivId(pub u8);

impl TryFrom<u8> for CivId {
    type Error = &'static str;

    fn try_from(index: u8) -> Result<Self, Self::Error> {
        Some(Self(index)).filter(|civ| civ.is_among(MAX_REALMS)).ok_or("a world has at most six realms")
    }
}

impl CivId {
    pub const FIRST: Self = Self(0);
    pub const SECOND: Self = Self(1);

    /// The ids of a world with `count` civilizations, in order.
    pub fn all(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count.min(MAX_REALMS) as u8).map(Self)
    }

    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub fn is_among(self, realms: usize) -> bool {
        self.index() < realms
    }

    /// The rest of a ring of `count` realms, beginning with the next seat, so that no seat always comes first.
    pub fn others(self, count: usize) -> impl Iterator<Item = Self> + Clone {
        (1..count).map(move |step| Self(((self.index() + step) % count) as u8))
    }

    /// Whether two seats are side by side in a ring of `count` realms.
    pub fn borders(self, other: Self, count: usize) -> bool {
        self != other && [1, count - 1].contains(&self.index().abs_diff(other.index()))
    }
}
