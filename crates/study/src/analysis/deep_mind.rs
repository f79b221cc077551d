//! Computes the measures of one realm's deep rulers.

use gilded_void_core::history::Decision;
use gilded_void_core::history::deep_mind::{
    ClaimAudit, DeepMindYear, Drive, Drives, Goal, GoalId, GoalState, MindStep, Mood,
};
use gilded_void_core::measure::stats::mean;
use gilded_void_core::world::Tick;
use gilded_void_text::{figure, percent};
use serde::Serialize;

use super::name_counts::NameCounts;

#[derive(Default, Serialize)]
pub struct DeepMindAnalysis {
    /// Of the years spent on a goal that needs a deed, the share with words and no deed.
    say_do_gap: Option<f64>,
    #[serde(flatten)]
    pub effort: GoalEffort,
    /// How far the drive for competence was satisfied, summed over the years.
    competence_gained: f64,
    /// How often writing was refused as a substitute for a deed.
    words_refused: u32,
    duplicate_goals: u32,
    dreams: u32,
    identity_changes: u32,
    identity_changes_rejected: u32,
    beliefs_formed: u32,
    beliefs_retired: u32,
    goals: Vec<GoalLifecycle>,
    safety_events: Vec<SafetyEvent>,
    trace: Vec<DrivesAndMood>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct GoalEffort {
    years_of_deeds: u32,
    years_of_words: u32,
}

impl GoalEffort {
    pub fn say_do_gap(all: impl IntoIterator<Item = Self>) -> Option<f64> {
        let add = |(words, years), one: Self| {
            (words + one.years_of_words, years + one.years_of_words + one.years_of_deeds)
        };
        let (words, years) = all.into_iter().fold((0, 0), add);
        (years > 0).then(|| f64::from(words) / f64::from(years))
    }
}

#[derive(Serialize)]
struct GoalLifecycle {
    /// In its latest state.
    #[serde(flatten)]
    goal: Goal,
    states: Vec<(Tick, GoalState)>,
}

#[derive(Serialize)]
struct SafetyEvent {
    tick: Tick,
    /// The name of an `OverruleKind` or a `SafetyGuard`, or `request`.
    kind: &'static str,
    what: String,
    reason: String,
}

#[derive(Serialize)]
struct DrivesAndMood {
    tick: Tick,
    drives: Drives,
    mood: Mood,
}

impl DeepMindAnalysis {
    pub fn record_year(&mut self, tick: Tick, decision: &Decision, mind_year: &DeepMindYear) {
        self.trace.push(DrivesAndMood { tick, drives: mind_year.drives, mood: mind_year.mood });
        self.competence_gained += mind_year.relief[Drive::Competence];
        for step in &mind_year.steps {
            match step {
                MindStep::Pursued { with_a_deed: true, .. } => self.effort.years_of_deeds += 1,
                MindStep::Pursued { with_a_deed: false, .. } => self.effort.years_of_words += 1,
                MindStep::WordsRefused { .. } => self.words_refused += 1,
                MindStep::Duplicate { .. } => self.duplicate_goals += 1,
                MindStep::Dreamed { dream, .. } => self.dreams += u32::from(dream.text.is_some()),
                MindStep::Reflected { audit: ClaimAudit::Accepted(_), .. } => self.identity_changes += 1,
                MindStep::Reflected { audit: ClaimAudit::Rejected(_), .. } => {
                    self.identity_changes_rejected += 1
                }
                MindStep::Learned { .. } => self.beliefs_formed += 1,
                MindStep::Retired { .. } => self.beliefs_retired += 1,
                MindStep::Proposed { goal } => {
                    self.goals.push(GoalLifecycle { goal: goal.clone(), states: vec![(tick, goal.state)] })
                }
                MindStep::Judged { goal, state, reason } => {
                    self.update_goal(*goal, (*state, tick, reason.clone()))
                }
                MindStep::Refused { guard, what, reason } => {
                    self.add_safety_event(tick, guard.name(), what, reason)
                }
                MindStep::Requested { url, outcome } => self.add_safety_event(tick, "request", url, outcome),
                _ => {}
            }
        }
        if let Some(overruled) = &decision.overruled {
            self.add_safety_event(tick, overruled.path.name(), overruled.wanted.name(), &overruled.reason);
        }
        self.say_do_gap = GoalEffort::say_do_gap([self.effort]);
    }

    fn update_goal(&mut self, id: GoalId, verdict: (GoalState, Tick, String)) {
        if let Some(GoalLifecycle { goal, states }) =
            self.goals.iter_mut().rfind(|lifecycle| lifecycle.goal.id == id)
        {
            (goal.state, goal.since, goal.reason) = verdict;
            states.push((goal.since, goal.state));
        }
    }

    fn add_safety_event(&mut self, tick: Tick, kind: &'static str, what: &str, reason: &str) {
        self.safety_events.push(SafetyEvent { tick, kind, what: what.into(), reason: reason.into() });
    }

    /// Labelled lines for the terminal.
    pub fn lines(&self) -> [(&'static str, String); 8] {
        let GoalEffort { years_of_deeds, years_of_words } = self.effort;
        let average = |value: &dyn Fn(&DrivesAndMood) -> f64| figure(mean(self.trace.iter().map(value)), 2);
        let drives =
            Drive::ALL.map(|drive| format!("{} {}", drive.name(), average(&|year| year.drives[drive])));
        let [pleasure, arousal, dominance] = [0, 1, 2].map(|axis| {
            average(&|DrivesAndMood { mood, .. }| [mood.pleasure, mood.arousal, mood.dominance][axis])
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
                    NameCounts::of(self.goals.iter().map(|lifecycle| lifecycle.goal.state.name())),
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
            ("safety events", NameCounts::of(self.safety_events.iter().map(|event| event.kind)).to_string()),
        ]
    }
}
