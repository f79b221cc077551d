//! The part of a deep mind that a template may know.

use serde::Serialize;

use crate::history::Deed;
use crate::history::psyche::{Drive, Episode, Identity, Psyche};
use crate::text::clip;
use crate::world::Tick;

const BELIEFS_SHOWN: usize = 3;
const GOAL_CHARS: usize = 240;

#[derive(Serialize)]
pub struct Thoughts<'a> {
    mood: &'static str,
    drive: Drive,
    narrative: Option<&'a str>,
    traits: Vec<&'static str>,
    goal: Option<GoalFacts<'a>>,
    /// Why last year's choice came to nothing. Never trimmed.
    explanations: Vec<&'a str>,
    notes: Vec<&'a str>,
    memories: Vec<Memory<'a>>,
    beliefs: Vec<String>,
    dream: Option<&'a str>,
}

#[derive(Serialize)]
struct GoalFacts<'a> {
    text: String,
    /// Without any opener.
    own_words: String,
    actions: &'a [Deed],
    criteria: Vec<String>,
    is_new: bool,
    is_commanded: bool,
}

#[derive(Serialize)]
struct Memory<'a> {
    years_ago: u32,
    #[serde(flatten)]
    episode: &'a Episode,
}

impl<'a> Thoughts<'a> {
    pub fn of(psyche: &'a Psyche, now: Tick) -> Self {
        let notes = |are_owed: bool| {
            let notes = psyche
                .working_memory
                .iter()
                .filter(|note| (note.is_owed && note.tick.next() == now) == are_owed);
            notes.map(|note| note.text.as_str()).collect()
        };
        let goal = psyche.active_goal().map(|goal| GoalFacts {
            text: clip(goal.text(), GOAL_CHARS),
            own_words: clip(goal.words.own_words(), GOAL_CHARS),
            actions: &goal.actions,
            criteria: goal.criteria.iter().map(ToString::to_string).collect(),
            is_new: goal.since == now,
            is_commanded: goal.is_commanded(),
        });
        let recalled = psyche
            .recalled
            .iter()
            .filter_map(|tick| psyche.episodes.iter().find(|episode| episode.tick == *tick));
        Self {
            mood: psyche.mood.name(),
            drive: psyche.drives.strongest(),
            narrative: psyche.identity.narrative.as_ref().and_then(|narrative| narrative.text.as_deref()),
            traits: psyche
                .identity
                .traits
                .iter()
                .take(2)
                .map(|(deed, _)| Identity::trait_shown_by(*deed))
                .collect(),
            goal,
            explanations: notes(true),
            notes: notes(false),
            memories: recalled
                .map(|episode| Memory { years_ago: now.minus(episode.tick.0).0, episode })
                .collect(),
            beliefs: psyche.beliefs().rev().take(BELIEFS_SHOWN).map(|fact| fact.belief.to_string()).collect(),
            dream: psyche
                .dreams
                .last()
                .filter(|(tick, _)| *tick == now)
                .and_then(|(_, dream)| dream.text.as_deref()),
        }
    }

    /// Drops the least needed item, or says that none is left.
    pub fn trim(&mut self) -> bool {
        self.memories.pop().is_some()
            || self.dream.take().is_some()
            || self.beliefs.pop().is_some()
            || (!self.notes.is_empty()).then(|| self.notes.remove(0)).is_some()
    }
}
