//! A mind as observers see it. The window, the web page, Telegram and the terminal all show this.

use std::fmt;

use serde::Serialize;

use super::{Drive, Goal, GoalId, GoalState, Identity, Intent, Mood, Note, Psyche, Saying};
use crate::history::{Deed, Present, Queued, Quote, Verdict, Will};
use crate::world::{CivId, Scenario, Tick};

#[derive(Serialize)]
pub struct Portrait {
    pub mood: NamedMood,
    pub drives: [DriveView; 7],
    pub working_memory: Vec<Note>,
    pub facts: Vec<FactView>,
    /// Open ones first.
    pub goals: Vec<GoalView>,
    /// Newest first.
    pub dreams: Vec<Dated>,
    pub identity: IdentityView,
    pub talks: Vec<TalkView>,
    /// Messages that the ruler has yet to hear.
    pub waiting: Vec<String>,
    pub archive: Vec<DocumentView>,
}

#[derive(Serialize)]
pub struct NamedMood {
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
    pub verdict_waiting: Option<Verdict>,
}

#[derive(Serialize)]
pub struct Dated {
    pub tick: Tick,
    pub words: Quote,
}

#[derive(Serialize)]
pub struct IdentityView {
    pub narrative: Option<Quote>,
    pub traits: Vec<TraitView>,
    /// Newest first.
    pub changes: Vec<ChangeView>,
}

#[derive(Serialize)]
pub struct TraitView {
    pub name: &'static str,
    pub strength: f64,
}

#[derive(Serialize)]
pub struct ChangeView {
    #[serde(flatten)]
    pub claim: Dated,
    pub rejection: Option<String>,
}

#[derive(Serialize)]
pub struct TalkView {
    pub tick: Tick,
    pub message: String,
    pub intent: Intent,
    pub is_heuristic: bool,
    pub answer: Quote,
}

#[derive(Serialize)]
pub struct DocumentView {
    pub name: String,
    #[serde(flatten)]
    pub contents: Dated,
}

impl Portrait {
    /// Every deep ruler's, with its realm's name.
    pub fn of_all<'a>(
        scenario: &'a Scenario,
        present: &Present,
        pending: &[Queued],
    ) -> anyhow::Result<Vec<(&'a str, Self)>> {
        let portrait = |civ| Some((scenario.name_of(civ), Self::of(scenario, present, pending, civ)?));
        let portraits: Vec<_> = scenario.civs().filter_map(portrait).collect();
        anyhow::ensure!(
            !portraits.is_empty(),
            "no ruler of this world has a deep mind. Run it with --mind deep"
        );
        Ok(portraits)
    }

    pub fn all_as_text(portraits: &[(&str, Self)]) -> String {
        portraits
            .iter()
            .map(|(name, portrait)| format!("{name}\n{portrait}"))
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    /// `None` for a plain ruler.
    pub fn of(scenario: &Scenario, present: &Present, pending: &[Queued], civ: CivId) -> Option<Self> {
        let (newborn, lived) = (Psyche::default(), present.court(civ).psyche.as_deref());
        let psyche = lived.or(present.is_deep(scenario, civ).then_some(&newborn))?;
        let wills =
            || pending.iter().filter(|queued| queued.command.to.contains(&civ)).map(|it| &it.command.will);
        let dated = |tick: &Tick, words: &Saying| Dated { tick: *tick, words: words.quote() };

        let mut goals: Vec<&Goal> = psyche.goals.iter().collect();
        goals.sort_by_key(|goal| (goal.state.min(GoalState::Done), std::cmp::Reverse(goal.since)));
        let goal = |goal: &Goal| {
            let verdict_waiting = wills().find_map(|will| match will {
                Will::Judge(id, verdict) if *id == goal.id => Some(*verdict),
                _ => None,
            });
            GoalView { verdict_waiting, ..GoalView::of(goal) }
        };
        let facts = psyche.facts.iter().map(|fact| FactView {
            cause: fact.belief.cause.name(),
            effect: fact.belief.effect.name(),
            sources: fact.sources.clone(),
            retired: fact.retired,
        });
        let talks = psyche.talks.iter().filter_map(|talk| {
            let (message, answer) = talk.exchange.clone()?;
            let (tick, intent, is_heuristic) = (talk.tick, talk.intent, talk.is_heuristic);
            Some(TalkView { tick, message, intent, is_heuristic, answer: answer.quote() })
        });
        let traits = (psyche.identity.traits.iter())
            .map(|(deed, strength)| TraitView { name: Identity::trait_shown_by(*deed), strength: *strength });
        let changes = (psyche.reflections.iter().rev()).map(|(tick, claim, rejection)| ChangeView {
            claim: dated(tick, claim),
            rejection: rejection.clone(),
        });
        let archive = (psyche.archive.iter()).map(|saved| DocumentView {
            name: saved.name.clone(),
            contents: dated(&saved.tick, &saved.words),
        });
        Some(Self {
            mood: NamedMood { name: psyche.mood.name(), axes: psyche.mood },
            drives: Drive::ALL.map(|drive| DriveView { name: drive.name(), pressure: psyche.drives[drive] }),
            working_memory: psyche.working_memory.clone(),
            facts: facts.collect(),
            goals: goals.into_iter().map(goal).collect(),
            dreams: psyche.dreams.iter().rev().map(|(tick, dream)| dated(tick, dream)).collect(),
            identity: IdentityView {
                narrative: psyche.identity.narrative.as_ref().map(Saying::quote),
                traits: traits.collect(),
                changes: changes.collect(),
            },
            talks: talks.collect(),
            waiting: wills()
                .filter_map(|will| if let Will::Say(text) = will { Some(text.clone()) } else { None })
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

    /// What it takes, as in "DISTRIBUTE, until nobody goes hungry".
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

/// The gist, as plain text.
impl fmt::Display for Portrait {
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
