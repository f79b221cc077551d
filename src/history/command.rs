//! What the Architect can ask, and what is refused.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::psyche::{GoalId, GoalState};
use super::{Law, Present};
use crate::text::{clip, one_line};
pub use crate::world::scenario::MAX_DECREE_CHARS;
use crate::world::{Act, CivId, Scenario};

pub const MAX_STANDING_LAWS: usize = 5;
/// Each costs its ruler two calls before the year can begin.
const MAX_WAITING_MESSAGES: usize = 5;
const MAX_WAITING_COMMANDS: usize = 100;

/// A command's place in the inbox, counted from 1. A law is known by its decree's.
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
    pub will: Will,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Will {
    Decree(String),
    Repeal(CommandId),
    Act(Act),
    /// A message for a deep ruler.
    Say(String),
    Judge(GoalId, Verdict),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approve,
    Reject,
}

impl Verdict {
    pub fn state(self) -> GoalState {
        [GoalState::Approved, GoalState::Rejected][self as usize]
    }
}

/// A command that is safely in the inbox.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Queued {
    pub id: CommandId,
    pub command: Command,
}

impl Queued {
    /// What to tell whoever gave the command.
    pub fn receipt(&self, scenario: &Scenario) -> String {
        let names = self.command.names(scenario);
        match &self.command.will {
            Will::Decree(_) => {
                format!("Law {} is saved. It reaches {names} when the next year begins.", self.id)
            }
            Will::Repeal(law) => format!("Law {law} ends in {names} when the next year begins."),
            Will::Act(act) => format!("The {} strikes {names} when the next year begins.", act.name()),
            Will::Say(_) => {
                format!("Your words are saved. They are heard in {names} when the next year begins.")
            }
            Will::Judge(goal, verdict) => {
                format!("Goal {goal} is {} when the next year begins.", verdict.state().name())
            }
        }
    }

