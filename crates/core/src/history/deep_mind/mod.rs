//! Builds a deep ruler's `DeepMindState` by applying its steps in order. A running engine applies each step
//! with the same code, so a restart finds the mind exactly as it was. Every part of the state is bounded.

mod drives_and_mood;
mod goal;
mod memory;
mod step;
mod view;

use serde::{Deserialize, Serialize};

pub use drives_and_mood::{Drive, Drives, Mood};
pub use goal::{Goal, GoalAim, GoalCriterion, GoalEvidence, GoalId, GoalOrigin, GoalState};
pub use memory::{
    ArchiveDocument, CausalBelief, Episode, LearnedFact, SelfImage, StoredQuote, WorkingMemoryNote,
    YearAccounts, YearOutcome,
};
pub use step::{ClaimAudit, DeepMindYear, DreamJob, MessageIntent, MindStep, SafetyGuard};
pub use view::{DeepMindView, FactView, GoalView};

use super::present_state::keep_last;
use super::{CommandId, Decision, Deed, OverruleKind, TextSource};
use crate::world::{Realm, Tick};

const NOTES_KEPT: usize = 5;
const NOTE_YEARS: u32 = 4;
pub const FACTS_KEPT: usize = 12;
const CLOSED_GOALS_KEPT: usize = 10;
/// How many dreams, talks and reflections are kept.
const LATEST_KEPT: usize = 6;
/// How many `YearAccounts` and `RecentChoice`s are kept. This also bounds the rate limiter's window.
const YEARS_KEPT: usize = 30;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DeepMindState {
    pub drives: Drives,
    pub mood: Mood,
    /// Every list is oldest first.
    pub working_memory: Vec<WorkingMemoryNote>,
    pub episodes: Vec<Episode>,
    /// The episodes that are in mind this year.
    pub recalled: Vec<Tick>,
    pub facts: Vec<LearnedFact>,
    pub identity: SelfImage,
    pub goals: Vec<Goal>,
    pub archive: Vec<ArchiveDocument>,
    pub ledger: Vec<YearAccounts>,
    pub choices: Vec<RecentChoice>,
    #[serde(rename = "musing")]
    pub dream_job: Option<DreamJob>,
    pub last_thought: Tick,
    pub last_wish: Tick,
    pub talks: Vec<ArchitectMessage>,
    pub dreams: Vec<(Tick, StoredQuote)>,
    /// Each claim, with the reason if it was rejected.
    pub reflections: Vec<(Tick, StoredQuote, Option<String>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RecentChoice {
    pub tick: Tick,
    pub deed: Deed,
    /// Neither the rate limiter nor the loop breaker stopped it, though it may still have failed.
    pub was_let_through: bool,
    pub served_a_goal: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ArchitectMessage {
    pub tick: Tick,
    pub command: CommandId,
    pub intent: MessageIntent,
    pub is_heuristic: bool,
    /// The message and its answer. `None` for a decree.
    pub exchange: Option<(String, StoredQuote)>,
}

impl DeepMindState {
    pub fn goal(&self, id: GoalId) -> Option<&Goal> {
        self.goals.iter().find(|goal| goal.id == id)
    }

    pub fn open_goals(&self) -> impl Iterator<Item = &Goal> {
        self.goals.iter().filter(|goal| goal.state.is_open())
    }

    pub fn active_goal(&self) -> Option<&Goal> {
        self.goals.iter().find(|goal| goal.state == GoalState::Active)
    }

    pub fn is_served_by(&self, deed: Deed) -> bool {
        self.active_goal().is_some_and(|goal| goal.actions.contains(&deed))
    }

    pub fn beliefs(&self) -> impl DoubleEndedIterator<Item = &LearnedFact> {
        self.facts.iter().filter(|fact| fact.retired.is_none())
    }

    /// Applies a whole year.
    pub(super) fn record(&mut self, tick: Tick, realm: &Realm, decision: &Decision, inner: &DeepMindYear) {
        let (before, after) = inner.split_at_decision();
        before.iter().for_each(|step| self.apply_step(tick, step));
        let served_a_goal = self.is_served_by(decision.deed());
        after.iter().for_each(|step| self.apply_step(tick, step));
        (self.drives, self.mood) = (inner.drives, inner.mood);
        self.recalled.clear();
        self.working_memory.retain(|note| note.tick.plus(NOTE_YEARS) > tick);
        self.ledger.push(YearAccounts::of(realm));
        keep_last(&mut self.ledger, YEARS_KEPT);
        let was_let_through =
            decision.overruled.as_ref().is_none_or(|it| it.path == OverruleKind::Downgraded);
        self.choices.extend(decision.chosen().map(|deed| RecentChoice {
            tick,
            deed,
            was_let_through,
            served_a_goal,
        }));
        keep_last(&mut self.choices, YEARS_KEPT);
        if decision.provenance.path != TextSource::Habit {
            self.last_thought = tick;
        }
    }

    pub fn apply_step(&mut self, tick: Tick, step: &MindStep) {
        match step.clone() {
            MindStep::Classified { command, intent, is_heuristic, .. } => {
                self.talks.push(ArchitectMessage { tick, command, intent, is_heuristic, exchange: None });
                keep_last(&mut self.talks, LATEST_KEPT);
            }
            MindStep::Answered { command, message, answer } => {
                if let Some(talk) = self.talks.iter_mut().find(|talk| talk.command == command) {
                    talk.exchange = Some((message, answer.stored_quote()));
                }
            }
            MindStep::Wished { .. } => self.last_wish = tick,
            MindStep::Proposed { goal } => self.goals.push(goal),
            MindStep::Judged { goal, state, reason } => self.judge(goal, (state, tick, reason)),
            MindStep::Recalled { episodes } => self.recalled = episodes,
            MindStep::Noted { note } => self.note(note),
            MindStep::Saved { document } => {
                self.archive.retain(|other| other.name != document.name);
                self.archive.push(document);
            }
            MindStep::Lived { episode } => self.episodes.push(episode),
            MindStep::Forgot { episode } => self.episodes.retain(|other| other.tick != episode),
            MindStep::Learned { fact } => {
                self.facts.retain(|other| other.belief != fact.belief);
                self.facts.push(fact);
                drop_oldest(&mut self.facts, FACTS_KEPT, |fact| fact.retired.is_some());
            }
            MindStep::Retired { belief, .. } => {
                let held = self.facts.iter_mut().filter(|fact| fact.belief == belief);
                held.for_each(|fact| fact.retired = Some(tick));
            }
            MindStep::Slept { dream_job } => self.dream_job = Some(dream_job),
            MindStep::Dreamed { dream, .. } => {
                self.dream_job = None;
                self.dreams.push((tick, dream.stored_quote()));
                keep_last(&mut self.dreams, LATEST_KEPT);
            }
            MindStep::Reflected { claim, audit } => {
                let mut rejection = None;
                match audit {
                    ClaimAudit::Accepted(identity) => self.identity = identity,
                    ClaimAudit::Rejected(reason) => rejection = Some(reason),
                }
                self.reflections.push((tick, claim.stored_quote(), rejection));
                keep_last(&mut self.reflections, LATEST_KEPT);
            }
            MindStep::Duplicate { .. }
            | MindStep::Pursued { .. }
            | MindStep::WordsRefused { .. }
            | MindStep::Specified { .. }
            | MindStep::Requested { .. }
            | MindStep::Refused { .. } => {}
        }
    }

    fn judge(&mut self, id: GoalId, verdict: (GoalState, Tick, String)) {
        if let Some(goal) = self.goals.iter_mut().find(|goal| goal.id == id) {
            (goal.state, goal.since, goal.reason) = verdict;
        }
        let closed = self.goals.iter().enumerate().filter(|(_, goal)| !goal.state.is_open());
        if closed.clone().count() > CLOSED_GOALS_KEPT
            && let Some((stalest, _)) = closed.min_by_key(|(_, goal)| goal.since)
        {
            self.goals.remove(stalest);
        }
    }

    /// A repeated note replaces its earlier copy, so one recurring failure cannot fill working memory.
    fn note(&mut self, note: WorkingMemoryNote) {
        let now = note.tick;
        self.working_memory.retain(|other| other.text != note.text);
        self.working_memory.push(note);
        drop_oldest(&mut self.working_memory, NOTES_KEPT, |note| !note.is_owed || note.tick.next() < now);
    }
}

/// Past `max_len` items, drops the oldest that `is_spare`, or else the oldest.
fn drop_oldest<T>(items: &mut Vec<T>, max_len: usize, is_spare: impl Fn(&T) -> bool) {
    if items.len() > max_len {
        items.remove(items.iter().position(is_spare).unwrap_or(0));
    }
}
