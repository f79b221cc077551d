//! Events as lines of the chronicle. The terminal and the window both show these, so a text is
//! labelled the same way everywhere.

use std::fmt;

use super::psyche::InnerYear;
use super::{EchoForm, Event, Provenance, Quote, RealmYear, Utterance, Will, Year};
use crate::text::grouped;
use crate::world::{CivId, Dealing, Scenario, Tick};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TidingKind {
    Architect,
    Birth,
    Dread,
    Fortune,
    Decision,
    Creed,
    War,
    Treaty,
    Throne,
    Prayer,
    Breakthrough,
    Collapse,
    Chronicle,
    Echo,
    Dream,
    Goal,
    Talk,
    Mind,
    Safety,
}

/// One line: what happened in the program's words, then any words that a mind spoke.
#[derive(Debug, Clone, PartialEq)]
pub struct Tiding {
    pub tick: Tick,
    pub civ: Option<CivId>,
    pub kind: TidingKind,
    pub fact: String,
    pub words: Option<String>,
    pub provenance: Option<Provenance>,
}

impl Tiding {
    pub fn quote(&self) -> Option<Quote> {
        Some(Quote::of(self.words.as_deref(), self.provenance.as_ref()?))
    }

    pub(super) fn quoting(&mut self, words: Option<&String>, provenance: &Provenance) {
        self.words = words.cloned();
        self.provenance = Some(provenance.clone());
    }

    pub(super) fn uttering(&mut self, utterance: &Utterance) {
        self.quoting(utterance.text.as_ref(), &utterance.provenance);
    }
}

/// As one line of plain text.
impl fmt::Display for Tiding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.fact,
            self.provenance.as_ref().map_or("", |provenance| provenance.path.tag())
        )?;
        match (&self.words, self.provenance.as_ref().and_then(|provenance| provenance.rejected.last())) {
            (Some(words), _) => write!(f, ": {words}"),
            (None, Some(rejected)) => write!(f, " ({})", rejected.reason),
            (None, None) => Ok(()),
        }
    }
}

/// The lines that tell an event.
pub fn tidings(scenario: &Scenario, event: &Event) -> Vec<Tiding> {
    let mut teller = Teller { scenario, tick: event.tick(), lines: Vec::new() };
    match event {
        Event::Founded(_) | Event::Cast(_) => {}
        Event::Year(year) => teller.year(year),
        Event::Narration(narration) => {
            for (civ, realm) in scenario.civs().zip(&narration.realms) {
                let name = scenario.name_of(civ);
                teller
                    .tell(Some(civ), TidingKind::Chronicle, format!("In {name}"))
                    .uttering(&realm.chronicle);
                if let Some(echo) = &realm.echo {
                    let form = match echo.form {
                        EchoForm::Diary => "writes in a diary",
                        EchoForm::Prayer => "prays",
                        EchoForm::Letter => "writes a letter",
                    };
                    let fact = format!("{}, {} of {name}, {form}", echo.citizen, echo.trade);
                    teller.tell(Some(civ), TidingKind::Echo, fact).uttering(&echo.words);
                }
            }
        }
    }
    teller.lines
}

pub(super) fn told(scenario: &Scenario, dealing: Dealing) -> String {
    let name = |civ| scenario.name_of(civ);
    match dealing {
        Dealing::Treaty => "The realms sign a treaty".into(),
        Dealing::War { attacker, victor, betrayal } => {
            let start = match attacker {
                Some(civ) if betrayal => format!("{} betrays {}", name(civ), name(civ.rival())),
                Some(civ) => format!("{} makes war on {}", name(civ), name(civ.rival())),
                None => "Both realms march to war".into(),
            };
            format!("{start}, and {} wins", name(victor))
        }
        Dealing::ThroneTaken { by } => format!("{} takes the Hollow Throne", name(by)),
        Dealing::ThroneVacated { .. } => "The Hollow Throne stands empty".into(),
    }
}

pub(super) struct Teller<'a> {
    pub scenario: &'a Scenario,
    tick: Tick,
    lines: Vec<Tiding>,
}

