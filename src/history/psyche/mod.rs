//! A deep ruler's lasting mind, as the fold of its steps. The living ruler takes each step through
//! the same fold, so a restart finds the mind exactly as it was. Every part of it is bounded.

mod feeling;
mod goal;
mod memory;
mod portrait;
mod step;

use serde::{Deserialize, Serialize};

pub use feeling::{Drive, Drives, Mood};
pub use goal::{Aim, Criterion, Evidence, Goal, GoalId, GoalState, Origin};
pub use memory::{Account, Belief, Document, Effect, Episode, Fact, Identity, Note, Saying};
pub use portrait::{FactView, GoalView, Portrait};
pub use step::{Audit, Guard, InnerYear, Intent, Musing, Step};

use super::present::keep_last;
use super::{CommandId, Decision, Deed, Intervention, Path};
use crate::world::{Realm, Tick};

const NOTES_KEPT: usize = 5;
const NOTE_YEARS: u32 = 4;
pub const FACTS_KEPT: usize = 12;
const CLOSED_GOALS_KEPT: usize = 10;
/// Of dreams, talks and reflections.
const LATEST_KEPT: usize = 6;
/// Of the ledger and the ruler's choices, which bounds the rate limiter's window too.
const YEARS_KEPT: usize = 30;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Psyche {
    pub drives: Drives,
    pub mood: Mood,
    /// Every list is oldest first.
    pub working_memory: Vec<Note>,
    pub episodes: Vec<Episode>,
    /// The episodes that are in mind this year.
    pub recalled: Vec<Tick>,
    pub facts: Vec<Fact>,
    pub identity: Identity,
    pub goals: Vec<Goal>,
    pub archive: Vec<Document>,
    pub ledger: Vec<Account>,
    pub choices: Vec<Choice>,
    pub musing: Option<Musing>,
    pub last_thought: Tick,
    pub last_wish: Tick,
    pub talks: Vec<Talk>,
    pub dreams: Vec<(Tick, Saying)>,
    /// Each claim, with the reason if it was rejected.
    pub reflections: Vec<(Tick, Saying, Option<String>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub tick: Tick,
    pub deed: Deed,
    /// Neither the rate limiter nor the breaker stopped it, though it may still have failed.
    pub was_let_through: bool,
    pub served_a_goal: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Talk {
    pub tick: Tick,
    pub command: CommandId,
    pub intent: Intent,
    pub is_heuristic: bool,
    /// With its answer. A decree has none.
    pub exchange: Option<(String, Saying)>,
}

impl Psyche {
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

    pub fn beliefs(&self) -> impl DoubleEndedIterator<Item = &Fact> {
        self.facts.iter().filter(|fact| fact.retired.is_none())
    }

    /// Takes in a whole year.
    pub(super) fn record(&mut self, tick: Tick, realm: &Realm, decision: &Decision, inner: &InnerYear) {
        let (waking, after) = inner.around_the_decision();
        waking.iter().for_each(|step| self.take(tick, step));
        let served_a_goal = self.is_served_by(decision.deed());
        after.iter().for_each(|step| self.take(tick, step));
        (self.drives, self.mood) = (inner.drives, inner.mood);
        self.recalled.clear();
        self.working_memory.retain(|note| note.tick.plus(NOTE_YEARS) > tick);
        self.ledger.push(Account::of(realm));
        keep_last(&mut self.ledger, YEARS_KEPT);
        let was_let_through =
            decision.overruled.as_ref().is_none_or(|it| it.path == Intervention::Downgraded);
        self.choices.extend(decision.chosen().map(|deed| Choice {
            tick,
            deed,
            was_let_through,
            served_a_goal,
        }));
        keep_last(&mut self.choices, YEARS_KEPT);
        if decision.provenance.path != Path::Habit {
            self.last_thought = tick;
        }
    }

    pub fn take(&mut self, tick: Tick, step: &Step) {
        match step.clone() {
            Step::Classified { command, intent, is_heuristic, .. } => {
                self.talks.push(Talk { tick, command, intent, is_heuristic, exchange: None });
                keep_last(&mut self.talks, LATEST_KEPT);
            }
            Step::Answered { command, message, answer } => {
                if let Some(talk) = self.talks.iter_mut().find(|talk| talk.command == command) {
                    talk.exchange = Some((message, answer.saying()));
                }
            }
            Step::Wished { .. } => self.last_wish = tick,
            Step::Proposed { goal } => self.goals.push(goal),
            Step::Judged { goal, state, reason } => self.judge(goal, (state, tick, reason)),
            Step::Recalled { episodes } => self.recalled = episodes,
            Step::Noted { note } => self.note(note),
            Step::Saved { document } => {
                self.archive.retain(|other| other.name != document.name);
                self.archive.push(document);
            }
            Step::Lived { episode } => self.episodes.push(episode),
            Step::Forgot { episode } => self.episodes.retain(|other| other.tick != episode),
            Step::Learned { fact } => {
                self.facts.retain(|other| other.belief != fact.belief);
                self.facts.push(fact);
                drop_oldest(&mut self.facts, FACTS_KEPT, |fact| fact.retired.is_some());
            }
            Step::Retired { belief, .. } => {
                let held = self.facts.iter_mut().filter(|fact| fact.belief == belief);
                held.for_each(|fact| fact.retired = Some(tick));
            }
            Step::Slept { musing } => self.musing = Some(musing),
            Step::Dreamed { dream, .. } => {
                self.musing = None;
                self.dreams.push((tick, dream.saying()));
                keep_last(&mut self.dreams, LATEST_KEPT);
            }
            Step::Reflected { claim, audit } => {
                let mut rejection = None;
                match audit {
                    Audit::Accepted(identity) => self.identity = identity,
                    Audit::Rejected(reason) => rejection = Some(reason),
                }
                self.reflections.push((tick, claim.saying(), rejection));
                keep_last(&mut self.reflections, LATEST_KEPT);
            }
            Step::Duplicate { .. }
            | Step::Pursued { .. }
            | Step::WordsRefused { .. }
            | Step::Specified { .. }
            | Step::Requested { .. }
            | Step::Refused { .. } => {}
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

    /// A thought that comes again is refreshed and not repeated, so one failure cannot fill the mind.
    fn note(&mut self, note: Note) {
        let now = note.tick;
        self.working_memory.retain(|other| other.text != note.text);
        self.working_memory.push(note);
        drop_oldest(&mut self.working_memory, NOTES_KEPT, |note| !note.is_owed || note.tick.next() < now);
    }
}

/// Past `most` items, drops the oldest that `is_spare`, or else the oldest.
fn drop_oldest<T>(items: &mut Vec<T>, most: usize, is_spare: impl Fn(&T) -> bool) {
    if items.len() > most {
        items.remove(items.iter().position(is_spare).unwrap_or(0));
    }
}
