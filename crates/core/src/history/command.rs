//! Defines the Architect's commands.

use std::fmt;

use gilded_void_text::{clip, listed, one_line};
use serde::{Deserialize, Serialize};

use super::deep_mind::{GoalId, GoalState};
use super::{CommandError, Law, PresentState};
pub use crate::world::scenario::MAX_DECREE_CHARS;
use crate::world::{ArchitectAct, CivId, Envelope, Intervention, Proposal, Scenario};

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

    /// Those of `commands` that are for `civ`, in order.
    pub fn addressed_to(commands: &[Self], civ: CivId) -> impl Iterator<Item = &Self> {
        commands.iter().filter(move |queued| queued.command.to.contains(&civ))
    }

    /// Whether a ruler that prayed would take any of `commands` for an answer.
    pub fn answer_a_prayer(commands: &[Self], civ: CivId) -> bool {
        Self::addressed_to(commands, civ).any(|queued| {
            matches!(queued.command.kind, CommandKind::Decree(_) | CommandKind::Act(_) | CommandKind::Say(_))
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
    for queued in QueuedCommand::addressed_to(commands, civ) {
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
