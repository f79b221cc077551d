//! Defines goals, and the criteria that show from the world's state that one was achieved.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{ArchiveDocument, Drive, StoredQuote};
use crate::history::{CommandId, Deed, Tool};
use crate::world::{CivId, Scenario, Tick, World};

/// Unique in a world, because the realms take numbers in turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GoalId(pub u32);

impl GoalId {
    pub fn after(earlier_goals: u32, civ: CivId, realms: usize) -> Self {
        // A lone realm's numbers have always been odd.
        Self(earlier_goals * realms.max(2) as u32 + u32::from(civ.0) + 1)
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
    pub words: StoredQuote,
    #[serde(flatten)]
    pub origin: GoalOrigin,
    pub aim: GoalAim,
    /// Any one of these serves it.
    pub actions: Vec<Deed>,
    /// All must hold at the end of a year in which it was served.
    pub criteria: Vec<GoalCriterion>,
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
        matches!(self.origin, GoalOrigin::Directive { .. })
    }

    /// Whether writing cannot serve it.
    pub fn needs_a_deed(&self) -> bool {
        !self.actions.contains(&Deed::Use(Tool::Write))
    }

    pub fn is_achieved(&self, evidence: GoalEvidence) -> bool {
        evidence.deed.is_some_and(|deed| self.actions.contains(&deed))
            && self.criteria.iter().all(|criterion| criterion.holds(evidence))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "origin", rename_all = "lowercase")]
pub enum GoalOrigin {
    Drive {
        drive: Drive,
    },
    Dream,
    /// A message, or a decree.
    Directive {
        command: CommandId,
    },
}

impl fmt::Display for GoalOrigin {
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
        match self {
            Self::Active => "active",
            Self::Proposed => "proposed",
            Self::Approved => "approved",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Abandoned => "abandoned",
            Self::Rejected => "rejected",
        }
    }

    pub fn is_open(self) -> bool {
        self < Self::Done
    }
}

/// What a goal's text aims at. Its actions and criteria follow from this.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GoalAim {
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

impl GoalAim {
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
        match self {
            Self::Feed => "feed",
            Self::Store => "store",
            Self::Grow => "grow",
            Self::Order => "order",
            Self::Peace => "peace",
            Self::Heal => "heal",
            Self::Throne => "throne",
            Self::Cull => "cull",
            Self::Record => "record",
            Self::Reckon => "reckon",
            Self::Other => "other",
        }
    }
}

/// A condition for achieving a goal. Each number is a minimum.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalCriterion {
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

/// The state at a year's end that a goal is checked against. The ruler's words play no part.
#[derive(Clone, Copy)]
pub struct GoalEvidence<'a> {
    pub scenario: &'a Scenario,
    pub world: &'a World,
    pub civ: CivId,
    /// What the ruler chose, if it was carried out.
    pub deed: Option<Deed>,
    pub archive: &'a [ArchiveDocument],
}

impl GoalCriterion {
    fn holds(self, GoalEvidence { scenario, world, civ, archive, .. }: GoalEvidence) -> bool {
        let realm = world.realm(civ);
        match self {
            Self::NobodyHungry => realm.hunger == 0.0,
            Self::Reserve(min) => realm.reserve(scenario) >= min,
            Self::Land(min) => realm.land >= min,
            Self::Stability(min) => realm.stability >= min,
            Self::Soil(min) => realm.soil >= min,
            Self::Treaty => world.has_treaty(civ),
            Self::Throne => world.throne == Some(civ),
            Self::Deaths(min) => realm.deaths >= min,
            Self::Archived(tool) => {
                archive.iter().any(|saved| (saved.tool, saved.tick) == (tool, world.tick))
            }
        }
    }
}

impl fmt::Display for GoalCriterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NobodyHungry => f.write_str("nobody goes hungry"),
            Self::Reserve(min) => write!(f, "the stores hold food for {:.1} months", min * 12.0),
            Self::Land(min) => write!(f, "the realm holds {:.0}% of the island", min * 100.0),
            Self::Stability(min) => write!(f, "stability reaches {:.0} of 100", min * 100.0),
            Self::Soil(min) => write!(f, "the soil has {:.0}% of its strength", min * 100.0),
            Self::Treaty => f.write_str("a treaty stands"),
            Self::Throne => f.write_str("the realm holds the Hollow Throne"),
            Self::Deaths(_) => f.write_str("lives are lost"),
            Self::Archived(Tool::Reckon) => f.write_str("a reckoning is saved in the archive"),
            Self::Archived(_) => f.write_str("a document is saved in the archive"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_goals_of_a_world_share_a_number() {
        let numbers = |realms| -> Vec<u32> {
            (0..2)
                .flat_map(|earlier| CivId::all(realms).map(move |civ| GoalId::after(earlier, civ, realms).0))
                .collect()
        };
        assert_eq!([1, 2, 3].map(numbers), [vec![1, 3], vec![1, 2, 3, 4], vec![1, 2, 3, 4, 5, 6]]);
    }
}
