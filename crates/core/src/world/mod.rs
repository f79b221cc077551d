//! Defines the state of the island and the rules that advance it. The rules are pure and seeded: they do no
//! I/O, and read neither the clock nor any text that a model wrote.

mod action;
mod action_effects;
mod causes;
mod dealing;
mod dice;
mod diplomacy;
mod harvest;
mod ids;
mod pacts;
mod policy;
mod reign;
mod ruler_names;
mod rules;
mod rules_version;
pub mod scenario;
mod stability;
mod state;
mod succession;
mod throne;
mod war;

#[cfg(test)]
mod balance_tests;
#[cfg(test)]
mod court_balance_tests;
#[cfg(test)]
mod court_tests;
#[cfg(test)]
mod rule_tests;

pub use action::{Action, ArchitectAct, Intervention, Order, ResolvedTarget, Target};
pub use causes::{Cause, Figure};
pub use dealing::{Dealing, GrainReason, War};
pub use dice::{Dice, DicePurpose};
pub use diplomacy::{Diplomacy, Envelope, Offer, Pact, PactKind, Proposal, Reputation};
pub use ids::{CivId, MAX_REALMS, Tick};
pub use policy::ScriptedPolicy;
pub use reign::{Epithet, House, Reign, ReignEnd, ReignEndCause, Ruler, Temperament};
pub use rules::Rules;
pub use rules_version::{RulesVersion, UnknownRulesVersion};
pub use scenario::Scenario;
pub use state::{CollapseCause, Fortune, Realm, World};
