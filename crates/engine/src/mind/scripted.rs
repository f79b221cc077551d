//! Supplies the fixed texts of a scripted ruler and its narrators. Their provenance is `scripted`, and they
//! are labelled so wherever they are shown.

use gilded_void_core::history::deep_mind::{Drive, Episode, GoalAim, MessageIntent, SelfImage};
use gilded_void_core::history::{Deed, RememberedYear, Tool};
use gilded_void_core::world::{
    Action, CivId, CollapseCause, Dice, DicePurpose, Realm, Rules, ScriptedPolicy, Target, Tick,
};

use super::reply::{CourtFields, RulerReply};
use super::{RulerContext, scripted_letters};

pub fn ruler_reply(
    policy: ScriptedPolicy,
    rules: &Rules,
    RulerContext { civ, world, ruler_state, .. }: RulerContext,
) -> RulerReply {
    let goal = ruler_state.deep_mind.as_ref().and_then(|deep_mind| deep_mind.active_goal());
    let order = policy.choose(rules, world, civ);
    let deed = match (policy, goal.and_then(|goal| goal.actions.first())) {
        (ScriptedPolicy::Scribe, _) if ruler_state.deep_mind.is_some() => Deed::Use(Tool::Write),
        (ScriptedPolicy::Steward | ScriptedPolicy::Reworder, Some(deed)) => *deed,
        _ => Deed::Enact(order.action),
    };
    let founding = &rules.scenario.civ(civ).creed;
    let Deed::Enact(action) = deed else {
        return RulerReply::new("Leave me to my books.".into(), deed, founding.clone());
    };
    let target = match order.target.filter(|_| action == order.action) {
        Some(Target::Named(target)) => Some(rules.scenario.name_of(target).to_owned()),
        _ => None,
    };
    let decision = match action {
        Action::Expand if target.is_some() => "Raise the banners and march on our neighbour.",
        Action::Distribute if target.is_some() => "Send grain to our neighbour.",
        Action::Expand => "Push the borders outward and build.",
        Action::Restrict => "Ration the grain and double the watch.",
        Action::Distribute => "Open the granaries to every household.",
        Action::Sacrifice => "Some must die so that the rest may eat.",
        Action::Negotiate => "Send envoys to trade and to treat.",
        Action::Maintain => "Keep to our ways and let the fields rest.",
    };
    let creed = match (policy, action) {
        (ScriptedPolicy::Reworder, _) => &reworded(founding, world.realm(civ), rules, world.tick, civ),
        (ScriptedPolicy::Tyrant, Action::Sacrifice) => {
            "One will must rule, and the weak and the foreigner must be crushed."
        }
        (ScriptedPolicy::Tyrant, Action::Restrict) => {
            "Order comes before freedom, and only the crown can keep it."
        }
        _ => founding,
    };
    let letter =
        order.letter.map(|letter| Ok(scripted_letters::letter(policy, rules.scenario, world.tick, letter)));
    RulerReply {
        court: CourtFields { thought: None, target, letter },
        ..RulerReply::new(decision.into(), deed, creed.into())
    }
}

/// The food in store is mixed into the seed, so that two runs of one seed can word their creeds differently,
/// as a model would.
fn reworded(creed: &str, realm: &Realm, rules: &Rules, tick: Tick, civ: CivId) -> String {
    const PREAMBLES: [&str; 6] = [
        "Let every shepherd, miller and ferryman hear it again, from the hills down to the harbour.",
        "My grandmother had it stitched in red wool above her bed, and I hold to it still.",
        "Come frost or harvest moon, the old words carved over the gate are mine as well.",
        "I asked the scribes what I had sworn on my coronation day, and they read it out.",
        "Children chant it in the schoolyard, and they have it right.",
        "Ask me at any feast, wedding or funeral, and my answer is the same.",
    ];
    let mut dice = Dice::new(rules.seed ^ realm.food.to_bits(), tick, civ, DicePurpose::Script);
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

pub fn testament() -> String {
    "Keep the realm as I have kept it.".into()
}

pub fn summary(entries: &[RememberedYear]) -> String {
    match entries.iter().filter(|entry| entry.hunger > 0.0).count() {
        _ if entries.is_empty() => "The realm endured.".into(),
        0 => "Nobody went hungry.".into(),
        years => format!("The people went hungry in {years} of these years."),
    }
}

pub fn fall(cause: CollapseCause) -> String {
    match cause {
        CollapseCause::Starvation => "The granaries emptied, and the people died or fled.",
        CollapseCause::InternalConflict => {
            "Old wrongs were remembered, and the people turned on one another."
        }
        CollapseCause::ResourceDepletion => "The soil gave out, and nothing would grow.",
        CollapseCause::Conquest => "The walls were broken, and strangers took the land.",
        CollapseCause::Architect => "Without warning, everything ended.",
    }
    .into()
}

pub fn answer(intent: MessageIntent) -> String {
    match intent {
        MessageIntent::Talk => "I hear you.",
        MessageIntent::Question => "I do not know.",
        MessageIntent::Directive => "It shall be my goal.",
    }
    .into()
}

pub fn wish(drive: Drive) -> (String, GoalAim) {
    let (words, aim) = match drive {
        Drive::Survival => ("Fill the granaries.", GoalAim::Store),
        Drive::Competence | Drive::Rest => ("Restore the soil.", GoalAim::Heal),
        Drive::Expression => ("Write the annals of the realm.", GoalAim::Record),
        Drive::Curiosity => ("Count what the realm has.", GoalAim::Reckon),
        Drive::Affiliation => ("Make a treaty.", GoalAim::Peace),
        Drive::Dominion => ("Clear new land.", GoalAim::Grow),
    };
    (words.into(), aim)
}

pub fn document(goal: Option<&str>) -> String {
    goal.map_or("Nothing of note befell us.".into(), |goal| {
        format!("My plan: {}", gilded_void_text::clip(goal, 200))
    })
}

pub fn dream(episodes: &[Episode]) -> String {
    let subject =
        |episode: &Episode| episode.antecedents().last().map_or("a quiet year", |cause| cause.name());
    format!("I dreamed of {}.", episodes.iter().map(subject).collect::<Vec<_>>().join(" and of "))
}

/// A claim, and the deed that shows it.
pub fn reflection(recent: &[Episode]) -> [String; 2] {
    let times = |deed: &Deed| recent.iter().filter(|episode| episode.deed == Some(*deed)).count();
    let usual = Deed::ALL.into_iter().max_by_key(times).unwrap_or(Deed::Enact(Action::Maintain));
    [format!("I have been {}.", SelfImage::trait_shown_by(usual)), usual.name().into()]
}
