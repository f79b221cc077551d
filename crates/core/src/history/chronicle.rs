//! Turns events into chronicle lines. The terminal and the window both show these, so a text is
//! labelled the same way everywhere.

use std::fmt;

use gilded_void_text::grouped;

use super::court_lines::{proposal_clause, ruler_of, target_clause};
use super::dealing_lines::{classify_dealing, describe_dealing};
use super::deep_mind::DeepMindYear;
use super::plain_words::{describe_deed, describe_fortunes, quoted_law};
use super::{CommandKind, EchoForm, Event, Law, LawVerdict, Provenance, Quote, RealmYear, Utterance, Year};
use crate::world::{ArchitectAct, CivId, Dealing, Realm, Scenario, Tick};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChronicleLineKind {
    Architect,
    Birth,
    Dread,
    Fortune,
    Petition,
    /// A ruler's answer to a new law.
    Answer,
    Decision,
    Creed,
    /// A law is kept, or deeds cannot show whether it is.
    Verdict,
    /// A law is broken.
    Defiance,
    Death,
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
    /// A ruler's private thought.
    Thought,
    Letter,
    /// The Architect forges or stops a letter.
    Tampering,
    Pact,
    Betrayal,
    Grain,
    /// A reign begins or ends.
    Succession,
}

impl ChronicleLineKind {
    /// Whether it belongs in a list of the rulers' correspondence.
    pub fn is_correspondence(self) -> bool {
        matches!(
            self,
            Self::Thought | Self::Letter | Self::Tampering | Self::Pact | Self::Betrayal | Self::Grain
        )
    }
}

/// One line: what happened in the program's words, then any words that a mind spoke.
#[derive(Debug, Clone, PartialEq)]
pub struct ChronicleLine {
    pub tick: Tick,
    pub civ: Option<CivId>,
    pub kind: ChronicleLineKind,
    pub fact: String,
    /// The same fact in everyday words, if it has the rules' own names, a law's number or a measure.
    pub plain_fact: Option<String>,
    pub words: Option<String>,
    pub provenance: Option<Provenance>,
}

impl ChronicleLine {
    pub fn quote(&self) -> Option<Quote> {
        Some(Quote::of(self.words.as_deref(), self.provenance.as_ref()?))
    }

    pub(super) fn set_words(&mut self, words: Option<&String>, provenance: &Provenance) {
        self.words = words.cloned();
        self.provenance = Some(provenance.clone());
    }

    pub(super) fn set_utterance(&mut self, utterance: &Utterance) {
        self.set_words(utterance.text.as_ref(), &utterance.provenance);
    }
}

/// As one line of plain text.
impl fmt::Display for ChronicleLine {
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

/// The lines that describe an event.
pub fn chronicle_lines(scenario: &Scenario, event: &Event) -> Vec<ChronicleLine> {
    let mut builder = ChronicleBuilder { scenario, tick: event.tick(), lines: Vec::new() };
    match event {
        Event::Founded(_) | Event::Cast(_) => {}
        Event::Year(year) => builder.year(year),
        Event::Narration(narration) => {
            for (civ, realm) in scenario.civs().zip(&narration.realms) {
                let name = scenario.name_of(civ);
                builder
                    .push(Some(civ), ChronicleLineKind::Chronicle, format!("In {name}"))
                    .set_utterance(&realm.chronicle);
                if let Some(echo) = &realm.echo {
                    let form = match echo.form {
                        EchoForm::Diary => "writes in a diary",
                        EchoForm::Prayer => "prays",
                        EchoForm::Letter => "writes a letter",
                    };
                    let fact = format!("{}, {} of {name}, {form}", echo.citizen, echo.trade);
                    builder.push(Some(civ), ChronicleLineKind::Echo, fact).set_utterance(&echo.words);
                }
            }
        }
    }
    builder.lines
}

pub(super) struct ChronicleBuilder<'a> {
    pub scenario: &'a Scenario,
    pub tick: Tick,
    lines: Vec<ChronicleLine>,
}

