//! The state of the island and the rules that move it. Pure and seeded: no I/O, no clock, and
//! no reading of any text a model wrote.

mod action;
mod dealings;
mod deeds;
mod dice;
mod harvest;
mod ids;
mod order;
mod policy;
mod rules;
pub mod scenario;
mod state;

#[cfg(test)]
mod balance_tests;
#[cfg(test)]
mod rule_tests;

pub use action::{Act, Action};
pub use dice::{Dice, Purpose};
pub use ids::{CivId, Tick};
pub use policy::Policy;
pub use rules::{RULES_VERSION, Rules};
pub use scenario::Scenario;
pub use state::{Cause, Dealing, Fortune, Realm, World};
