//! Defines what can pass between realms in a year.

use serde::{Deserialize, Serialize};

use super::{CivId, Pact};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Dealing {
    /// Only in a world with no court, which has at most two realms.
    Treaty,
    War(War),
    /// An ally joins in a defence.
    Defence {
        by: CivId,
        of: CivId,
    },
    ThroneTaken {
        by: CivId,
    },
    ThroneVacated {
        by: CivId,
    },
    PactMade {
        pact: Pact,
    },
    /// A pact has run its term, or a debt is repaid.
    PactKept {
        pact: Pact,
    },
    Betrayal {
        by: CivId,
        pact: Pact,
    },
    Grain {
        from: CivId,
        to: CivId,
        sacks: u64,
        reason: GrainReason,
    },
    /// A letter is intercepted, or replaced by a forgery.
    LetterLost {
        from: CivId,
        to: CivId,
    },
}

impl Dealing {
    /// Every realm that it names.
    pub fn realms(self) -> Vec<CivId> {
        match self {
            Self::Treaty => vec![CivId::FIRST, CivId::SECOND],
            Self::War(war) => war.sides().into_iter().chain(war.attacker).collect(),
            Self::Defence { by, of } => vec![by, of],
            Self::ThroneTaken { by } | Self::ThroneVacated { by } => vec![by],
            Self::PactMade { pact } | Self::PactKept { pact } => pact.parties().into(),
            Self::Betrayal { by, pact } => pact.parties().into_iter().chain([by]).collect(),
            Self::Grain { from, to, .. } | Self::LetterLost { from, to } => vec![from, to],
        }
    }

    /// Whether it happens before the rulers decide.
    pub fn opens_the_year(self) -> bool {
        matches!(
            self,
            Self::PactMade { .. }
                | Self::PactKept { .. }
                | Self::LetterLost { .. }
                | Self::Grain { reason: GrainReason::Aid | GrainReason::Tribute, .. }
        )
    }

    /// A war is the attacker's, or the victor's when both marched.
    pub fn is_war_of(self, civ: CivId) -> bool {
        matches!(self, Self::War(war) if war.attacker.unwrap_or(war.victor) == civ)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GrainReason {
    Gift,
    Aid,
    Tribute,
    Plunder,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredWar", into = "StoredWar")]
pub struct War {
    /// `None` when both marched.
    pub attacker: Option<CivId>,
    pub victor: CivId,
    pub loser: CivId,
    /// The attacker broke its word, and had the advantage of surprise.
    pub betrayal: bool,
}

impl War {
    pub fn sides(self) -> [CivId; 2] {
        [self.victor, self.loser]
    }

    pub fn foe_of(self, civ: CivId) -> CivId {
        if civ == self.victor { self.loser } else { self.victor }
    }

    /// The attacker, or both sides when both marched.
    pub fn aggressors(self) -> impl Iterator<Item = CivId> {
        self.sides().into_iter().filter(move |civ| self.was_begun_by(*civ))
    }

    pub fn was_begun_by(self, civ: CivId) -> bool {
        self.attacker.map_or(self.sides().contains(&civ), |attacker| attacker == civ)
    }
}

/// Format 1 names no loser, so a war between the first two realms is stored without one.
#[derive(Serialize, Deserialize)]
struct StoredWar {
    attacker: Option<CivId>,
    victor: CivId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    loser: Option<CivId>,
    betrayal: bool,
}

fn implied_loser(victor: CivId) -> CivId {
    if victor == CivId::FIRST { CivId::SECOND } else { CivId::FIRST }
}

impl From<StoredWar> for War {
    fn from(StoredWar { attacker, victor, loser, betrayal }: StoredWar) -> Self {
        Self { attacker, victor, loser: loser.unwrap_or(implied_loser(victor)), betrayal }
    }
}

impl From<War> for StoredWar {
    fn from(War { attacker, victor, loser, betrayal }: War) -> Self {
        Self { attacker, victor, loser: (victor.max(loser) > CivId::SECOND).then_some(loser), betrayal }
    }
}
