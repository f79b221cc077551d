//! Defines a fallen realm, and the dread that it leaves. These shapes are part of the file format.

use serde::{Deserialize, Serialize};

use super::{Provenance, Quote, TextSource};
use crate::world::{Action, CollapseCause, PactKind, Tick};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AncestorId(pub u32);

/// A fallen realm, as it is remembered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ancestor {
    pub id: AncestorId,
    /// The civilization's name, which identifies its lineage from one world to the next.
    pub line: String,
    pub era: u32,
    pub fell: Tick,
    pub years: u32,
    pub cause: CollapseCause,
    /// Its last creed, and how that was arrived at.
    pub creed: Option<(String, TextSource)>,
    /// What its ruler did most in its last years.
    pub fatal_action: Action,
    /// Its last year, in the program's words.
    pub circumstances: String,
    /// An account of the era; `None` if the model gave no usable one.
    pub narrative: Option<String>,
    /// The kind of pact that another realm broke with it in its last years.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub betrayed_in: Option<PactKind>,
}

/// A collapse, with the provenance of its narrative.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fall {
    pub ancestor: Ancestor,
    pub provenance: Provenance,
}

impl Fall {
    pub fn narrative_quote(&self) -> Quote {
        Quote::of(self.ancestor.narrative.as_deref(), &self.provenance)
    }
}

/// A recalled collapse, as it entered a prompt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dread {
    pub ancestor: AncestorId,
    pub similarity: f64,
    pub recoils_from: Action,
    pub text: String,
}
