//! Defines the values that templates receive from a deep mind.

use gilded_void_core::history::Deed;
use gilded_void_core::history::deep_mind::{DeepMindState, Drive, Episode, SelfImage};
use gilded_void_core::world::Tick;
use gilded_void_text::clip;
use serde::Serialize;

const MAX_BELIEFS: usize = 3;
const MAX_GOAL_CHARS: usize = 240;

#[derive(Serialize)]
pub struct DeepMindFacts<'a> {
    mood: &'static str,
    drive: Drive,
    narrative: Option<&'a str>,
    traits: Vec<&'static str>,
    goal: Option<GoalFacts<'a>>,
    /// Why last year's choice had no effect. Never trimmed.
    explanations: Vec<&'a str>,
    notes: Vec<&'a str>,
    memories: Vec<RecalledEpisode<'a>>,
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
struct RecalledEpisode<'a> {
    years_ago: u32,
    #[serde(flatten)]
    episode: &'a Episode,
}

impl<'a> DeepMindFacts<'a> {
    pub fn of(deep_mind: &'a DeepMindState, now: Tick) -> Self {
        let notes = |are_owed: bool| {
            let notes = deep_mind
                .working_memory
                .iter()
                .filter(|note| (note.is_owed && note.tick.next() == now) == are_owed);
            notes.map(|note| note.text.as_str()).collect()
        };
        let goal = deep_mind.active_goal().map(|goal| GoalFacts {
            text: clip(goal.text(), MAX_GOAL_CHARS),
            own_words: clip(goal.words.own_words(), MAX_GOAL_CHARS),
            actions: &goal.actions,
            criteria: goal.criteria.iter().map(ToString::to_string).collect(),
            is_new: goal.since == now,
            is_commanded: goal.is_commanded(),
        });
        let recalled = deep_mind
            .recalled
            .iter()
            .filter_map(|tick| deep_mind.episodes.iter().find(|episode| episode.tick == *tick));
        Self {
            mood: deep_mind.mood.name(),
            drive: deep_mind.drives.strongest(),
            narrative: deep_mind.identity.narrative.as_ref().and_then(|narrative| narrative.text.as_deref()),
            traits: deep_mind
                .identity
                .traits
                .iter()
                .take(2)
                .map(|(deed, _)| SelfImage::trait_shown_by(*deed))
                .collect(),
            goal,
            explanations: notes(true),
            notes: notes(false),
            memories: recalled
                .map(|episode| RecalledEpisode { years_ago: now.minus(episode.tick.0).0, episode })
                .collect(),
            beliefs: deep_mind
                .beliefs()
                .rev()
                .take(MAX_BELIEFS)
                .map(|fact| fact.belief.to_string())
                .collect(),
            dream: deep_mind
                .dreams
                .last()
                .filter(|(tick, _)| *tick == now)
                .and_then(|(_, dream)| dream.text.as_deref()),
        }
    }

    /// Drops the least needed item. Returns `false` if there was none.
    pub fn trim(&mut self) -> bool {
        self.memories.pop().is_some()
            || self.dream.take().is_some()
            || self.beliefs.pop().is_some()
            || (!self.notes.is_empty()).then(|| self.notes.remove(0)).is_some()
    }
}
