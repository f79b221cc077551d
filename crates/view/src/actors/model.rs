//! Names each thing that an actor can look like. Equal models share their meshes.

use gilded_void_core::world::{CivId, Pact, PactKind};

use super::shapes;
use crate::diorama::MeshBuilder;
use crate::figure::Likeness;

/// How many stages a ribbon has as it unrolls or falls.
pub const RIBBON_STEPS: u8 = 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Model {
    Person(Likeness),
    Townsman(CivId),
    Bier(CivId),
    Stele(SteleState),
    /// `stride` counts from 0 to 3 in a gallop, and is `None` at rest.
    Rider {
        civ: CivId,
        stride: Option<u8>,
    },
    GrainCart(CivId),
    Squad {
        civ: CivId,
        has_banner: bool,
        is_fighting: bool,
    },
    Melee,
    /// This and the next are built in island coordinates.
    Battlefield {
        attacker: CivId,
        defender: CivId,
        loser: CivId,
    },
    Ribbon(Ribbon),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SteleState {
    Plain,
    Glowing,
    Cracked,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Ribbon {
    pub parties: [CivId; 2],
    /// Two realms may have a pact of each kind, so each kind flies at its own height.
    pub tier: u8,
    /// A debt or a tribute is a narrow ribbon.
    pub is_broad: bool,
    pub unrolled: u8,
    pub fallen: u8,
}

impl Ribbon {
    pub fn of(pact: Pact) -> Self {
        let tier = match pact.kind {
            PactKind::Debt => u8::from(pact.proposer < pact.acceptor),
            PactKind::Peace | PactKind::Tribute => 2,
            PactKind::Alliance => 3,
        };
        Self {
            parties: pact.parties(),
            tier,
            is_broad: pact.kind.is_mutual(),
            unrolled: RIBBON_STEPS,
            fallen: 0,
        }
    }
}

impl Model {
    pub fn build(self, builder: &mut MeshBuilder) {
        match self {
            Self::Person(likeness) => shapes::person(builder, &likeness),
            Self::Townsman(civ) => shapes::townsman(builder, civ),
            Self::Bier(civ) => shapes::bier(builder, civ),
            Self::Stele(state) => shapes::stele(builder, state),
            Self::Rider { civ, stride } => shapes::rider(builder, civ, stride),
            Self::GrainCart(civ) => shapes::grain_cart(builder, civ),
            Self::Squad { civ, has_banner, is_fighting } => {
                shapes::squad(builder, civ, has_banner, is_fighting)
            }
            Self::Melee => shapes::melee(builder),
            Self::Battlefield { attacker, defender, loser } => {
                shapes::battlefield(builder, attacker, defender, loser)
            }
            Self::Ribbon(ribbon) => shapes::ribbon(builder, ribbon),
        }
    }
}
