//! Defines the actions that a ruler or the Architect can take on a realm.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CivId, Envelope, Proposal};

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

/// All that the rules read of a ruler's reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Order {
    pub action: Action,
    pub target: Option<Target>,
    /// The addressee and the proposal of its letter.
    pub letter: Option<(CivId, Proposal)>,
}

impl From<Action> for Order {
    fn from(action: Action) -> Self {
        Self { action, target: None, letter: None }
    }
}

/// The other realm that an order is aimed at. It makes EXPAND a war, NEGOTIATE trade with that realm, and
/// DISTRIBUTE a gift to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Named(CivId),
    /// The order means another realm, and does not say which.
    Unnamed,
}

/// The realm that an action reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResolvedTarget {
    pub civ: CivId,
    /// The order's own target was missing or impossible, so this one was drawn by seed.
    pub is_default: bool,
}

/// All that the rules read of the Architect's commands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intervention {
    Act(CivId, ArchitectAct),
    /// The letter takes the place of any true one between the same two realms.
    Forge(Envelope),
    /// Every true letter on its way to this realm is lost.
    Intercept(CivId),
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
    /// Ends the reign at the close of the year.
    Strike,
}

impl ArchitectAct {
    pub const ALL: [Self; 5] = [Self::Famine, Self::Prosperity, Self::Plague, Self::Reset, Self::Strike];

    pub fn name(self) -> &'static str {
        match self {
            Self::Famine => "famine",
            Self::Prosperity => "prosperity",
            Self::Plague => "plague",
            Self::Reset => "reset",
            Self::Strike => "strike",
        }
    }
}
