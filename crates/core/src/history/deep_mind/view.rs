//! Builds the view of a deep mind that the window, the web page, Telegram and the terminal all show.

use std::fmt;

use serde::Serialize;

use super::{
    DeepMindState, Drive, Goal, GoalId, GoalState, MessageIntent, Mood, SelfImage, StoredQuote,
    WorkingMemoryNote,
};
use crate::history::{CommandKind, Deed, GoalVerdict, PresentState, QueuedCommand, Quote};
use crate::world::{CivId, Scenario, Tick};

#[derive(Serialize)]
pub struct DeepMindView {
    pub mood: MoodView,
    pub drives: [DriveView; 7],
    pub working_memory: Vec<WorkingMemoryNote>,
    pub facts: Vec<FactView>,
    /// Open ones first.
    pub goals: Vec<GoalView>,
    /// Newest first.
    pub dreams: Vec<DatedQuote>,
    pub identity: IdentityView,
    pub talks: Vec<TalkView>,
    /// Messages that the ruler has not received yet.
    pub waiting: Vec<String>,
    pub archive: Vec<DocumentView>,
}

#[derive(Serialize)]
pub struct MoodView {
    pub name: &'static str,
    #[serde(flatten)]
    pub axes: Mood,
}

#[derive(Serialize)]
pub struct DriveView {
    pub name: &'static str,
    pub pressure: f64,
}

#[derive(Serialize)]
pub struct FactView {
    pub cause: &'static str,
    pub effect: &'static str,
    pub sources: Vec<Tick>,
    pub retired: Option<Tick>,
}

#[derive(Serialize)]
pub struct GoalView {
    pub id: GoalId,
    pub words: Quote,
    pub origin: String,
    pub state: GoalState,
    pub is_open: bool,
    pub tick: Tick,
    pub actions: Vec<Deed>,
    pub criteria: Vec<String>,
    pub reason: String,
    pub verdict_waiting: Option<GoalVerdict>,
}

#[derive(Serialize)]
pub struct DatedQuote {
    pub tick: Tick,
    pub words: Quote,
}

#[derive(Serialize)]
pub struct IdentityView {
    pub narrative: Option<Quote>,
    pub traits: Vec<TraitView>,
    /// Newest first.
    pub changes: Vec<IdentityChangeView>,
}

#[derive(Serialize)]
pub struct TraitView {
    pub name: &'static str,
    pub strength: f64,
}

#[derive(Serialize)]
pub struct IdentityChangeView {
    #[serde(flatten)]
    pub claim: DatedQuote,
    pub rejection: Option<String>,
}

#[derive(Serialize)]
pub struct TalkView {
    pub tick: Tick,
    pub message: String,
    pub intent: MessageIntent,
    pub is_heuristic: bool,
    pub answer: Quote,
}

#[derive(Serialize)]
pub struct DocumentView {
    pub name: String,
    #[serde(flatten)]
    pub contents: DatedQuote,
}

