//! What the Architect can ask, and what is refused.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Law, Present};
use crate::text::{clip, one_line};
pub use crate::world::scenario::MAX_DECREE_CHARS;
use crate::world::{Act, CivId, Scenario};

const MAX_STANDING_LAWS: usize = 5;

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
    #[error("The decree is empty. Write what the ruler must obey.")]
    Empty,
    #[error("The decree has {0} characters, and the limit is {MAX_DECREE_CHARS}. Shorten it.")]
    TooLong(usize),
    #[error("{realm} already has {MAX_STANDING_LAWS} standing laws (numbers {numbers}). Repeal one first.")]
    TooManyLaws { realm: String, numbers: String },
    #[error("Law {0} does not stand: it was never given, was repealed, or ended with its era.")]
    NoSuchLaw(CommandId),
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

    /// Tidies a command, and checks it against the laws that will stand once `pending` is applied.
    pub fn admit(
        mut self,
        scenario: &Scenario,
        present: &Present,
        pending: &[Queued],
    ) -> Result<Self, Refusal> {
        if self.to.is_empty() || self.to.iter().any(|civ| civ.index() >= scenario.realms.len()) {
            return Err(Refusal::NoSuchRealm);
        }
        match &mut self.will {
            Will::Decree(text) => {
                *text = one_line(text);
                match text.chars().count() {
                    0 => return Err(Refusal::Empty),
                    length if length > MAX_DECREE_CHARS => return Err(Refusal::TooLong(length)),
                    _ => {}
                }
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
            Will::Act(_) => {}
        }
    }
    laws
}
