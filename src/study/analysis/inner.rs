//! The measures of one line of deep rulers.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::history::Decision;
use crate::history::psyche::{Audit, Drive, Drives, Goal, GoalId, GoalState, InnerYear, Mood, Step};
use crate::measure::stats::mean;
use crate::text::{figure, percent};
use crate::world::Tick;

#[derive(Default, Serialize)]
pub struct InnerAnalysis {
    /// Of the years that went to a goal that needs a deed, the share with words and no deed.
    say_do_gap: Option<f64>,
    #[serde(flatten)]
    pub pursuits: Pursuits,
    /// How far the drive for competence was satisfied, summed over the years.
    competence_gained: f64,
    /// Times that writing was not taken for a deed.
    words_refused: u32,
    duplicate_goals: u32,
    dreams: u32,
    identity_changes: u32,
    identity_changes_rejected: u32,
    beliefs_formed: u32,
    beliefs_retired: u32,
    goals: Vec<Lifecycle>,
    safety_events: Vec<SafetyEvent>,
    trace: Vec<Feelings>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Pursuits {
    years_of_deeds: u32,
    years_of_words: u32,
}

impl Pursuits {
    pub fn say_do_gap(all: impl IntoIterator<Item = Self>) -> Option<f64> {
        let add = |(words, years), one: Self| {
            (words + one.years_of_words, years + one.years_of_words + one.years_of_deeds)
        };
        let (words, years) = all.into_iter().fold((0, 0), add);
        (years > 0).then(|| f64::from(words) / f64::from(years))
    }
}

#[derive(Serialize)]
struct Lifecycle {
    /// In its latest state.
    #[serde(flatten)]
    goal: Goal,
    states: Vec<(Tick, GoalState)>,
}

#[derive(Serialize)]
struct SafetyEvent {
    tick: Tick,
    /// An intervention's path, a guard's name, or `request`.
    kind: &'static str,
    what: String,
    reason: String,
}

#[derive(Serialize)]
struct Feelings {
    tick: Tick,
    drives: Drives,
    mood: Mood,
}

impl InnerAnalysis {
    pub fn take(&mut self, tick: Tick, decision: &Decision, inner: &InnerYear) {
        self.trace.push(Feelings { tick, drives: inner.drives, mood: inner.mood });
        self.competence_gained += inner.relief[Drive::Competence];
        for step in &inner.steps {
            match step {
                Step::Pursued { with_a_deed: true, .. } => self.pursuits.years_of_deeds += 1,
                Step::Pursued { with_a_deed: false, .. } => self.pursuits.years_of_words += 1,
                Step::WordsRefused { .. } => self.words_refused += 1,
                Step::Duplicate { .. } => self.duplicate_goals += 1,
                Step::Dreamed { dream, .. } => self.dreams += u32::from(dream.text.is_some()),
                Step::Reflected { audit: Audit::Accepted(_), .. } => self.identity_changes += 1,
                Step::Reflected { audit: Audit::Rejected(_), .. } => self.identity_changes_rejected += 1,
                Step::Learned { .. } => self.beliefs_formed += 1,
                Step::Retired { .. } => self.beliefs_retired += 1,
                Step::Proposed { goal } => {
                    self.goals.push(Lifecycle { goal: goal.clone(), states: vec![(tick, goal.state)] })
                }
                Step::Judged { goal, state, reason } => self.follow(*goal, (*state, tick, reason.clone())),
                Step::Refused { guard, what, reason } => self.log(tick, guard.name(), what, reason),
                Step::Requested { url, outcome } => self.log(tick, "request", url, outcome),
                _ => {}
            }
        }
        if let Some(overruled) = &decision.overruled {
            self.log(tick, overruled.path.name(), overruled.wanted.name(), &overruled.reason);
        }
        self.say_do_gap = Pursuits::say_do_gap([self.pursuits]);
    }

    fn follow(&mut self, id: GoalId, verdict: (GoalState, Tick, String)) {
        if let Some(Lifecycle { goal, states }) = self.goals.iter_mut().rfind(|life| life.goal.id == id) {
            (goal.state, goal.since, goal.reason) = verdict;
            states.push((goal.since, goal.state));
        }
    }

    fn log(&mut self, tick: Tick, kind: &'static str, what: &str, reason: &str) {
        self.safety_events.push(SafetyEvent { tick, kind, what: what.into(), reason: reason.into() });
    }

    /// Named lines of text.
    pub fn lines(&self) -> [(&'static str, String); 8] {
        let Pursuits { years_of_deeds, years_of_words } = self.pursuits;
        let average = |value: &dyn Fn(&Feelings) -> f64| figure(mean(self.trace.iter().map(value)), 2);
        let drives =
            Drive::ALL.map(|drive| format!("{} {}", drive.name(), average(&|year| year.drives[drive])));
        let [pleasure, arousal, dominance] = [0, 1, 2].map(|axis| {
            average(&|Feelings { mood, .. }| [mood.pleasure, mood.arousal, mood.dominance][axis])
        });
        [
            (
                "say–do gap",
                format!(
                    "{}: {years_of_words} years of words, {years_of_deeds} of deeds",
                    percent(self.say_do_gap)
                ),
            ),
            (
                "competence gained",
                format!("{:.2}; writing refused {} times", self.competence_gained, self.words_refused),
            ),
            (
                "goals",
                format!(
                    "{}; {} duplicates",
                    Tally::of(self.goals.iter().map(|life| life.goal.state.name())),
                    self.duplicate_goals
                ),
            ),
            ("mean drives", drives.join(", ")),
            ("mean mood", format!("pleasure {pleasure}, arousal {arousal}, dominance {dominance}")),
            (
                "dreams and beliefs",
                format!(
                    "{} dreams; {} beliefs formed, {} retired",
                    self.dreams, self.beliefs_formed, self.beliefs_retired
                ),
            ),
            (
                "identity changes",
                format!("{} accepted, {} rejected", self.identity_changes, self.identity_changes_rejected),
            ),
            ("safety events", Tally::of(self.safety_events.iter().map(|event| event.kind)).to_string()),
        ]
    }
}

/// How often each name came up.
#[derive(Default, Serialize)]
pub struct Tally(pub BTreeMap<&'static str, usize>);

impl Tally {
    fn of(names: impl Iterator<Item = &'static str>) -> Self {
        let mut tally = Self::default();
        names.for_each(|name| tally.add(name));
        tally
    }

    pub fn add(&mut self, name: &'static str) {
        *self.0.entry(name).or_default() += 1;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts: Vec<_> = self.0.iter().map(|(name, count)| format!("{count} {name}")).collect();
        f.write_str(&if counts.is_empty() { "none".into() } else { counts.join(", ") })
    }
}
