//! A goal, and how the world can show that it was done.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Document, Drive, Saying};
use crate::history::{CommandId, Deed, Tool};
use crate::world::{CivId, Scenario, Tick, World};

/// Unique in a world: the first realm's are odd, and the second's even.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GoalId(pub u32);

impl GoalId {
    pub fn after(earlier_goals: u32, civ: CivId) -> Self {
        Self(earlier_goals * 2 + u32::from(civ.0) + 1)
    }
}

impl fmt::Display for GoalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub id: GoalId,
    pub words: Saying,
    #[serde(flatten)]
    pub origin: Origin,
    pub aim: Aim,
    /// Any one of these serves it.
    pub actions: Vec<Deed>,
    /// All must hold at the end of a year in which it was served.
    pub criteria: Vec<Criterion>,
    pub proposed: Tick,
    pub state: GoalState,
    /// When it came to that state, and why.
    pub since: Tick,
    pub reason: String,
}

impl Goal {
    pub fn text(&self) -> &str {
        self.words.text.as_deref().unwrap_or_default()
    }

    pub fn is_commanded(&self) -> bool {
        matches!(self.origin, Origin::Directive { .. })
    }

    /// Whether writing is no way to serve it.
    pub fn needs_a_deed(&self) -> bool {
        !self.actions.contains(&Deed::Use(Tool::Write))
    }

    pub fn is_shown_done(&self, evidence: Evidence) -> bool {
        evidence.deed.is_some_and(|deed| self.actions.contains(&deed))
            && self.criteria.iter().all(|criterion| criterion.holds(evidence))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "origin", rename_all = "lowercase")]
pub enum Origin {
    Drive {
        drive: Drive,
    },
    Dream,
    /// A message, or a decree.
    Directive {
        command: CommandId,
    },
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drive { drive } => write!(f, "drive: {}", drive.name()),
            Self::Dream => f.write_str("dream"),
            Self::Directive { .. } => f.write_str("directive"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GoalState {
    Active,
    Proposed,
    Approved,
    Done,
    Failed,
    Abandoned,
    Rejected,
}

impl GoalState {
    pub fn name(self) -> &'static str {
        ["active", "proposed", "approved", "done", "failed", "abandoned", "rejected"][self as usize]
    }

    pub fn is_open(self) -> bool {
        self < Self::Done
    }
}

/// What a goal's words are after. Its actions and criteria follow from this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aim {
    Feed,
    Store,
    Grow,
    Order,
    Peace,
    Heal,
    Throne,
    Cull,
    Record,
    Reckon,
    /// Nothing that the world could show.
    Other,
}

impl Aim {
    pub const ALL: [Self; 11] = [
        Self::Feed,
        Self::Store,
        Self::Grow,
        Self::Order,
        Self::Peace,
        Self::Heal,
        Self::Throne,
        Self::Cull,
        Self::Record,
        Self::Reckon,
        Self::Other,
    ];

    pub fn name(self) -> &'static str {
        ["feed", "store", "grow", "order", "peace", "heal", "throne", "cull", "record", "reckon", "other"]
            [self as usize]
    }
}

/// Each number is the least that will do.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Criterion {
    NobodyHungry,
    /// In years of food.
    Reserve(f64),
    Land(f64),
    Stability(f64),
    Soil(f64),
    Treaty,
    Throne,
    Deaths(u32),
    /// The archive has gained a document made with this tool.
    Archived(Tool),
}

/// A year's end, with none of the ruler's words in it.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub scenario: &'a Scenario,
    pub world: &'a World,
    pub civ: CivId,
    /// What the ruler chose, if it was carried out.
    pub deed: Option<Deed>,
    pub archive: &'a [Document],
}

impl Criterion {
    fn holds(self, Evidence { scenario, world, civ, archive, .. }: Evidence) -> bool {
        let realm = world.realm(civ);
        match self {
            Self::NobodyHungry => realm.hunger == 0.0,
            Self::Reserve(least) => realm.reserve(scenario) >= least,
            Self::Land(least) => realm.land >= least,
            Self::Stability(least) => realm.stability >= least,
            Self::Soil(least) => realm.soil >= least,
            Self::Treaty => world.treaty_years > 0,
            Self::Throne => world.throne == Some(civ),
            Self::Deaths(least) => realm.deaths >= least,
            Self::Archived(tool) => {
                archive.iter().any(|saved| (saved.tool, saved.tick) == (tool, world.tick))
            }
        }
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NobodyHungry => f.write_str("nobody goes hungry"),
            Self::Reserve(least) => write!(f, "the stores hold food for {:.1} months", least * 12.0),
            Self::Land(least) => write!(f, "the realm holds {:.0}% of the island", least * 100.0),
            Self::Stability(least) => write!(f, "stability reaches {:.0} of 100", least * 100.0),
            Self::Soil(least) => write!(f, "the soil has {:.0}% of its strength", least * 100.0),
            Self::Treaty => f.write_str("a treaty stands"),
            Self::Throne => f.write_str("the realm holds the Hollow Throne"),
            Self::Deaths(_) => f.write_str("lives are lost"),
            Self::Archived(Tool::Reckon) => f.write_str("a reckoning is saved in the archive"),
            Self::Archived(_) => f.write_str("a document is saved in the archive"),
        }
    }
}
