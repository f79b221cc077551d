//! Puts what passes between realms into words.

use gilded_void_text::grouped;

use super::ChronicleLineKind;
use crate::world::{CivId, Dealing, GrainReason, Pact, PactKind, Scenario, War};

pub fn describe_dealing(scenario: &Scenario, dealing: Dealing) -> String {
    let name = |civ| scenario.name_of(civ);
    match dealing {
        Dealing::Treaty => "The realms sign a treaty".into(),
        Dealing::War(war) => format!("{}, and {} wins", describe_outbreak(scenario, war), name(war.victor)),
        Dealing::Defence { by, of } => format!("{} marches to the defence of {}", name(by), name(of)),
        Dealing::ThroneTaken { by } => format!("{} takes the Hollow Throne", name(by)),
        Dealing::ThroneVacated { .. } => "The Hollow Throne stands empty".into(),
        Dealing::PactMade { pact } => {
            let (proposer, acceptor, until) = (name(pact.proposer), name(pact.acceptor), pact.until);
            match pact.kind {
                PactKind::Peace => format!("{proposer} and {acceptor} swear peace until year {until}"),
                PactKind::Alliance => {
                    format!("{proposer} and {acceptor} swear an alliance until year {until}")
                }
                PactKind::Debt => format!("{proposer} is in debt to {acceptor} until year {until}"),
                PactKind::Tribute => {
                    format!("{acceptor} agrees to pay {proposer} tribute until year {until}")
                }
            }
        }
        Dealing::PactKept { pact } => format!("The {} ends, unbroken", pact_name(scenario, pact)),
        Dealing::Betrayal { by, pact } => {
            format!("{} breaks faith, and ends the {}", name(by), pact_name(scenario, pact))
        }
        Dealing::Grain { from, to, sacks: 0, .. } => {
            format!("{} has no grain to send to {}", name(from), name(to))
        }
        Dealing::Grain { from, to, sacks, reason } => {
            let (from, to, sacks) = (name(from), name(to), grouped(sacks));
            match reason {
                GrainReason::Gift => format!("{from} gives {to} {sacks} sacks of grain"),
                GrainReason::Aid => format!("{from} answers the plea of {to} with {sacks} sacks of grain"),
                GrainReason::Tribute => format!("{from} pays {to} {sacks} sacks in tribute"),
                GrainReason::Plunder => format!("{to} carries off {sacks} sacks from {from}"),
            }
        }
        Dealing::LetterLost { from, to } => {
            format!("A letter from {} never reaches {}", name(from), name(to))
        }
    }
}

fn describe_outbreak(scenario: &Scenario, war: War) -> String {
    let name = |civ| scenario.name_of(civ);
    match war.attacker {
        Some(civ) if war.betrayal => format!("{} betrays {}", name(civ), name(war.foe_of(civ))),
        Some(civ) => format!("{} makes war on {}", name(civ), name(war.foe_of(civ))),
        None if scenario.realms.len() == 2 => "Both realms march to war".into(),
        None => format!("{} and {} march against each other", name(war.victor), name(war.loser)),
    }
}

/// As "peace between Valdris and Sorreth".
fn pact_name(scenario: &Scenario, pact: Pact) -> String {
    let (proposer, acceptor) = (scenario.name_of(pact.proposer), scenario.name_of(pact.acceptor));
    match pact.kind {
        PactKind::Peace | PactKind::Alliance => {
            format!("{} between {proposer} and {acceptor}", pact.kind.name())
        }
        PactKind::Debt => format!("debt of {proposer} to {acceptor}"),
        PactKind::Tribute => format!("tribute of {acceptor} to {proposer}"),
    }
}

/// A standing pact as one party sees it, for a card or a status message.
pub fn describe_pact(scenario: &Scenario, pact: Pact, civ: CivId) -> String {
    let relation = match (pact.kind, civ == pact.proposer) {
        (PactKind::Peace, _) => "Peace with",
        (PactKind::Alliance, _) => "Allied with",
        (PactKind::Debt, true) => "In debt to",
        (PactKind::Debt, false) => "Owed by",
        (PactKind::Tribute, true) => "Paid tribute by",
        (PactKind::Tribute, false) => "Pays tribute to",
    };
    format!("{relation} {} until year {}", scenario.name_of(pact.partner_of(civ)), pact.until)
}

/// The realm that a dealing's line belongs to, and the kind of line.
pub(super) fn classify_dealing(dealing: Dealing) -> (Option<CivId>, ChronicleLineKind) {
    match dealing {
        Dealing::Treaty => (None, ChronicleLineKind::Treaty),
        Dealing::War(war) => (war.attacker, ChronicleLineKind::War),
        Dealing::Defence { by, .. } => (Some(by), ChronicleLineKind::War),
        Dealing::ThroneTaken { by } | Dealing::ThroneVacated { by } => (Some(by), ChronicleLineKind::Throne),
        Dealing::PactMade { .. } | Dealing::PactKept { .. } => (None, ChronicleLineKind::Pact),
        Dealing::Betrayal { by, .. } => (Some(by), ChronicleLineKind::Betrayal),
        Dealing::Grain { from, .. } => (Some(from), ChronicleLineKind::Grain),
        Dealing::LetterLost { .. } => (None, ChronicleLineKind::Tampering),
    }
}
