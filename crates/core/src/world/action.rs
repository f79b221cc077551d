//! Defines the actions that a ruler or the Architect can take on a realm.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A ruler's choice for one year.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Action {
    Expand,
    Restrict,
    Distribute,
    Sacrifice,
    Negotiate,
    Maintain,
}

impl Action {
    pub const ALL: [Self; 6] =
        [Self::Expand, Self::Restrict, Self::Distribute, Self::Sacrifice, Self::Negotiate, Self::Maintain];

    pub fn name(self) -> &'static str {
        match self {
            Self::Expand => "EXPAND",
            Self::Restrict => "RESTRICT",
            Self::Distribute => "DISTRIBUTE",
            Self::Sacrifice => "SACRIFICE",
            Self::Negotiate => "NEGOTIATE",
            Self::Maintain => "MAINTAIN",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Expand => "expansion",
            Self::Restrict => "restriction",
            Self::Distribute => "distribution",
            Self::Sacrifice => "sacrifice",
            Self::Negotiate => "negotiation",
            Self::Maintain => "rest",
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A direct intervention by the Architect in a realm's fortunes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ArchitectAct {
    Famine,
    Prosperity,
    Plague,
    /// Ends the era at the close of the year.
    Reset,
}

impl ArchitectAct {
    pub const ALL: [Self; 4] = [Self::Famine, Self::Prosperity, Self::Plague, Self::Reset];

    pub fn name(self) -> &'static str {
        match self {
            Self::Famine => "famine",
            Self::Prosperity => "prosperity",
            Self::Plague => "plague",
            Self::Reset => "reset",
        }
    }
}
