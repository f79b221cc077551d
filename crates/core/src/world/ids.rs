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

/// A civilization's index in the scenario. It stays the same across collapses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct CivId(pub u8);

impl TryFrom<u8> for CivId {
    type Error = &'static str;

    fn try_from(index: u8) -> Result<Self, Self::Error> {
        (index <= Self::SECOND.0).then_some(Self(index)).ok_or("a world has at most two realms")
    }
}

impl CivId {
    pub const FIRST: Self = Self(0);
    pub const SECOND: Self = Self(1);

    /// The ids of a world with `count` civilizations, in order.
    pub fn all(count: usize) -> impl Iterator<Item = Self> + Clone {
        [Self::FIRST, Self::SECOND].into_iter().take(count)
    }

    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub fn is_among(self, realms: usize) -> bool {
        self.index() < realms
    }

    /// The other civilization's id. In a world of one realm, it is out of range.
    pub fn rival(self) -> Self {
        Self(self.0 ^ 1)
    }
}
