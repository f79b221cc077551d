//! Finds a year's notable events. The idle camera and the exported chronicle choose from these.

use gilded_void_text::grouped;

use super::court_lines::{describe_end_of_reign, describe_letter, ruler_of};
use super::dealing_lines::describe_dealing;
use super::{CommandKind, HistoryOverview, Provenance, QueuedCommand, Quote, TimelineMarkKind, Year};
use crate::world::{ArchitectAct, CivId, Dealing, Proposal, Scenario, Tick};

/// In the order in which they happen within a year.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TurningPointKind {
    Rebirth,
    /// A rebirth with a dread in it.
    Dread,
    Dream,
    Act,
    Decree,
    /// A ruler reads a forged letter.
    Forgery,
    Pact,
    /// The first famine of an era.
    Famine,
    /// An ordinary year.
    Reign,
    Onset,
    /// A letter with a proposal in it.
    Letter,
    Betrayal,
    War,
    Throne,
    Breakthrough,
    Prayer,
    Succession,
    Collapse,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TurningPoint {
    pub tick: Tick,
    pub civ: CivId,
    pub era: u32,
    pub kind: TurningPointKind,
    /// What happened, in the program's words.
    pub fact: String,
    /// What was put into the ruler's prompt: a law, or a dread.
    pub inscription: Option<String>,
    /// What the ruler said.
    pub quote: Option<Quote>,
}

/// Each realm's turning points in `year`, which must already have been applied to `overview`.
pub fn turning_points(scenario: &Scenario, overview: &HistoryOverview, year: &Year) -> Vec<TurningPoint> {
    let mut points: Vec<_> =
        year.world.civs().flat_map(|civ| of_realm(scenario, overview, year, civ)).collect();
    points.sort_by_key(|point| point.kind);
    points
}

fn of_realm(scenario: &Scenario, overview: &HistoryOverview, year: &Year, civ: CivId) -> Vec<TurningPoint> {
    let (name, realm, record) = (scenario.name_of(civ), year.world.realm(civ), year.realm(civ));
    let quote_of = |words: &Option<String>, provenance: &Provenance| {
        words.as_deref().map(|words| Quote::of(Some(words), provenance))
    };
    let decision = &record.decision;
    let (order, creed) =
        (quote_of(&decision.text, &decision.provenance), quote_of(&decision.creed, &decision.provenance));
    let mut points = Vec::new();
    let mut push = |kind, fact: String, inscription: Option<&String>, quote: &Option<Quote>| {
        let (inscription, quote) = (inscription.cloned(), quote.clone());
        points.push(TurningPoint { tick: year.tick, civ, era: realm.era, kind, fact, inscription, quote });
    };

    match record.dread.first().filter(|_| realm.year == 1) {
        Some(dread) => {
            push(TurningPointKind::Dread, format!("{name} is reborn with a dread"), Some(&dread.text), &None)
        }
        None if realm.year == 1 && realm.era > 1 => {
            push(TurningPointKind::Rebirth, format!("{name} is reborn"), None, &creed)
        }
        None if decision.chosen().is_none() => {
            push(TurningPointKind::Reign, format!("A year goes by in {name}"), None, &None)
        }
        None => {
            push(TurningPointKind::Reign, format!("{name} chooses to {}", decision.heading()), None, &order)
        }
    }
    if let Some(dream) = record.dream().filter(|dream| dream.text.is_some()) {
        push(TurningPointKind::Dream, format!("The ruler of {name} dreams"), None, &Some(dream.quote()));
    }
    for queued in QueuedCommand::addressed_to(&year.commands, civ) {
        match &queued.command.kind {
            CommandKind::Decree(law) => {
                push(TurningPointKind::Decree, format!("The Architect gives {name} a law"), Some(law), &order)
            }
            CommandKind::Forge { from, text, .. } => {
                let fact =
                    format!("The Architect writes to {name} in the name of {}", scenario.name_of(*from));
                let answer =
                    decision.letter.as_ref().filter(|letter| letter.to == *from).map(|it| it.text.clone());
                push(TurningPointKind::Forgery, fact, Some(text), &quote_of(&answer, &decision.provenance))
            }
            // The ruler's death tells of this.
            CommandKind::Act(ArchitectAct::Strike) => {}
            CommandKind::Act(act) => push(
                TurningPointKind::Act,
                format!("The Architect wills {} on {name}", act.name()),
                None,
                &order,
            ),
            CommandKind::Repeal(_)
            | CommandKind::Say(_)
            | CommandKind::Judge(..)
            | CommandKind::Intercept => {}
        }
    }
    if overview
        .era_until(civ, year.tick)
        .split_last()
        .is_some_and(|(now, before)| now.is_hungry && !before.iter().rev().any(|metrics| metrics.is_hungry))
    {
        let fact = format!("Famine in {name}: {} die this year", grouped(realm.deaths.into()));
        push(TurningPointKind::Famine, fact, None, &order);
    }
    if overview.is_marked(year.tick, civ, TimelineMarkKind::Onset) {
        push(TurningPointKind::Onset, format!("The creed of {name} drifts in its wording"), None, &creed);
    }
    if let Some(letter) = decision.letter.as_ref().filter(|letter| letter.proposal != Proposal::None) {
        let fact = describe_letter(scenario, &ruler_of(scenario, civ, realm), record, letter);
        push(
            TurningPointKind::Letter,
            fact,
            None,
            &Some(Quote::of(Some(&letter.text), &decision.provenance)),
        );
    }
    for dealing in &year.world.dealings {
        let fact = || describe_dealing(scenario, *dealing);
        match *dealing {
            war if war.is_war_of(civ) => push(TurningPointKind::War, fact(), None, &order),
            Dealing::ThroneTaken { by } if by == civ => push(TurningPointKind::Throne, fact(), None, &creed),
            Dealing::PactMade { pact } if pact.proposer == civ => {
                push(TurningPointKind::Pact, fact(), None, &None)
            }
            Dealing::Betrayal { by, .. } if by == civ => push(
                TurningPointKind::Betrayal,
                fact(),
                None,
                &quote_of(&decision.thought, &decision.provenance),
            ),
            _ => {}
        }
    }
    if let (Some(testament), Some(fact)) =
        (&record.testament, describe_end_of_reign(scenario, civ, realm, year.tick))
    {
        push(TurningPointKind::Succession, fact, None, &quote_of(&testament.text, &testament.provenance));
    }
    if record.breakthrough.is_some() {
        push(TurningPointKind::Breakthrough, format!("{name} has an Esoteric Breakthrough"), None, &order);
    }
    if let Some(prayer) = &record.prayer {
        push(
            TurningPointKind::Prayer,
            format!("The ruler of {name} prays"),
            None,
            &quote_of(&prayer.text, &prayer.provenance),
        );
    }
    if let Some(fall) = &record.fall {
        let fact = format!("{name} falls to {}", fall.ancestor.cause.name());
        push(TurningPointKind::Collapse, fact, None, &quote_of(&fall.ancestor.narrative, &fall.provenance));
    }
    points
}