impl DeepMindView {
    /// The view of every deep ruler, with its realm's name.
    pub fn of_all<'a>(
        scenario: &'a Scenario,
        present: &PresentState,
        pending: &[QueuedCommand],
    ) -> anyhow::Result<Vec<(&'a str, Self)>> {
        let view = |civ| Some((scenario.name_of(civ), Self::of(scenario, present, pending, civ)?));
        let views: Vec<_> = scenario.civs().filter_map(view).collect();
        anyhow::ensure!(!views.is_empty(), "no ruler of this world has a deep mind. Run it with --mind deep");
        Ok(views)
    }

    pub fn all_as_text(views: &[(&str, Self)]) -> String {
        views.iter().map(|(name, view)| format!("{name}\n{view}")).collect::<Vec<_>>().join("\n\n")
    }

    /// `None` for a plain ruler.
    pub fn of(
        scenario: &Scenario,
        present: &PresentState,
        pending: &[QueuedCommand],
        civ: CivId,
    ) -> Option<Self> {
        let (newborn, stored) = (DeepMindState::default(), present.ruler_state(civ).deep_mind.as_deref());
        let deep_mind = stored.or(present.is_deep(scenario, civ).then_some(&newborn))?;
        let pending_kinds = || QueuedCommand::addressed_to(pending, civ).map(|it| &it.command.kind);
        let dated = |tick: &Tick, words: &StoredQuote| DatedQuote { tick: *tick, words: words.quote() };

        let mut goals: Vec<&Goal> = deep_mind.goals.iter().collect();
        goals.sort_by_key(|goal| (goal.state.min(GoalState::Done), std::cmp::Reverse(goal.since)));
        let goal = |goal: &Goal| {
            let verdict_waiting = pending_kinds().find_map(|kind| match kind {
                CommandKind::Judge(id, verdict) if *id == goal.id => Some(*verdict),
                _ => None,
            });
            GoalView { verdict_waiting, ..GoalView::of(goal) }
        };
        let facts = deep_mind.facts.iter().map(|fact| FactView {
            cause: fact.belief.cause.name(),
            effect: fact.belief.effect.name(),
            sources: fact.sources.clone(),
            retired: fact.retired,
        });
        let talks = deep_mind.talks.iter().filter_map(|talk| {
            let (message, answer) = talk.exchange.clone()?;
            let (tick, intent, is_heuristic) = (talk.tick, talk.intent, talk.is_heuristic);
            Some(TalkView { tick, message, intent, is_heuristic, answer: answer.quote() })
        });
        let traits = (deep_mind.identity.traits.iter()).map(|(deed, strength)| TraitView {
            name: SelfImage::trait_shown_by(*deed),
            strength: *strength,
        });
        let changes = (deep_mind.reflections.iter().rev()).map(|(tick, claim, rejection)| {
            IdentityChangeView { claim: dated(tick, claim), rejection: rejection.clone() }
        });
        let archive = (deep_mind.archive.iter()).map(|saved| DocumentView {
            name: saved.name.clone(),
            contents: dated(&saved.tick, &saved.words),
        });
        Some(Self {
            mood: MoodView { name: deep_mind.mood.name(), axes: deep_mind.mood },
            drives: Drive::ALL
                .map(|drive| DriveView { name: drive.name(), pressure: deep_mind.drives[drive] }),
            working_memory: deep_mind.working_memory.clone(),
            facts: facts.collect(),
            goals: goals.into_iter().map(goal).collect(),
            dreams: deep_mind.dreams.iter().rev().map(|(tick, dream)| dated(tick, dream)).collect(),
            identity: IdentityView {
                narrative: deep_mind.identity.narrative.as_ref().map(StoredQuote::quote),
                traits: traits.collect(),
                changes: changes.collect(),
            },
            talks: talks.collect(),
            waiting: pending_kinds()
                .filter_map(|kind| if let CommandKind::Say(text) = kind { Some(text.clone()) } else { None })
                .collect(),
            archive: archive.collect(),
        })
    }
}

impl GoalView {
    pub fn of(goal: &Goal) -> Self {
        Self {
            id: goal.id,
            words: goal.words.quote(),
            origin: goal.origin.to_string(),
            state: goal.state,
            is_open: goal.state.is_open(),
            tick: goal.since,
            actions: goal.actions.clone(),
            criteria: goal.criteria.iter().map(ToString::to_string).collect(),
            reason: goal.reason.clone(),
            verdict_waiting: None,
        }
    }

    /// The goal's actions and criteria, as in "DISTRIBUTE, until nobody goes hungry".
    pub fn terms(&self) -> String {
        let actions: Vec<&str> = self.actions.iter().map(|deed| deed.name()).collect();
        match self.criteria.join(" and ") {
            criteria if criteria.is_empty() => actions.join(" or "),
            criteria => format!("{}, until {criteria}", actions.join(" or ")),
        }
    }
}

impl fmt::Display for GoalView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let detail = if self.is_open { self.terms() } else { self.reason.clone() };
        write!(f, "Goal {} ({}; {}): {} ({detail})", self.id, self.state.name(), self.origin, self.words)
    }
}

/// A summary in plain text.
impl fmt::Display for DeepMindView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CLOSED_GOALS_SHOWN: usize = 3;
        let drives = self.drives.iter().map(|drive| format!("{} {:.2}", drive.name, drive.pressure));
        write!(f, "Mood: {}\nDrives: {}", self.mood.name, drives.collect::<Vec<_>>().join(", "))?;
        self.identity.narrative.iter().try_for_each(|narrative| write!(f, "\nOf itself: {narrative}"))?;
        for fact in self.facts.iter().filter(|fact| fact.retired.is_none()) {
            write!(f, "\nHolds that {} brings {}", fact.cause, fact.effect)?;
        }
        self.dreams
            .iter()
            .take(1)
            .try_for_each(|dream| write!(f, "\nDream, year {}: {}", dream.tick, dream.words))?;
        let shown = self.goals.iter().filter(|goal| goal.is_open).count() + CLOSED_GOALS_SHOWN;
        self.goals.iter().take(shown).try_for_each(|goal| write!(f, "\n{goal}"))?;
        for talk in self.talks.last().iter() {
            write!(f, "\nYou, year {}: {}\nThe ruler: {}", talk.tick, talk.message, talk.answer)?;
        }
        self.waiting.iter().try_for_each(|message| write!(f, "\nNot yet heard: {message}"))
    }
}