    /// The acts among some commands, realm by realm.
    pub fn acts(commands: &[Self]) -> Vec<(CivId, Act)> {
        let mut acts = Vec::new();
        for Command { to, will } in commands.iter().map(|queued| &queued.command) {
            if let Will::Act(act) = will {
                acts.extend(to.iter().map(|civ| (*civ, *act)));
            }
        }
        acts
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("The text is empty. Write what the ruler is to hear.")]
    Empty,
    #[error("The text has {0} characters, and the limit is {MAX_DECREE_CHARS}. Shorten it.")]
    TooLong(usize),
    #[error("{realm} already has {MAX_STANDING_LAWS} standing laws (numbers {numbers}). Repeal one first.")]
    TooManyLaws { realm: String, numbers: String },
    #[error("Law {0} does not stand: it was never given, was repealed, or ended with its era.")]
    NoSuchLaw(CommandId),
    #[error(
        "The ruler of {0} has a plain mind, which cannot be spoken with. Give it a decree, or run with --mind deep."
    )]
    PlainMind(String),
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
    /// To a realm by its name in any case, or to `all`.
    pub fn addressed(scenario: &Scenario, to: &str, will: Will) -> Result<Self, Refusal> {
        let is_for_all = to.trim().eq_ignore_ascii_case("all");
        Ok(Self {
            to: if is_for_all { scenario.civs().collect() } else { vec![realm_named(scenario, to)?] },
            will,
        })
    }

    pub fn names(&self, scenario: &Scenario) -> String {
        scenario
            .civs()
            .filter(|civ| self.to.contains(civ))
            .map(|civ| scenario.name_of(civ))
            .collect::<Vec<_>>()
            .join(" and ")
    }

    /// Whether a world of this many realms has all that it names.
    pub fn fits(&self, realms: usize) -> bool {
        self.to.iter().all(|civ| civ.is_among(realms))
    }

    /// Tidies a command, and checks it against the laws that will stand once `pending` is applied.
    pub fn admit(
        mut self,
        scenario: &Scenario,
        present: &Present,
        pending: &[Queued],
    ) -> Result<Self, Refusal> {
        if self.to.is_empty() || !self.fits(scenario.realms.len()) {
            return Err(Refusal::NoSuchRealm);
        }
        if pending.len() >= MAX_WAITING_COMMANDS {
            return Err(Refusal::TooManyCommands);
        }
        if let Will::Decree(text) | Will::Say(text) = &mut self.will {
            *text = one_line(text);
            match text.chars().count() {
                0 => return Err(Refusal::Empty),
                length if length > MAX_DECREE_CHARS => return Err(Refusal::TooLong(length)),
                _ => {}
            }
        }
        let waiting = |civ: CivId| {
            pending.iter().filter(move |queued| queued.command.to.contains(&civ)).map(|it| &it.command.will)
        };
        match &self.will {
            Will::Decree(_) => {
                for civ in &self.to {
                    let laws = standing_laws(present, pending, *civ);
                    if laws.len() >= MAX_STANDING_LAWS {
                        let numbers =
                            laws.iter().map(|law| law.id.to_string()).collect::<Vec<_>>().join(", ");
                        return Err(Refusal::TooManyLaws { realm: scenario.name_of(*civ).into(), numbers });
                    }
                }
            }
            Will::Repeal(id) => {
                self.to.retain(|civ| standing_laws(present, pending, *civ).iter().any(|law| law.id == *id));
                if self.to.is_empty() {
                    return Err(Refusal::NoSuchLaw(*id));
                }
            }
            Will::Say(_) => {
                let first = self.to[0];
                self.to.retain(|civ| present.is_deep(scenario, *civ));
                let is_swamped = |civ: &&CivId| {
                    waiting(**civ).filter(|will| matches!(will, Will::Say(_))).count() >= MAX_WAITING_MESSAGES
                };
                match self.to.iter().find(is_swamped) {
                    Some(civ) => return Err(Refusal::TooManyMessages(scenario.name_of(*civ).into())),
                    None if self.to.is_empty() => {
                        return Err(Refusal::PlainMind(scenario.name_of(first).into()));
                    }
                    None => {}
                }
            }
            Will::Judge(id, verdict) => {
                self.to.retain(|civ| {
                    let goal = present.court(*civ).psyche.as_ref().and_then(|psyche| psyche.goal(*id));
                    let awaits = |state: GoalState| match verdict {
                        Verdict::Approve => state == GoalState::Proposed,
                        Verdict::Reject => state.is_open(),
                    };
                    goal.is_some_and(|goal| awaits(goal.state))
                        && !waiting(*civ).any(|will| *will == self.will)
                });
                if self.to.is_empty() {
                    return Err(Refusal::NoSuchGoal(*id));
                }
            }
            Will::Act(_) => {}
        }
        Ok(self)
    }
}

pub fn realm_named(scenario: &Scenario, name: &str) -> Result<CivId, Refusal> {
    scenario.civ_named(name).ok_or_else(|| {
        let names: Vec<&str> = scenario.civs().map(|civ| scenario.name_of(civ)).collect();
        Refusal::NoSuchName { name: clip(&one_line(name), 40), realms: names.join(" and ") }
    })
}

/// The laws that a realm's ruler will see next year, once `commands` are applied.
pub fn standing_laws(present: &Present, commands: &[Queued], civ: CivId) -> Vec<Law> {
    let court = present.court(civ);
    let mut laws = court.laws.clone();
    for queued in commands.iter().filter(|queued| queued.command.to.contains(&civ)) {
        match &queued.command.will {
            Will::Decree(text) => laws.push(Law {
                id: queued.id,
                tick: present.world.tick.next(),
                text: text.clone(),
                drift_then: court.drift,
            }),
            Will::Repeal(id) => laws.retain(|law| law.id != *id),
            Will::Act(_) | Will::Say(_) | Will::Judge(..) => {}
        }
    }
    laws
}