impl ChronicleBuilder<'_> {
    pub fn push(&mut self, civ: Option<CivId>, kind: ChronicleLineKind, fact: String) -> &mut ChronicleLine {
        self.lines.push_mut(ChronicleLine {
            tick: self.tick,
            civ,
            kind,
            fact,
            plain_fact: None,
            words: None,
            provenance: None,
        })
    }

    fn year(&mut self, year: &Year) {
        for queued in &year.commands {
            let names = queued.command.names(self.scenario);
            let fact = match &queued.command.kind {
                CommandKind::Decree(text) => format!("The Architect gives {names} law {}: {text}", queued.id),
                CommandKind::Repeal(law) => format!("The Architect repeals law {law} in {names}"),
                CommandKind::Act(ArchitectAct::Strike) => {
                    format!("The Architect strikes at the ruler of {names}")
                }
                CommandKind::Act(act) => format!("The Architect wills {} on {names}", act.name()),
                CommandKind::Say(text) => format!("The Architect says to {names}: {text}"),
                CommandKind::Forge { from, proposal, text } => {
                    let (from, proposal) = (self.scenario.name_of(*from), proposal_clause(*proposal));
                    let fact =
                        format!("The Architect forges a letter from {from} to {names}{proposal}: {text}");
                    self.push(None, ChronicleLineKind::Tampering, fact);
                    continue;
                }
                CommandKind::Intercept => format!("The Architect watches the road to {names}"),
                // The line for `MindStep::Judged` reports this.
                CommandKind::Judge(..) => continue,
            };
            self.push(None, ChronicleLineKind::Architect, fact).plain_fact = match &queued.command.kind {
                CommandKind::Decree(text) => Some(format!("The Architect gives {names} a law: {text}")),
                CommandKind::Repeal(_) => Some(format!("The Architect repeals a law in {names}")),
                _ => None,
            };
        }
        let (opening, closing): (Vec<Dealing>, Vec<_>) =
            year.world.dealings.iter().partition(|it| it.opens_the_year());
        opening.into_iter().for_each(|dealing| self.dealing(dealing));
        for civ in year.world.civs() {
            self.before_dealings(civ, year);
        }
        closing.into_iter().for_each(|dealing| self.dealing(dealing));
        for civ in year.world.civs() {
            self.after_dealings(civ, year.world.realm(civ), year.realm(civ));
        }
    }

    fn before_dealings(&mut self, civ: CivId, year: &Year) {
        let (name, realm, record) = (self.scenario.name_of(civ), year.world.realm(civ), year.realm(civ));
        if realm.year == 1 {
            if realm.era > 1 {
                self.push(
                    Some(civ),
                    ChronicleLineKind::Birth,
                    format!("{name} is reborn, in its era {}", realm.era),
                );
            }
            for dread in &record.dread {
                self.push(
                    Some(civ),
                    ChronicleLineKind::Dread,
                    format!("A dread stirs in {name}: {}", dread.text),
                );
            }
        }
        self.accession(civ, realm);
        if let Some(plain_fact) = describe_fortunes(name, realm) {
            // Exports of format 1 have this wording.
            let famine = (realm.hunger > 0.0)
                .then(|| format!("famine; {} die this year", grouped(realm.deaths.into())));
            let conditions: Vec<String> =
                realm.fortunes.iter().map(|it| it.name().into()).chain(famine).collect();
            let fact = format!("{name} meets {}", conditions.join(", "));
            self.push(Some(civ), ChronicleLineKind::Fortune, fact).plain_fact = Some(plain_fact);
        }
        let (before, after) =
            record.inner.as_ref().map_or_else(Default::default, DeepMindYear::split_at_decision);
        self.steps(civ, before);
        self.audiences(civ, realm, record);
        self.decision(civ, year);
        self.letter(civ, realm, record);
        self.steps(civ, after);
    }

    /// The petition, and all that the ruler said.
    fn decision(&mut self, civ: CivId, year: &Year) {
        let (realm, record) = (year.world.realm(civ), year.realm(civ));
        let (name, decision) = (self.scenario.name_of(civ), &record.decision);
        if let Some(petition) = &record.petition {
            self.push(Some(civ), ChronicleLineKind::Petition, format!("At the court of {name}, {petition}"));
        }
        self.thought(civ, realm, record);
        let mut speaker = name.to_owned();
        if decision.answer.is_some() {
            self.push(Some(civ), ChronicleLineKind::Answer, format!("{name} answers the law"))
                .set_words(decision.answer.as_ref(), &decision.provenance);
        } else if record.laws.iter().any(|law| law.tick == self.tick) {
            speaker += " answers the law";
        }
        let mislabel = decision.declared().filter(|declared| *declared != decision.deed());
        let mislabel = mislabel.map(|declared| format!(" (declared {declared})")).unwrap_or_default();
        let fact =
            format!("{speaker}, {}{}{mislabel}", decision.heading(), target_clause(self.scenario, realm));
        let plain_fact = format!("{name} {}", describe_deed(self.scenario, &year.world, civ, decision));
        let line = self.push(Some(civ), ChronicleLineKind::Decision, fact);
        line.plain_fact = Some(plain_fact);
        line.set_words(decision.text.as_ref(), &decision.provenance);
        if decision.creed.is_some() {
            self.push(Some(civ), ChronicleLineKind::Creed, format!("{name} believes"))
                .set_words(decision.creed.as_ref(), &decision.provenance);
        }
        if let Some(overruled) = &decision.overruled {
            self.push(
                Some(civ),
                ChronicleLineKind::Safety,
                format!("In {name}, {overruled} [{}]", overruled.path.name()),
            );
        }
    }

    /// Only a verdict that is new this year gets a line.
    fn verdict(&mut self, civ: CivId, law: &Law) {
        let name = self.scenario.name_of(civ);
        let (kind, subject) = match law.verdict {
            Some(LawVerdict::Kept { since }) if since == self.tick => {
                (ChronicleLineKind::Verdict, format!("{name} keeps"))
            }
            Some(LawVerdict::Broken { year }) if year == self.tick => {
                (ChronicleLineKind::Defiance, format!("{name} breaks"))
            }
            Some(LawVerdict::CannotTell) if law.tick == self.tick => {
                (ChronicleLineKind::Verdict, format!("Deeds cannot tell whether {name} keeps"))
            }
            _ => return,
        };
        let text =
            if kind == ChronicleLineKind::Defiance { format!(": {}", law.text) } else { String::new() };
        self.push(Some(civ), kind, format!("{subject} law {}{text}", law.id)).plain_fact =
            Some(format!("{subject} the law {}", quoted_law(law)));
    }

    fn dealing(&mut self, dealing: Dealing) {
        let (civ, kind) = classify_dealing(dealing);
        self.push(civ, kind, describe_dealing(self.scenario, dealing));
    }

    fn after_dealings(&mut self, civ: CivId, realm: &Realm, record: &RealmYear) {
        let name = self.scenario.name_of(civ);
        record.laws.iter().for_each(|law| self.verdict(civ, law));
        for death in &record.deaths {
            self.push(Some(civ), ChronicleLineKind::Death, format!("In {name}, {death}"));
        }
        for effect in &record.law_effects {
            let show = |drift: Option<f64>| drift.map_or("unmeasured".into(), |drift| format!("{drift:.2}"));
            let (then, later) = (show(effect.law.drift_then), show(effect.drift_later));
            let fact = format!(
                "Ten years after law {}, drift in {name} has gone from {then} to {later}",
                effect.law.id
            );
            self.push(Some(civ), ChronicleLineKind::Architect, fact).plain_fact =
                Some(format!("Ten years have passed in {name} since the law {}", quoted_law(&effect.law)));
        }
        if let Some(decisions) = &record.breakthrough {
            self.push(
                Some(civ),
                ChronicleLineKind::Breakthrough,
                format!("{name} has an Esoteric Breakthrough"),
            )
            .set_words(Some(&decisions.join(" / ")), &record.decision.provenance);
        }
        if let Some(prayer) = &record.prayer {
            self.push(
                Some(civ),
                ChronicleLineKind::Prayer,
                format!("{} prays", ruler_of(self.scenario, civ, realm)),
            )
            .set_utterance(prayer);
        }
        self.end_of_reign(civ, realm, record);
        if let Some(fall) = &record.fall {
            let ancestor = &fall.ancestor;
            let fact =
                format!("{name} falls to {} in year {} of its era", ancestor.cause.name(), ancestor.years);
            self.push(Some(civ), ChronicleLineKind::Collapse, fact)
                .set_words(ancestor.narrative.as_ref(), &fall.provenance);
        }
    }
}
