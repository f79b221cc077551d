//! Defines the state of the island and the rules that advance it. The rules are pure and seeded: they do no
//! I/O, and read neither the clock nor any text that a model wrote.

mod action;
mod action_effects;
mod dealings;
mod dice;
mod harvest;
mod ids;
mod policy;
mod rules;
mod rules_version;
pub mod scenario;
mod stability;
mod state;

#[cfg(test)]
mod balance_tests;
#[cfg(test)]
mod rule_tests;

pub use action::{Action, ArchitectAct};
pub use dice::{Dice, DicePurpose};
pub use ids::{CivId, Tick};
pub use policy::ScriptedPolicy;
pub use rules::Rules;
pub use rules_version::{RulesVersion, UnknownRulesVersion};
pub use scenario::Scenario;
pub use state::{CollapseCause, Dealing, Fortune, Realm, World};
