//! What the log records of a deep ruler's year. These shapes are part of the file format.

use serde::{Deserialize, Serialize};

use super::{Belief, Document, Drives, Episode, Fact, Goal, GoalId, GoalState, Identity, Mood, Note};
use crate::history::{CommandId, Provenance, Utterance};
use crate::world::Tick;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InnerYear {
    /// In the order in which they were taken.
    pub steps: Vec<Step>,
    /// How many of them came before the decision.
    pub waking_steps: usize,
    /// At the year's end, as is the mood.
    pub drives: Drives,
    /// How far the year satisfied each drive.
    pub relief: Drives,
    pub mood: Mood,
}

impl InnerYear {
    pub fn around_the_decision(&self) -> (&[Step], &[Step]) {
        self.steps.split_at(self.waking_steps.min(self.steps.len()))
    }
}

/// A step with a provenance was put to a mind. Every other is the program's own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Step {
    /// A message or a decree was classified. If `is_heuristic`, that was by keywords, and by no model.
    /// A decree is a directive whatever the reply says.
    Classified {
        command: CommandId,
        intent: Intent,
        is_heuristic: bool,
        provenance: Provenance,
    },
    Answered {
        command: CommandId,
        message: String,
        answer: Utterance,
    },
    /// The ruler was asked what it wants. A goal may come of it.
    Wished {
        wish: Utterance,
    },
    Proposed {
        goal: Goal,
    },
    /// The duplicate guard made no goal of these words.
    Duplicate {
        text: String,
        of: GoalId,
    },
    Judged {
        goal: GoalId,
        state: GoalState,
        reason: String,
    },
    /// The year went to a goal that needs a deed: with one, or with words alone.
    Pursued {
        goal: GoalId,
        with_a_deed: bool,
    },
    /// Writing did not close a goal that needs a deed.
    WordsRefused {
        goal: GoalId,
    },
    Recalled {
        episodes: Vec<Tick>,
    },
    Noted {
        note: Note,
    },
    /// The ruler was asked for a tool's arguments.
    Specified {
        provenance: Provenance,
    },
    Saved {
        document: Document,
    },
    /// A request went out to a configured host.
    Requested {
        url: String,
        outcome: String,
    },
    Refused {
        guard: Guard,
        what: String,
        reason: String,
    },
    Lived {
        episode: Episode,
    },
    Forgot {
        episode: Tick,
    },
    Learned {
        fact: Fact,
    },
    Retired {
        belief: Belief,
        against: Vec<Tick>,
    },
    /// The background mind was set to work.
    Slept {
        musing: Musing,
    },
    Dreamed {
        woven_from: Vec<Tick>,
        dream: Utterance,
    },
    Reflected {
        claim: Utterance,
        audit: Audit,
    },
}

impl Step {
    pub fn provenance(&self) -> Option<&Provenance> {
        match self {
            Self::Classified { provenance, .. } | Self::Specified { provenance } => Some(provenance),
            Self::Answered { answer: said, .. }
            | Self::Wished { wish: said }
            | Self::Dreamed { dream: said, .. }
            | Self::Reflected { claim: said, .. } => Some(&said.provenance),
            _ => None,
        }
    }
}

/// What the Architect meant by a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Intent {
    Talk,
    Question,
    Directive,
}

impl Intent {
    pub const ALL: [Self; 3] = [Self::Talk, Self::Question, Self::Directive];

    pub fn name(self) -> &'static str {
        ["talk", "question", "directive"][self as usize]
    }

    /// Its name, which says so if no model chose it.
    pub fn taken(self, is_heuristic: bool) -> String {
        format!("{}{}", self.name(), if is_heuristic { ", by a keyword rule" } else { "" })
    }
}

/// The part of the containment that refused something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Guard {
    Archive,
    Script,
    Network,
}

impl Guard {
    pub fn name(self) -> &'static str {
        ["archive", "script", "network"][self as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Audit {
    /// With the identity that results.
    Accepted(Identity),
    Rejected(String),
}

/// All that the background mind is given. It is in the log, so a restart sets the same work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Musing {
    pub due: Tick,
    /// To be recombined in a dream.
    pub woven: Vec<Episode>,
    /// To be reflected on.
    pub recent: Vec<Episode>,
    pub narrative: Option<String>,
    pub has_room_for_a_goal: bool,
}
