//! Turns rulers, their thoughts and their letters into chronicle lines.

use super::chronicle::ChronicleBuilder;
use super::{ChronicleLineKind, Letter, RealmYear};
use crate::world::{Action, CivId, Proposal, Realm, Reign, ResolvedTarget, Scenario, Tick};

/// As "Queen Averil II of Valdris", or "The ruler of Valdris" where rulers have no names.
pub fn ruler_of(scenario: &Scenario, civ: CivId, realm: &Realm) -> String {
    let ruler = realm.reign.as_ref().map_or("The ruler".into(), |reign| reign.ruler.to_string());
    format!("{ruler} of {}", scenario.name_of(civ))
}

/// As "Queen Averil II of House Wynford, 41, cautious".
pub fn describe_ruler(reign: &Reign, now: Tick) -> String {
    let temperament = if reign.ruler.about.is_none() {
        format!(", {}", reign.ruler.temperament.name())
    } else {
        String::new()
    };
    format!("{} of House {}, {}{temperament}", reign.ruler, reign.house.name, reign.age(now))
}

/// As ", and offers peace".
pub(super) fn proposal_clause(proposal: Proposal) -> String {
    proposal.verb_phrase().map(|phrase| format!(", and {phrase}")).unwrap_or_default()
}

pub fn describe_letter(scenario: &Scenario, writer: &str, record: &RealmYear, letter: &Letter) -> String {
    let verb = match record.received.iter().find(|received| received.from == letter.to) {
        Some(received) if received.forged_by.is_some() => "answers the forged letter from",
        Some(_) => "answers",
        None => "writes to",
    };
    let lie = if letter.is_lie() { " without meaning it" } else { "" };
    format!("{writer} {verb} {}{}{lie}", scenario.name_of(letter.to), proposal_clause(letter.proposal))
}

/// As " against Sorreth", to follow an action's name.
pub(super) fn target_clause(scenario: &Scenario, realm: &Realm) -> String {
    let Some(ResolvedTarget { civ, is_default }) = realm.target else { return String::new() };
    let preposition = match realm.action {
        Some(Action::Expand) => "against",
        Some(Action::Distribute) => "to",
        _ => "with",
    };
    let note = if is_default { " (drawn by lot, since the order named no possible target)" } else { "" };
    format!(" {preposition} {}{note}", scenario.name_of(civ))
}

impl ChronicleBuilder<'_> {
    pub(super) fn accession(&mut self, civ: CivId, realm: &Realm) {
        let Some(reign) = realm.reign.as_ref().filter(|reign| reign.since == self.tick) else { return };
        let (ruler, name) = (describe_ruler(reign, self.tick), self.scenario.name_of(civ));
        let fact = match realm.year {
            1 => format!("{ruler}, raises the banner of the {} over {name}", reign.house.banner),
            _ => format!("{ruler}, inherits {name}"),
        };
        self.push(Some(civ), ChronicleLineKind::Succession, fact);
    }

    pub(super) fn audiences(&mut self, civ: CivId, realm: &Realm, record: &RealmYear) {
        for audience in &record.audiences {
            let fact = format!("{} answers", ruler_of(self.scenario, civ, realm));
            self.push(Some(civ), ChronicleLineKind::Talk, fact).set_utterance(&audience.answer);
        }
    }

    pub(super) fn thought(&mut self, civ: CivId, realm: &Realm, record: &RealmYear) {
        if let Some(thought) = &record.decision.thought {
            let fact = format!("{} thinks", ruler_of(self.scenario, civ, realm));
            self.push(Some(civ), ChronicleLineKind::Thought, fact)
                .set_words(Some(thought), &record.decision.provenance);
        }
    }

    pub(super) fn letter(&mut self, civ: CivId, realm: &Realm, record: &RealmYear) {
        let (writer, decision) = (ruler_of(self.scenario, civ, realm), &record.decision);
        if let Some(letter) = &decision.letter {
            let fact = describe_letter(self.scenario, &writer, record, letter);
            self.push(Some(civ), ChronicleLineKind::Letter, fact)
                .set_words(Some(&letter.text), &decision.provenance);
        }
        if let Some(dropped) = &decision.dropped_letter {
            let fact = format!("{writer} sends no letter, because {}", dropped.reason);
            self.push(Some(civ), ChronicleLineKind::Letter, fact);
        }
    }

    pub(super) fn end_of_reign(&mut self, civ: CivId, realm: &Realm, record: &RealmYear) {
        if let Some(fact) = describe_end_of_reign(self.scenario, civ, realm, self.tick) {
            let line = self.push(Some(civ), ChronicleLineKind::Succession, fact);
            record.testament.iter().for_each(|testament| line.set_utterance(testament));
        }
    }
}

pub fn describe_end_of_reign(scenario: &Scenario, civ: CivId, realm: &Realm, now: Tick) -> Option<String> {
    let reign = realm.reign.as_ref()?;
    let (ruler, end) = (ruler_of(scenario, civ, realm), reign.end?);
    let testament = if reign.passes_to_an_heir() { ", and leaves a testament" } else { "" };
    Some(format!("{ruler}, {}, {} at {}{testament}", end.epithet, end.cause.verb_phrase(), reign.age(now)))
}
