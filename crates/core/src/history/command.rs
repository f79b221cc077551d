//! Defines the Architect's commands, and validates them.

use std::fmt;

use gilded_void_text::{clip, listed, one_line};
use serde::{Deserialize, Serialize};

use super::deep_mind::{GoalId, GoalState};
use super::{Law, MAX_LETTER_CHARS, PresentState};
pub use crate::world::scenario::MAX_DECREE_CHARS;
use crate::world::{ArchitectAct, CivId, Envelope, Intervention, Proposal, Realm, Scenario};

pub const MAX_STANDING_LAWS: usize = 5;
/// Each message costs its ruler two model calls before the year can begin.
const MAX_WAITING_MESSAGES: usize = 5;
const MAX_WAITING_COMMANDS: usize = 100;

/// A command's position in the inbox, counted from 1. A law has the id of the decree that made it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CommandId(pub u32);

impl fmt::Display for CommandId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub to: Vec<CivId>,
    #[serde(rename = "will")]
    pub kind: CommandKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CommandKind {
    Decree(String),
    Repeal(CommandId),
    Act(ArchitectAct),
    /// A message for a ruler, who answers it.
    Say(String),
    Judge(GoalId, GoalVerdict),
    /// A letter in the name of the ruler of `from`.
    Forge {
        from: CivId,
        proposal: Proposal,
        text: String,
    },
    /// Every true letter on its way to the realm is lost.
    Intercept,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalVerdict {
    Approve,
    Reject,
}

impl GoalVerdict {
    pub fn state(self) -> GoalState {
        match self {
            Self::Approve => GoalState::Approved,
            Self::Reject => GoalState::Rejected,
        }
    }
}

/// A command that has been saved in the inbox.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QueuedCommand {
    pub id: CommandId,
    pub command: Command,
}

impl QueuedCommand {
    /// The confirmation to show to whoever gave the command.
    pub fn receipt(&self, scenario: &Scenario) -> String {
        let names = self.command.names(scenario);
        match &self.command.kind {
            CommandKind::Decree(_) => {
                format!("Law {} is saved. It reaches {names} when the next year begins.", self.id)
            }
            CommandKind::Repeal(law) => format!("Law {law} ends in {names} when the next year begins."),
            CommandKind::Act(ArchitectAct::Strike) => {
                format!("The ruler of {names} dies at the end of the next year.")
            }
            CommandKind::Forge { from, .. } => {
                let from = scenario.name_of(*from);
                format!(
                    "The letter is forged. It reaches {names}, in the name of {from}, when the next year begins."
                )
            }
            CommandKind::Intercept => {
                format!("Any letter on its way to {names} is lost when the next year begins.")
            }
            CommandKind::Act(act) => format!("The {} strikes {names} when the next year begins.", act.name()),
            CommandKind::Say(_) => {
                format!("Your words are saved. They are heard in {names} when the next year begins.")
            }
            CommandKind::Judge(goal, verdict) => {
                format!("Goal {goal} is {} when the next year begins.", verdict.state().name())
            }
        }
    }

    /// Whether a ruler that prayed would take any of `commands` for an answer.
    pub fn answer_a_prayer(commands: &[Self], civ: CivId) -> bool {
        commands.iter().map(|queued| &queued.command).any(|Command { to, kind }| {
            to.contains(&civ)
                && matches!(kind, CommandKind::Decree(_) | CommandKind::Act(_) | CommandKind::Say(_))
        })
    }

    /// What the rules must apply of `commands`, with one entry for each realm affected.
    pub fn interventions(commands: &[Self]) -> Vec<Intervention> {
        let on = |to: CivId, kind: &CommandKind| match *kind {
            CommandKind::Act(act) => Some(Intervention::Act(to, act)),
            CommandKind::Forge { from, proposal, .. } => {
                Some(Intervention::Forge(Envelope { from, to, proposal }))
            }
            CommandKind::Intercept => Some(Intervention::Intercept(to)),
            _ => None,
        };
        let commands = commands.iter().map(|queued| &queued.command);
        commands.flat_map(|Command { to, kind }| to.iter().filter_map(move |civ| on(*civ, kind))).collect()
    }
}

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
    /// Builds a command for the realm named `to` (ignoring case), or for every realm if `to` is `all`.
    pub fn addressed(scenario: &Scenario, to: &str, kind: CommandKind) -> Result<Self, CommandError> {
        let is_for_all = to.trim().eq_ignore_ascii_case("all");
        Ok(Self {
            to: if is_for_all { scenario.civs().collect() } else { vec![realm_named(scenario, to)?] },
            kind,
        })
    }

    pub fn names(&self, scenario: &Scenario) -> String {
        listed(scenario.civs().filter(|civ| self.to.contains(civ)).map(|civ| scenario.name_of(civ)))
    }

    /// Whether every realm that it names exists in a world of `realms` realms.
    pub fn fits(&self, realms: usize) -> bool {
        let sender = if let CommandKind::Forge { from, .. } = &self.kind { Some(from) } else { None };
        self.to.iter().chain(sender).all(|civ| civ.is_among(realms))
    }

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
        let waiting = |civ: CivId| {
            pending.iter().filter(move |queued| queued.command.to.contains(&civ)).map(|it| &it.command.kind)
        };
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

pub fn realm_named(scenario: &Scenario, name: &str) -> Result<CivId, CommandError> {
    scenario.civ_named(name).ok_or_else(|| {
        let realms = listed(scenario.civs().map(|civ| scenario.name_of(civ)));
        CommandError::NoSuchName { name: clip(&one_line(name), 40), realms }
    })
}

/// The laws that a realm's ruler will see next year, once `commands` are applied.
pub fn standing_laws(present: &PresentState, commands: &[QueuedCommand], civ: CivId) -> Vec<Law> {
    let ruler_state = present.ruler_state(civ);
    let mut laws = ruler_state.laws.clone();
    for queued in commands.iter().filter(|queued| queued.command.to.contains(&civ)) {
        match &queued.command.kind {
            CommandKind::Decree(text) => laws.push(Law {
                id: queued.id,
                tick: present.world.tick.next(),
                text: text.clone(),
                drift_then: ruler_state.drift,
                terms: None,
                verdict: None,
            }),
            CommandKind::Repeal(id) => laws.retain(|law| law.id != *id),
            _ => {}
        }
    }
    laws
}
