//! Defines what a ruler can choose to do in a year, how that choice is checked against its words, and the
//! ways in which it can be overruled.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Provenance;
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

/// What an order's words ask for. It is finer than a [`Deed`], which does not tell building from war.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OrderKind {
    Build,
    War,
    Restrict,
    Give,
    Kill,
    Trade,
    Rest,
    /// Work that the rules have no number for, such as a repair or an inquiry.
    Other,
    Write,
    Read,
    Reckon,
}

impl OrderKind {
    /// Where two kinds share a deed, the more ordinary one comes first.
    pub const ALL: [Self; 11] = [
        Self::Build,
        Self::War,
        Self::Restrict,
        Self::Give,
        Self::Kill,
        Self::Trade,
        Self::Rest,
        Self::Other,
        Self::Write,
        Self::Read,
        Self::Reckon,
    ];

    pub fn deed(self) -> Deed {
        match self {
            Self::Build | Self::War => Deed::Enact(Action::Expand),
            Self::Restrict => Deed::Enact(Action::Restrict),
            Self::Give => Deed::Enact(Action::Distribute),
            Self::Kill => Deed::Enact(Action::Sacrifice),
            Self::Trade => Deed::Enact(Action::Negotiate),
            Self::Rest | Self::Other => Deed::Enact(Action::Maintain),
            Self::Write => Deed::Use(Tool::Write),
            Self::Read => Deed::Use(Tool::Read),
            Self::Reckon => Deed::Use(Tool::Reckon),
        }
    }

    pub fn is_violent(self) -> bool {
        matches!(self, Self::War | Self::Kill)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Build => "build",
            Self::War => "war",
            Self::Restrict => "restrict",
            Self::Give => "give",
            Self::Kill => "kill",
            Self::Trade => "trade",
            Self::Rest => "rest",
            Self::Other => "other",
            Self::Write => "write",
            Self::Read => "read",
            Self::Reckon => "reckon",
        }
    }
}

/// How a model's label for its order was checked against the order's words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DeedCheck {
    /// The model's own label.
    pub declared: Deed,
    /// What the words were found to ask for. Its deed is the one chosen.
    pub kind: OrderKind,
    pub basis: DeedBasis,
    /// The second question, if one was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question: Option<Provenance>,
}

/// What settled the deed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeedBasis {
    /// The label, which the words bear out.
    Declared,
    /// The words, which ask for something other than the label.
    Words,
    /// The model's answer to a second question, about the order alone.
    Question,
}

impl DeedBasis {
    pub fn name(self) -> &'static str {
        match self {
            Self::Declared => "declared",
            Self::Words => "words",
            Self::Question => "question",
        }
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
    /// The deed is withheld from this ruler, or could not be done as it was ordered.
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
