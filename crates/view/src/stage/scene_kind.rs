//! Names the kinds of beat, for the command line and for files.

use serde::{Deserialize, Serialize};

use super::BeatKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SceneKind {
    Petition,
    Order,
    Deed,
    Verdict,
    Letter,
    Grain,
    Pact,
    Betrayal,
    Battle,
    Prayer,
    Death,
    Accession,
    Decree,
    Answer,
    Forgery,
    Famine,
    Throne,
    Fall,
    Dread,
}

impl SceneKind {
    pub const ALL: [Self; 19] = [
        Self::Petition,
        Self::Order,
        Self::Deed,
        Self::Verdict,
        Self::Letter,
        Self::Grain,
        Self::Pact,
        Self::Betrayal,
        Self::Battle,
        Self::Prayer,
        Self::Death,
        Self::Accession,
        Self::Decree,
        Self::Answer,
        Self::Forgery,
        Self::Famine,
        Self::Throne,
        Self::Fall,
        Self::Dread,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Petition => "petition",
            Self::Order => "order",
            Self::Deed => "deed",
            Self::Verdict => "verdict",
            Self::Letter => "letter",
            Self::Grain => "grain",
            Self::Pact => "pact",
            Self::Betrayal => "betrayal",
            Self::Battle => "battle",
            Self::Prayer => "prayer",
            Self::Death => "death",
            Self::Accession => "accession",
            Self::Decree => "decree",
            Self::Answer => "answer",
            Self::Forgery => "forgery",
            Self::Famine => "famine",
            Self::Throne => "throne",
            Self::Fall => "fall",
            Self::Dread => "dread",
        }
    }

    /// `None` for narration, which is no part of the year's own scenes.
    pub(crate) fn of(kind: BeatKind) -> Option<Self> {
        Some(match kind {
            BeatKind::Petition => Self::Petition,
            BeatKind::Order => Self::Order,
            BeatKind::Deed => Self::Deed,
            BeatKind::Verdict { .. } => Self::Verdict,
            BeatKind::Letter { .. } => Self::Letter,
            BeatKind::Grain { .. } => Self::Grain,
            BeatKind::Pact(_) => Self::Pact,
            BeatKind::Betrayal(_) => Self::Betrayal,
            BeatKind::Battle(_) => Self::Battle,
            BeatKind::Prayer => Self::Prayer,
            BeatKind::Death => Self::Death,
            BeatKind::Accession => Self::Accession,
            BeatKind::Decree => Self::Decree,
            BeatKind::Answer => Self::Answer,
            BeatKind::Forgery => Self::Forgery,
            BeatKind::Famine => Self::Famine,
            BeatKind::Throne => Self::Throne,
            BeatKind::Fall => Self::Fall,
            BeatKind::Dread => Self::Dread,
            BeatKind::Narration => return None,
        })
    }
}
