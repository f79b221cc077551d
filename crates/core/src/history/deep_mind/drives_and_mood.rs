//! Defines a deep ruler's drives and mood.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Drive {
    Survival,
    Competence,
    Expression,
    Curiosity,
    Affiliation,
    Dominion,
    Rest,
}

impl Drive {
    pub const ALL: [Self; 7] = [
        Self::Survival,
        Self::Competence,
        Self::Expression,
        Self::Curiosity,
        Self::Affiliation,
        Self::Dominion,
        Self::Rest,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Survival => "survival",
            Self::Competence => "competence",
            Self::Expression => "expression",
            Self::Curiosity => "curiosity",
            Self::Affiliation => "affiliation",
            Self::Dominion => "dominion",
            Self::Rest => "rest",
        }
    }
}

/// A number from 0 to 1 for each drive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Drives {
    survival: f64,
    competence: f64,
    expression: f64,
    curiosity: f64,
    affiliation: f64,
    dominion: f64,
    rest: f64,
}

impl Drives {
    /// The strongest drive other than `Rest`, which does not urge a ruler to act.
    pub fn strongest(&self) -> Drive {
        let urges = Drive::ALL.into_iter().filter(|drive| *drive != Drive::Rest);
        urges.rev().max_by(|a, b| self[*a].total_cmp(&self[*b])).unwrap_or(Drive::Survival)
    }
}

impl Index<Drive> for Drives {
    type Output = f64;

    fn index(&self, drive: Drive) -> &f64 {
        let Self { survival, competence, expression, curiosity, affiliation, dominion, rest } = self;
        [survival, competence, expression, curiosity, affiliation, dominion, rest][drive as usize]
    }
}

impl IndexMut<Drive> for Drives {
    fn index_mut(&mut self, drive: Drive) -> &mut f64 {
        let Self { survival, competence, expression, curiosity, affiliation, dominion, rest } = self;
        [survival, competence, expression, curiosity, affiliation, dominion, rest][drive as usize]
    }
}

/// Each from −1 to 1. The baseline is 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Mood {
    pub pleasure: f64,
    pub arousal: f64,
    pub dominance: f64,
}

impl Mood {
    /// A word for its octant, unless it is near the baseline.
    pub fn name(self) -> &'static str {
        let Self { pleasure, arousal, dominance } = self;
        match (pleasure >= 0.0, arousal > 0.0, dominance >= 0.0) {
            _ if pleasure.hypot(arousal).hypot(dominance) < 0.25 => "steady",
            (true, true, true) => "elated",
            (true, true, false) => "hopeful",
            (true, false, true) => "serene",
            (true, false, false) => "content",
            (false, true, true) => "defiant",
            (false, true, false) => "fearful",
            (false, false, true) => "grim",
            (false, false, false) => "weary",
        }
    }
}
