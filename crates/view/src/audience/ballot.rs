//! Defines one vote: its question, its options and its tally.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use gilded_void_core::history::{
    Command, CommandId, CommandKind, EngineControl, MAX_STANDING_LAWS, ruler_of, standing_laws,
};
use gilded_void_core::world::CivId;
use gilded_void_text::counted;

use crate::answers::{fitting_laws, prayer_answers};
use crate::world_view::WorldView;

const LAWS_ON_A_BALLOT: usize = 3;
/// The rest of the ballot is the program's, so that viewers always have another choice.
const SUGGESTIONS_ON_A_BALLOT: usize = 2;
const MAX_VOTERS: usize = 200_000;
/// These take turns. Each asks for a different deed.
const OTHER_LAWS: [&str; 5] = [
    "Take new land.",
    "Ration the food, and keep order.",
    "Make war on your neighbour.",
    "Let the fields rest.",
    "Make peace and trade with your neighbour.",
];

pub struct Ballot {
    pub civ: CivId,
    pub is_for_prayer: bool,
    pub question: String,
    /// Viewers number them from 1. The last changes nothing.
    pub options: Vec<BallotOption>,
    pub left: Duration,
    pub length: Duration,
    /// Each viewer's latest choice.
    choices: HashMap<String, usize>,
}

pub struct BallotOption {
    pub label: String,
    pub votes: usize,
    command: Option<CommandKind>,
}

impl Ballot {
    pub fn on_prayer(view: &WorldView, civ: CivId, length: Duration) -> Self {
        let ruler = ruler_of(view.scenario(), civ, view.live.present.world.realm(civ));
        let answers = prayer_answers(view, civ).into_iter().map(|(label, kind)| option(label, Some(kind)));
        let options = answers.chain([option("Stay silent", None)]).collect();
        let question = format!("{ruler} prays. What is the answer?{}", room_notice(view, civ));
        Self { civ, is_for_prayer: true, question, options, left: length, length, choices: HashMap::new() }
    }

    /// Takes the oldest of `suggestions`. `turn` counts the votes before this one.
    pub fn on_law(
        view: &WorldView,
        civ: CivId,
        suggestions: &mut VecDeque<String>,
        turn: usize,
        length: Duration,
    ) -> Self {
        let standing = standing_laws(&view.live.present, &view.pending, civ);
        let mut laws: Vec<String> =
            suggestions.drain(..suggestions.len().min(SUGGESTIONS_ON_A_BALLOT)).collect();
        let [fitting, _] = fitting_laws(view.scenario(), view.live.present.world.realm(civ));
        let others = OTHER_LAWS.into_iter().cycle().skip(2 * turn % OTHER_LAWS.len()).take(OTHER_LAWS.len());
        for law in [fitting].into_iter().chain(others) {
            if laws.len() < LAWS_ON_A_BALLOT
                && laws.iter().chain(standing.iter().map(|it| &it.text)).all(|it| it != law)
            {
                laws.push(law.into());
            }
        }
        let laws = laws.iter().map(|law| option(law, Some(CommandKind::Decree(law.clone()))));
        let question =
            format!("Which law shall {} get?{}", view.scenario().name_of(civ), room_notice(view, civ));
        let options = laws.chain([option("No new law", None)]).collect();
        Self { civ, is_for_prayer: false, question, options, left: length, length, choices: HashMap::new() }
    }

    /// A second vote replaces the viewer's first.
    pub fn vote(&mut self, viewer: &str, number: usize) {
        let Some(index) = number.checked_sub(1).filter(|index| *index < self.options.len()) else { return };
        if self.choices.len() < MAX_VOTERS {
            self.options[index].votes += 1;
            self.choices
                .insert(viewer.into(), index)
                .into_iter()
                .for_each(|before| self.options[before].votes -= 1);
        }
    }

    pub fn voters(&self) -> usize {
        self.choices.len()
    }

    /// What the engine is to do, and a sentence for the screen. A tie goes to the lowest number.
    pub fn close(mut self, view: &WorldView) -> (Vec<EngineControl>, String) {
        let (voters, last, civ) = (self.voters(), self.options.len() - 1, self.civ);
        let best = (0..=last).rev().max_by_key(|index| self.options[*index].votes).filter(|_| voters > 0);
        let BallotOption { label, votes, command } = self.options.swap_remove(best.unwrap_or(last));
        let repeal = law_in_the_way(view, civ).filter(|_| matches!(command, Some(CommandKind::Decree(_))));
        let silence = (command.is_none() && self.is_for_prayer).then_some(EngineControl::Silence(Some(civ)));
        let commands = repeal.map(CommandKind::Repeal).into_iter().chain(command);
        let controls =
            commands.map(|kind| EngineControl::Command(Command { to: vec![civ], kind })).chain(silence);
        let outcome =
            best.map(|_| format!("Chat chose, with {votes} of {}: {label}", counted(voters, "vote")));
        (controls.collect(), outcome.unwrap_or("Nobody voted.".into()))
    }
}

fn option(label: &str, command: Option<CommandKind>) -> BallotOption {
    BallotOption { label: label.into(), votes: 0, command }
}

/// The oldest law of a realm that has no room for another.
fn law_in_the_way(view: &WorldView, civ: CivId) -> Option<CommandId> {
    let standing = standing_laws(&view.live.present, &view.pending, civ);
    standing.first().filter(|_| standing.len() >= MAX_STANDING_LAWS).map(|oldest| oldest.id)
}

fn room_notice(view: &WorldView, civ: CivId) -> &'static str {
    law_in_the_way(view, civ).map_or("", |_| " A new law replaces the oldest.")
}
