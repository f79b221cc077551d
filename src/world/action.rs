//! What a ruler can do to a realm, and what the Architect can.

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
        ["expansion", "restriction", "distribution", "sacrifice", "negotiation", "rest"][self as usize]
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The Architect's hand on a realm's fortunes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Famine,
    Prosperity,
    Plague,
    /// Ends the era at the close of the year.
    Reset,
}

impl Act {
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
