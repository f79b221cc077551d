//! Defines what the log records of a deep ruler's year. These shapes are part of the file format.

use serde::{Deserialize, Serialize};

use super::{
    ArchiveDocument, CausalBelief, Drives, Episode, Goal, GoalId, GoalState, LearnedFact, Mood, SelfImage,
    WorkingMemoryNote,
};
use crate::history::{CommandId, Provenance, Utterance};
use crate::world::Tick;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DeepMindYear {
    /// In the order in which they were taken.
    pub steps: Vec<MindStep>,
    /// How many of them came before the decision.
    pub waking_steps: usize,
    /// At the year's end, as is the mood.
    pub drives: Drives,
    /// How far the year satisfied each drive.
    pub relief: Drives,
    pub mood: Mood,
}

impl DeepMindYear {
    pub fn split_at_decision(&self) -> (&[MindStep], &[MindStep]) {
        self.steps.split_at(self.waking_steps.min(self.steps.len()))
    }
}

/// A step with a provenance records a question to a model or script. The program takes the others itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum MindStep {
    /// A message or a decree was classified. If `is_heuristic`, keywords decided it, not a model.
    /// A decree is a directive whatever the reply says.
    Classified {
        command: CommandId,
        intent: MessageIntent,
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
    /// The text repeats an existing goal, so no new goal was made.
    Duplicate {
        text: String,
        of: GoalId,
    },
    Judged {
        goal: GoalId,
        state: GoalState,
        reason: String,
    },
    /// The year was spent on a goal that needs a deed, either with a deed or with words alone.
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
        note: WorkingMemoryNote,
    },
    /// The ruler was asked for a tool's arguments.
    Specified {
        provenance: Provenance,
    },
    Saved {
        document: ArchiveDocument,
    },
    /// A request went out to a configured host.
    Requested {
        url: String,
        outcome: String,
    },
    Refused {
        guard: SafetyGuard,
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
        fact: LearnedFact,
    },
    Retired {
        belief: CausalBelief,
        against: Vec<Tick>,
    },
    /// A `DreamJob` was started.
    Slept {
        #[serde(rename = "musing")]
        dream_job: DreamJob,
    },
    Dreamed {
        woven_from: Vec<Tick>,
        dream: Utterance,
    },
    Reflected {
        claim: Utterance,
        audit: ClaimAudit,
    },
}

impl MindStep {
    pub fn provenance(&self) -> Option<&Provenance> {
        match self {
            Self::Classified { provenance, .. } | Self::Specified { provenance } => Some(provenance),
            Self::Answered { answer: utterance, .. }
            | Self::Wished { wish: utterance }
            | Self::Dreamed { dream: utterance, .. }
            | Self::Reflected { claim: utterance, .. } => Some(&utterance.provenance),
            _ => None,
        }
    }
}

/// What the Architect meant by a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MessageIntent {
    Talk,
    Question,
    Directive,
}

impl MessageIntent {
    pub const ALL: [Self; 3] = [Self::Talk, Self::Question, Self::Directive];

    pub fn name(self) -> &'static str {
        match self {
            Self::Talk => "talk",
            Self::Question => "question",
            Self::Directive => "directive",
        }
    }

    /// Its name, with a note if a keyword rule chose it.
    pub fn label(self, is_heuristic: bool) -> String {
        format!("{}{}", self.name(), if is_heuristic { ", by a keyword rule" } else { "" })
    }
}

/// The safety check that refused something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SafetyGuard {
    Archive,
    Script,
    Network,
}

impl SafetyGuard {
    pub fn name(self) -> &'static str {
        match self {
            Self::Archive => "archive",
            Self::Script => "script",
            Self::Network => "network",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ClaimAudit {
    /// With the identity that results.
    Accepted(SelfImage),
    Rejected(String),
}

/// The whole input of the background mind. It is in the log, so a restart runs the same job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DreamJob {
    pub due: Tick,
    /// To be recombined in a dream.
    pub woven: Vec<Episode>,
    /// To be reflected on.
    pub recent: Vec<Episode>,
    pub narrative: Option<String>,
    pub has_room_for_a_goal: bool,
}
