//! The years that make a story. Films, the idle camera and the exported chronicle choose from these.

use super::{Annals, MarkKind, Provenance, Quote, Will, Year};
use crate::text::grouped;
use crate::world::{CivId, Dealing, Scenario, Tick};

/// In the order in which they happen within a year.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    Rebirth,
    /// A rebirth with a dread in it.
    Dread,
    Dream,
    Act,
    Decree,
    /// The first of an era.
    Famine,
    /// An ordinary year.
    Reign,
    Onset,
    War,
    Throne,
    Breakthrough,
    Prayer,
    Collapse,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TurningPoint {
    pub tick: Tick,
    pub civ: CivId,
    pub era: u32,
    pub turn: Turn,
    /// In the program's words.
    pub fact: String,
    /// What was put into the ruler's prompt: a law, or a dread.
    pub inscription: Option<String>,
    /// What the ruler said.
    pub quote: Option<Quote>,
}

/// Each realm's turning points in a year, which `annals` must already hold.
pub fn turning_points(scenario: &Scenario, annals: &Annals, year: &Year) -> Vec<TurningPoint> {
    let mut points: Vec<_> =
        year.world.civs().flat_map(|civ| of_realm(scenario, annals, year, civ)).collect();
    points.sort_by_key(|point| point.turn);
    points
}

fn of_realm(scenario: &Scenario, annals: &Annals, year: &Year, civ: CivId) -> Vec<TurningPoint> {
    let (name, realm, record) = (scenario.name_of(civ), year.world.realm(civ), year.realm(civ));
    let said = |words: &Option<String>, provenance: &Provenance| {
        words.as_deref().map(|words| Quote::of(Some(words), provenance))
    };
    let decision = &record.decision;
    let (order, creed) =
        (said(&decision.text, &decision.provenance), said(&decision.creed, &decision.provenance));
    let mut points = Vec::new();
    let mut turn = |turn, fact: String, inscription: Option<&String>, quote: &Option<Quote>| {
        let (inscription, quote) = (inscription.cloned(), quote.clone());
        points.push(TurningPoint { tick: year.tick, civ, era: realm.era, turn, fact, inscription, quote });
    };

    match record.dread.first().filter(|_| realm.year == 1) {
        Some(dread) => turn(Turn::Dread, format!("{name} is reborn with a dread"), Some(&dread.text), &None),
        None if realm.year == 1 && realm.era > 1 => {
            turn(Turn::Rebirth, format!("{name} is reborn"), None, &creed)
        }
        None if decision.chosen().is_none() => {
            turn(Turn::Reign, format!("A year goes by in {name}"), None, &None)
        }
        None => turn(Turn::Reign, format!("{name} chooses to {}", decision.heading()), None, &order),
    }
    if let Some(dream) = record.dream().filter(|dream| dream.text.is_some()) {
        turn(Turn::Dream, format!("The ruler of {name} dreams"), None, &Some(dream.quote()));
    }
    for queued in year.commands.iter().filter(|queued| queued.command.to.contains(&civ)) {
        match &queued.command.will {
            Will::Decree(law) => {
                turn(Turn::Decree, format!("The Architect gives {name} a law"), Some(law), &order)
            }
            Will::Act(act) => {
                turn(Turn::Act, format!("The Architect wills {} on {name}", act.name()), None, &order)
            }
            Will::Repeal(_) | Will::Say(_) | Will::Judge(..) => {}
        }
    }
    if annals
        .era_until(civ, year.tick)
        .split_last()
        .is_some_and(|(now, before)| now.is_hungry && !before.iter().rev().any(|point| point.is_hungry))
    {
        let fact = format!("Famine in {name}: {} die this year", grouped(realm.deaths.into()));
        turn(Turn::Famine, fact, None, &order);
    }
    if annals.is_marked(year.tick, civ, MarkKind::Onset) {
        turn(Turn::Onset, format!("The creed of {name} drifts in its wording"), None, &creed);
    }
    for dealing in &year.world.dealings {
        let fact = || super::tidings::told(scenario, *dealing);
        match *dealing {
            war if war.is_war_of(civ) => turn(Turn::War, fact(), None, &order),
            Dealing::ThroneTaken { by } if by == civ => turn(Turn::Throne, fact(), None, &creed),
            _ => {}
        }
    }
    if record.breakthrough.is_some() {
        turn(Turn::Breakthrough, format!("{name} has an Esoteric Breakthrough"), None, &order);
    }
    if let Some(prayer) = &record.prayer {
        turn(
            Turn::Prayer,
            format!("The ruler of {name} prays"),
            None,
            &said(&prayer.text, &prayer.provenance),
        );
    }
    if let Some(fall) = &record.fall {
        let fact = format!("{name} falls to {}", fall.ancestor.cause.name());
        turn(Turn::Collapse, fact, None, &said(&fall.ancestor.narrative, &fall.provenance));
    }
    points
}