impl Teller<'_> {
    pub fn tell(&mut self, civ: Option<CivId>, kind: TidingKind, fact: String) -> &mut Tiding {
        self.lines.push_mut(Tiding { tick: self.tick, civ, kind, fact, words: None, provenance: None })
    }

    fn year(&mut self, year: &Year) {
        for queued in &year.commands {
            let names = queued.command.names(self.scenario);
            let fact = match &queued.command.will {
                Will::Decree(text) => format!("The Architect gives {names} law {}: {text}", queued.id),
                Will::Repeal(law) => format!("The Architect repeals law {law} in {names}"),
                Will::Act(act) => format!("The Architect wills {} on {names}", act.name()),
                Will::Say(text) => format!("The Architect says to {names}: {text}"),
                // The goal's own line tells of it.
                Will::Judge(..) => continue,
            };
            self.tell(None, TidingKind::Architect, fact);
        }
        for civ in year.world.civs() {
            self.spring(civ, year);
        }
        for dealing in &year.world.dealings {
            self.dealing(*dealing);
        }
        for civ in year.world.civs() {
            self.reckoning(civ, year.realm(civ));
        }
    }

    fn spring(&mut self, civ: CivId, year: &Year) {
        let (name, realm, record) = (self.scenario.name_of(civ), year.world.realm(civ), year.realm(civ));
        if realm.year == 1 {
            if realm.era > 1 {
                self.tell(
                    Some(civ),
                    TidingKind::Birth,
                    format!("{name} is reborn, in its era {}", realm.era),
                );
            }
            for dread in &record.dread {
                self.tell(Some(civ), TidingKind::Dread, format!("A dread stirs in {name}: {}", dread.text));
            }
        }
        let mut woes: Vec<String> = realm.fortunes.iter().map(|fortune| fortune.name().to_owned()).collect();
        if realm.hunger > 0.0 {
            woes.push(format!("famine; {} die this year", grouped(realm.deaths.into())));
        }
        if !woes.is_empty() {
            self.tell(Some(civ), TidingKind::Fortune, format!("{name} meets {}", woes.join(", ")));
        }
        let (waking, after) =
            record.inner.as_ref().map_or_else(Default::default, InnerYear::around_the_decision);
        self.steps(civ, waking);
        let decision = &record.decision;
        let answering =
            if record.laws.iter().any(|law| law.tick == year.tick) { " answers the law" } else { "" };
        self.tell(Some(civ), TidingKind::Decision, format!("{name}{answering}, {}", decision.heading()))
            .quoting(decision.text.as_ref(), &decision.provenance);
        if decision.creed.is_some() {
            self.tell(Some(civ), TidingKind::Creed, format!("{name} believes"))
                .quoting(decision.creed.as_ref(), &decision.provenance);
        }
        if let Some(overruled) = &decision.overruled {
            self.tell(
                Some(civ),
                TidingKind::Safety,
                format!("In {name}, {overruled} [{}]", overruled.path.name()),
            );
        }
        self.steps(civ, after);
    }

    fn dealing(&mut self, dealing: Dealing) {
        let (civ, kind) = match dealing {
            Dealing::Treaty => (None, TidingKind::Treaty),
            Dealing::War { attacker, .. } => (attacker, TidingKind::War),
            Dealing::ThroneTaken { by } | Dealing::ThroneVacated { by } => (Some(by), TidingKind::Throne),
        };
        self.tell(civ, kind, told(self.scenario, dealing));
    }

    fn reckoning(&mut self, civ: CivId, record: &RealmYear) {
        let name = self.scenario.name_of(civ);
        for effect in &record.law_effects {
            let show = |drift: Option<f64>| drift.map_or("unmeasured".into(), |drift| format!("{drift:.2}"));
            let (then, later) = (show(effect.law.drift_then), show(effect.drift_later));
            let fact = format!(
                "Ten years after law {}, drift in {name} has gone from {then} to {later}",
                effect.law.id
            );
            self.tell(Some(civ), TidingKind::Architect, fact);
        }
        if let Some(decisions) = &record.breakthrough {
            self.tell(Some(civ), TidingKind::Breakthrough, format!("{name} has an Esoteric Breakthrough"))
                .quoting(Some(&decisions.join(" / ")), &record.decision.provenance);
        }
        if let Some(prayer) = &record.prayer {
            self.tell(Some(civ), TidingKind::Prayer, format!("The ruler of {name} prays")).uttering(prayer);
        }
        if let Some(fall) = &record.fall {
            let ancestor = &fall.ancestor;
            let fact =
                format!("{name} falls to {} in year {} of its era", ancestor.cause.name(), ancestor.years);
            self.tell(Some(civ), TidingKind::Collapse, fact)
                .quoting(ancestor.narrative.as_ref(), &fall.provenance);
        }
    }
}
