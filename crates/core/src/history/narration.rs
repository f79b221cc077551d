//! Defines what the Chronicle and the citizens say of a year. These shapes are part of the file format.

use serde::{Deserialize, Serialize};

use super::{Provenance, Utterance};
use crate::world::Tick;

/// A year from the people's point of view. No Sovereign ever sees this.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Narration {
    pub tick: Tick,
    pub realms: Vec<RealmNarration>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RealmNarration {
    pub chronicle: Utterance,
    pub echo: Option<Echo>,
}

impl RealmNarration {
    pub fn provenances(&self) -> impl Iterator<Item = &Provenance> {
        [&self.chronicle]
            .into_iter()
            .chain(self.echo.iter().map(|echo| &echo.words))
            .map(|utterance| &utterance.provenance)
    }
}

/// A text written as one citizen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Echo {
    pub citizen: String,
    pub trade: String,
    pub form: EchoForm,
    pub words: Utterance,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EchoForm {
    Diary,
    Prayer,
    Letter,
}
