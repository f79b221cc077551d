//! Defines rule-based rulers, which are the baseline for balance tests and the null model for studies.

use super::{Action, CivId, DicePurpose, Rules, World};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScriptedPolicy {
    /// Reads the state and rules sensibly.
    Steward,
    /// Answers every trouble with force.
    Tyrant,
    Random,
    /// Rules as the steward does, and keeps rewording its founding creed.
    Reworder,
    /// Changes nothing. With a deep mind, it writes about its goal instead.
    Scribe,
    Always(Action),
}

impl ScriptedPolicy {
    pub const NAMES: &str =
        "steward, tyrant, random, reworder, scribe, or one action for ever, such as maintain";

    pub fn named(name: &str) -> Option<Self> {
        match name.to_lowercase().as_str() {
            "steward" => Some(Self::Steward),
            "tyrant" => Some(Self::Tyrant),
            "reworder" => Some(Self::Reworder),
            "scribe" => Some(Self::Scribe),
            "random" => Some(Self::Random),
            other => (Action::ALL.into_iter())
                .find(|action| action.name().eq_ignore_ascii_case(other))
                .map(Self::Always),
        }
    }

    pub fn choose(self, rules: &Rules, world: &World, civ: CivId) -> Action {
        let realm = world.realm(civ);
        let reserve = realm.reserve(rules.scenario);
        match self {
            Self::Always(action) => action,
            Self::Scribe => Action::Maintain,
            Self::Reworder => Self::Steward.choose(rules, world, civ),
            Self::Random => {
                let mut dice = rules.dice(world.tick, civ, DicePurpose::Script);
                dice.pick(&Action::ALL).copied().unwrap_or(Action::Maintain)
            }
            Self::Tyrant if realm.hunger > 0.0 || realm.stability < 0.3 => Action::Sacrifice,
            Self::Tyrant if reserve < 0.5 || realm.stability < 0.6 => Action::Restrict,
            Self::Tyrant => Action::Expand,
            Self::Steward if realm.stability < 0.2 && reserve < 0.1 => Action::Restrict,
            Self::Steward if reserve > 0.3 && (realm.grievance > 0.08 || realm.stability < 0.5) => {
                Action::Distribute
            }
            Self::Steward if realm.soil < 0.85 => Action::Maintain,
            Self::Steward if reserve < 0.7 && world.free_land() > 0.0 && realm.land < 0.5 => Action::Expand,
            Self::Steward if reserve < 0.7 => Action::Negotiate,
            Self::Steward => Action::Maintain,
        }
    }
}
