//! Decides whether a command may join the inbox, and says why if it may not.

use gilded_void_text::one_line;

use super::deep_mind::{GoalId, GoalState};
use super::{
    Command, CommandId, CommandKind, GoalVerdict, MAX_DECREE_CHARS, MAX_LETTER_CHARS, PresentState,
    QueuedCommand, standing_laws,
};
use crate::world::{ArchitectAct, CivId, Realm, Scenario};

pub const MAX_STANDING_LAWS: usize = 5;
/// Each message costs its ruler two model calls before the year can begin.
const MAX_WAITING_MESSAGES: usize = 5;
const MAX_WAITING_COMMANDS: usize = 100;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum CommandError {
    #[error("The text is empty. Write what the ruler is to hear.")]
    Empty,
    #[error("The text has {length} characters, and the limit is {limit}. Shorten it.")]
    TooLong { length: usize, limit: usize },
    #[error("{realm} already has {MAX_STANDING_LAWS} standing laws (numbers {numbers}). Repeal one first.")]
    TooManyLaws { realm: String, numbers: String },
    #[error("Law {0} does not stand: it was never given, was repealed, or ended with its era.")]
    NoSuchLaw(CommandId),
    #[error(
        "The rulers of this world write no letters. Start one whose scenario has a [court] and two realms or more."
    )]
    NoLetters,
    #[error(
        "The rulers of this world have no heirs. Start one whose scenario has a [court], or use `reset`."
    )]
    NoHeirs,
    #[error("{0} has just fallen, and this would end the era that follows. Let a year pass first.")]
    AlreadyFallen(String),
    #[error("The ruler of {0} has just died, and this would strike the heir. Let a year pass first.")]
    AlreadyDead(String),
    #[error("A ruler does not write to itself. Name another realm.")]
    LetterToSelf,
    #[error("A forged letter from {0} is already on that road. Let a year pass first.")]
    AlreadyForged(String),
    #[error("{MAX_WAITING_MESSAGES} messages already wait for the ruler of {0}. Let a year pass first.")]
    TooManyMessages(String),
    #[error("{MAX_WAITING_COMMANDS} commands already wait for the next year. Let it pass first.")]
    TooManyCommands,
    #[error(
        "Goal {0} does not wait for that verdict. The Mind tab and `mind` list the goals and their states."
    )]
    NoSuchGoal(GoalId),
    #[error("The command names no realm of this world.")]
    NoSuchRealm,
    #[error("no realm is named {name}. This world has {realms}")]
    NoSuchName { name: String, realms: String },
}

impl Command {
    /// Normalizes a command, and checks it against the laws that will stand once `pending` is applied.
    pub fn admit(
        mut self,
        scenario: &Scenario,
        present: &PresentState,
        pending: &[QueuedCommand],
    ) -> Result<Self, CommandError> {
        if self.to.is_empty() || !self.fits(scenario.realms.len()) {
            return Err(CommandError::NoSuchRealm);
        }
        if pending.len() >= MAX_WAITING_COMMANDS {
            return Err(CommandError::TooManyCommands);
        }
        let limit =
            if matches!(self.kind, CommandKind::Forge { .. }) { MAX_LETTER_CHARS } else { MAX_DECREE_CHARS };
        if let CommandKind::Decree(text) | CommandKind::Say(text) | CommandKind::Forge { text, .. } =
            &mut self.kind
        {
            *text = one_line(text);
            match text.chars().count() {
                _ if gilded_void_text::is_invisible(text) => return Err(CommandError::Empty),
                length if length > limit => return Err(CommandError::TooLong { length, limit }),
                _ => {}
            }
        }
        let waiting = |civ: CivId| QueuedCommand::addressed_to(pending, civ).map(|it| &it.command.kind);
        match &self.kind {
            CommandKind::Decree(_) => {
                for civ in &self.to {
                    let laws = standing_laws(present, pending, *civ);
                    if laws.len() >= MAX_STANDING_LAWS {
                        let numbers =
                            laws.iter().map(|law| law.id.to_string()).collect::<Vec<_>>().join(", ");
                        return Err(CommandError::TooManyLaws {
                            realm: scenario.name_of(*civ).into(),
                            numbers,
                        });
                    }
                }
            }
            CommandKind::Repeal(id) => {
                self.to.retain(|civ| standing_laws(present, pending, *civ).iter().any(|law| law.id == *id));
                if self.to.is_empty() {
                    return Err(CommandError::NoSuchLaw(*id));
                }
            }
            CommandKind::Say(_) => {
                let is_queue_full = |civ: &&CivId| {
                    waiting(**civ).filter(|kind| matches!(kind, CommandKind::Say(_))).count()
                        >= MAX_WAITING_MESSAGES
                };
                if let Some(civ) = self.to.iter().find(is_queue_full) {
                    return Err(CommandError::TooManyMessages(scenario.name_of(*civ).into()));
                }
            }
            CommandKind::Judge(id, verdict) => {
                self.to.retain(|civ| {
                    let goal = present
                        .ruler_state(*civ)
                        .deep_mind
                        .as_ref()
                        .and_then(|deep_mind| deep_mind.goal(*id));
                    let awaits = |state: GoalState| match verdict {
                        GoalVerdict::Approve => state == GoalState::Proposed,
                        GoalVerdict::Reject => state.is_open(),
                    };
                    let is_settled = |kind: &CommandKind| {
                        *kind == self.kind || *kind == CommandKind::Judge(*id, GoalVerdict::Reject)
                    };
                    goal.is_some_and(|goal| awaits(goal.state)) && !waiting(*civ).any(is_settled)
                });
                if self.to.is_empty() {
                    return Err(CommandError::NoSuchGoal(*id));
                }
            }
            CommandKind::Forge { .. } | CommandKind::Intercept if !scenario.has_letters() => {
                return Err(CommandError::NoLetters);
            }
            CommandKind::Forge { from, .. } => {
                self.to.retain(|civ| civ != from);
                let is_from_them =
                    |kind: &CommandKind| matches!(kind, CommandKind::Forge { from: it, .. } if it == from);
                if self.to.is_empty() {
                    return Err(CommandError::LetterToSelf);
                } else if self.to.iter().any(|civ| waiting(*civ).any(is_from_them)) {
                    return Err(CommandError::AlreadyForged(scenario.name_of(*from).into()));
                }
            }
            CommandKind::Act(ArchitectAct::Strike) if !scenario.has_named_rulers() => {
                return Err(CommandError::NoHeirs);
            }
            CommandKind::Act(act @ (ArchitectAct::Reset | ArchitectAct::Strike)) => {
                let (names, is_reset) = (self.names(scenario), *act == ArchitectAct::Reset);
                let is_gone =
                    |realm: &Realm| if is_reset { realm.fallen.is_some() } else { realm.loses_its_ruler() };
                self.to.retain(|civ| !is_gone(present.world.realm(*civ)));
                if self.to.is_empty() {
                    return Err(if is_reset {
                        CommandError::AlreadyFallen(names)
                    } else {
                        CommandError::AlreadyDead(names)
                    });
                }
            }
            CommandKind::Act(_) | CommandKind::Intercept => {}
        }
        Ok(self)
    }
}
