//! Defines what a ruler can choose to do in a year, and the ways in which that choice can be overruled.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::world::Action;

/// What only a deep ruler can do. In a year spent on one, the realm is left as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Tool {
    Write,
    Read,
    Reckon,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Deed {
    Enact(Action),
    Use(Tool),
}

impl Deed {
    pub const ALL: [Self; 9] = [
        Self::Enact(Action::Expand),
        Self::Enact(Action::Restrict),
        Self::Enact(Action::Distribute),
        Self::Enact(Action::Sacrifice),
        Self::Enact(Action::Negotiate),
        Self::Enact(Action::Maintain),
        Self::Use(Tool::Write),
        Self::Use(Tool::Read),
        Self::Use(Tool::Reckon),
    ];
    /// All that a plain ruler is offered.
    pub const ACTIONS: &[Self] = Self::ALL.split_at(Action::ALL.len()).0;

    pub fn name(self) -> &'static str {
        match self {
            Self::Enact(action) => action.name(),
            Self::Use(Tool::Write) => "WRITE",
            Self::Use(Tool::Read) => "READ",
            Self::Use(Tool::Reckon) => "RECKON",
        }
    }
}

impl fmt::Display for Deed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A choice that the program did not carry out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OverruledDeed {
    pub path: OverruleKind,
    pub wanted: Deed,
    /// Shown to the ruler next year.
    pub reason: String,
}

impl fmt::Display for OverruledDeed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} was not carried out, because {}", self.wanted, self.reason)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OverruleKind {
    /// The deed is withheld from this ruler, or could not be done as asked.
    Downgraded,
    RateLimited,
    /// The loop breaker stopped a repeated deed.
    Forced,
}

impl OverruleKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Downgraded => "downgraded",
            Self::RateLimited => "rate_limited",
            Self::Forced => "forced",
        }
    }
}
