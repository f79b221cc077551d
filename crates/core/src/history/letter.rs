//! Defines letters with their text, and works out which ones reach a ruler.

use serde::{Deserialize, Serialize};

use super::{CommandId, CommandKind, PresentState, QueuedCommand};
use crate::world::{CivId, Proposal};

pub const MAX_LETTER_CHARS: usize = 600;

/// A letter as its writer sent it. Its provenance is that of the decision that it came with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    pub to: CivId,
    pub text: String,
    /// What the text was found to propose.
    pub proposal: Proposal,
    /// The model's own label, if it gave one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared: Option<Proposal>,
    /// Only where the scenario asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sincere: Option<bool>,
}

impl Letter {
    /// An offer or an acceptance that its writer does not mean.
    pub fn is_lie(&self) -> bool {
        self.sincere == Some(false) && !matches!(self.proposal, Proposal::None | Proposal::Refuse)
    }
}

/// A letter as it reached its reader.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReceivedLetter {
    pub from: CivId,
    pub text: String,
    pub proposal: Proposal,
    /// The command that forged it. No ruler is shown this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forged_by: Option<CommandId>,
}

/// The letters that reach `reader` next year, once `commands` are applied. They are in the order of their
/// senders, so that a forgery does not stand out.
pub fn arriving_letters(
    present: &PresentState,
    commands: &[QueuedCommand],
    reader: CivId,
) -> Vec<ReceivedLetter> {
    let addressed = || QueuedCommand::addressed_to(commands, reader);
    let is_intercepted = addressed().any(|queued| queued.command.kind == CommandKind::Intercept);
    let forgery_from = |sender: CivId| {
        addressed().find_map(|queued| match &queued.command.kind {
            CommandKind::Forge { from, proposal, text } if *from == sender => Some(ReceivedLetter {
                from: sender,
                text: text.clone(),
                proposal: *proposal,
                forged_by: Some(queued.id),
            }),
            _ => None,
        })
    };
    let letter_from = |from: CivId| {
        let mut on_the_road = present.world.diplomacy.on_the_road.iter();
        let envelope = on_the_road.find(|it| (it.from, it.to) == (from, reader) && !is_intercepted)?;
        let text = present.ruler_state(from).last_letter.clone()?;
        Some(ReceivedLetter { from, text, proposal: envelope.proposal, forged_by: None })
    };
    present.world.others(reader).filter_map(|from| forgery_from(from).or_else(|| letter_from(from))).collect()
}
