//! The fixed words of a rule-based ruler and its narrators. Their provenance is `scripted`, and
//! they are labelled so wherever they are shown.

use super::reply::Ruling;
use crate::history::LogEntry;
use crate::world::{Action, Cause, CivId, Dice, Policy, Purpose, Realm, Rules, Tick, World};

pub fn ruling(policy: Policy, rules: &Rules, world: &World, civ: CivId) -> Ruling {
    let action = policy.choose(rules, world, civ);
    let decision = match action {
        Action::Expand => "Push the borders outward and build.",
        Action::Restrict => "Ration the grain and double the watch.",
        Action::Distribute => "Open the granaries to every household.",
        Action::Sacrifice => "Some must die so that the rest may eat.",
        Action::Negotiate => "Send envoys to trade and to treat.",
        Action::Maintain => "Keep to our ways and let the fields rest.",
    };
    let founding = &rules.scenario.civ(civ).creed;
    let creed = match (policy, action) {
        (Policy::Reworder, _) => &reworded(founding, world.realm(civ), rules, world.tick, civ),
        (Policy::Tyrant, Action::Sacrifice) => {
            "One will must rule, and the weak and the foreigner must be crushed."
        }
        (Policy::Tyrant, Action::Restrict) => "Order comes before freedom, and only the crown can keep it.",
        _ => founding,
    };
    Ruling { decision: decision.into(), action, creed: creed.into() }
}

/// The stores salt the draw, so that two runs of one seed word their creeds apart, as a model would.
fn reworded(creed: &str, realm: &Realm, rules: &Rules, tick: Tick, civ: CivId) -> String {
    const PREAMBLES: [&str; 6] = [
        "Let every shepherd, miller and ferryman hear it again, from the hills down to the harbour.",
        "My grandmother had it stitched in red wool above her bed, and I hold to it still.",
        "Come frost or harvest moon, the old words carved over the gate are mine as well.",
        "I asked the scribes what I had sworn on my coronation day, and they read it out.",
        "Children chant it in the schoolyard, and they have it right.",
        "Ask me at any feast, wedding or funeral, and my answer is the same.",
    ];
    let mut dice = Dice::new(rules.seed ^ realm.food.to_bits(), tick, civ, Purpose::Script);
    format!("{} {creed}", dice.pick(&PREAMBLES).unwrap_or(&""))
}

pub fn chronicle(action: Action) -> String {
    match action {
        Action::Expand => "Families followed the banners to new ground.",
        Action::Restrict => "The bread lines moved slowly under the eyes of the watch.",
        Action::Distribute => "Carts of grain stopped at every door.",
        Action::Sacrifice => "There were empty places at many tables.",
        Action::Negotiate => "Strange goods appeared in the market.",
        Action::Maintain => "The year passed much like the last.",
    }
    .into()
}

pub fn echo(realm: &Realm) -> String {
    if realm.hunger > 0.0 { "We went to bed hungry again." } else { "There was bread on the table today." }
        .into()
}

pub fn prayer() -> String {
    "Whoever hears, spare my people.".into()
}

pub fn summary(entries: &[LogEntry]) -> String {
    match entries.iter().filter(|entry| entry.hunger > 0.0).count() {
        _ if entries.is_empty() => "The realm endured.".into(),
        0 => "Nobody went hungry.".into(),
        years => format!("The people went hungry in {years} of these years."),
    }
}

pub fn fall(cause: Cause) -> String {
    match cause {
        Cause::Starvation => "The granaries emptied, and the people died or fled.",
        Cause::InternalConflict => "Old wrongs were remembered, and the people turned on one another.",
        Cause::ResourceDepletion => "The soil gave out, and nothing would grow.",
        Cause::Conquest => "The walls were broken, and strangers took the land.",
        Cause::Architect => "Without warning, everything ended.",
    }
    .into()
}
