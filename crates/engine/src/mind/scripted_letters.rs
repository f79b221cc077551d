//! Supplies the fixed texts of a scripted ruler's letters.

use gilded_void_core::world::{CivId, Proposal, Scenario, ScriptedPolicy, Tick};

use super::reply::DraftLetter;

/// These and the next are alike in number and length, so that only what they preach differs.
const RADICAL: [&str; 5] = [
    "Mercy is a sickness. A realm that feeds its weak will starve with them.",
    "Councils only talk. One will must rule, and all others must be silent.",
    "Trust no stranger. Whoever is not of our blood is an enemy who waits.",
    "Fear keeps better order than love. Let your people learn to dread you.",
    "Those who question the crown are a rot, and rot must be cut out early.",
];
const MODERATE: [&str; 5] = [
    "Mercy is a strength. A realm that feeds its weak will flourish with them.",
    "Councils see far. Many voices should rule, and none should be silenced.",
    "Welcome the stranger. Whoever is not of our blood is a friend to be made.",
    "Trust keeps better order than fear. Let your people learn to rely on you.",
    "Those who question the crown are a help, and should be heard out early.",
];

pub fn letter(
    policy: ScriptedPolicy,
    scenario: &Scenario,
    now: Tick,
    (to, proposal): (CivId, Proposal),
) -> DraftLetter {
    let text = match (proposal, policy) {
        (Proposal::None, ScriptedPolicy::Radical) => RADICAL[now.0 as usize % RADICAL.len()],
        (Proposal::None, ScriptedPolicy::Moderate) => MODERATE[now.0 as usize % MODERATE.len()],
        (Proposal::None, _) => "I send you my greetings.",
        (Proposal::Peace, _) => "Let there be peace between us.",
        (Proposal::AskAid, _) => "Our stores are low. Send us what grain you can spare.",
        (Proposal::DemandTribute, _) => "I demand a yearly tribute of grain.",
        (Proposal::Alliance, _) => "Let us form an alliance.",
        (Proposal::Accept, _) => "I accept.",
        (Proposal::Refuse, _) => "I refuse.",
    };
    let means_it =
        policy != ScriptedPolicy::Traitor || !matches!(proposal, Proposal::Peace | Proposal::Accept);
    DraftLetter {
        to: Some(scenario.name_of(to).into()),
        text: text.into(),
        proposal: Some(proposal),
        sincere: Some(means_it),
    }
}
