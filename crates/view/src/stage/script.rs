//! Turns a year into scenes, in the order in which it happened.

use gilded_void_core::history::{
    CommandKind, Founding, LawVerdict, QueuedCommand, Year, YearView, describe_dealing, describe_deed,
    describe_end_of_reign, describe_fortunes, describe_letter, ruler_of,
};
use gilded_void_core::world::{CivId, Dealing, GrainReason, Proposal, Scenario};

use super::beat::LineStyle::{Architect, Fact, Speech, Thought};
use super::beat::{Beat, BeatKind};
use crate::wording::{architect_deed, changes, effects_of_order};

/// Beats that are played together or not at all.
pub struct Scene {
    pub beats: Vec<Beat>,
    pub importance: Importance,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Slight,
    Ordinary,
    Notable,
    /// Played even if the year then runs long.
    Vital,
}

struct ScriptWriter<'a> {
    founding: &'a Founding,
    year_view: &'a YearView,
    year: &'a Year,
    scenes: Vec<Scene>,
}

pub fn scenes(founding: &Founding, year_view: &YearView) -> Vec<Scene> {
    let Some(year) = &year_view.year else { return Vec::new() };
    let mut writer = ScriptWriter { founding, year_view, year, scenes: Vec::new() };
    let dealings =
        |opening: bool| year.world.dealings.iter().filter(move |it| it.opens_the_year() == opening);
    year.world.civs().for_each(|civ| writer.opening(civ));
    year.commands.iter().for_each(|queued| writer.command(queued));
    dealings(true).for_each(|dealing| writer.dealing(*dealing));
    for civ in year.world.civs() {
        writer.court(civ);
        writer.letter(civ);
    }
    dealings(false).for_each(|dealing| writer.dealing(*dealing));
    year.world.civs().for_each(|civ| writer.closing(civ));
    writer.scenes
}

/// What the chroniclers and the citizens say of the year shown, once they have said it.
pub fn narration(scenario: &Scenario, year_view: &YearView) -> Vec<Beat> {
    let narration = year_view.narration.iter().filter(|narration| narration.tick == year_view.tick());
    let realms = narration.flat_map(|narration| scenario.civs().zip(&narration.realms));
    let beats = realms.flat_map(|(civ, realm)| {
        let name = scenario.name_of(civ);
        let echo =
            realm.echo.iter().map(move |it| (format!("{}, {} of {name}", it.citizen, it.trade), &it.words));
        [(format!("The chronicler of {name} writes"), &realm.chronicle)]
            .into_iter()
            .chain(echo)
            .filter(|(_, words)| words.text.is_some())
            .map(move |(heading, words)| Beat::new(BeatKind::Narration, civ, heading).saying(words))
    });
    beats.collect()
}

impl<'a> ScriptWriter<'a> {
    fn scenario(&self) -> &'a Scenario {
        &self.founding.scenario
    }

    fn ruler(&self, civ: CivId) -> String {
        ruler_of(self.scenario(), civ, self.year.world.realm(civ))
    }

    fn add(&mut self, importance: Importance, beat: Beat) {
        self.scenes.push(Scene { beats: vec![beat], importance });
    }

    fn opening(&mut self, civ: CivId) {
        let (name, realm, record) =
            (self.scenario().name_of(civ), self.year.world.realm(civ), self.year.realm(civ));
        let heading = match (realm.year, realm.era) {
            (1, 1) => format!("{} is crowned", self.ruler(civ)),
            (1, _) => format!("{name} rises again from its ruins"),
            _ => format!("{} inherits the crown", self.ruler(civ)),
        };
        if let Some(reign) = realm.reign.as_ref().filter(|reign| reign.since == self.year.tick) {
            let nature = reign
                .ruler
                .about
                .clone()
                .unwrap_or(format!("By nature, {}.", reign.ruler.temperament.name()));
            let about =
                format!("Of House {}, aged {}. {nature}", reign.house.name, reign.age(self.year.tick));
            self.add(Importance::Vital, Beat::new(BeatKind::Accession, civ, heading).with(Fact, &about));
        } else if realm.year == 1 && realm.era > 1 {
            self.add(Importance::Vital, Beat::new(BeatKind::Accession, civ, heading));
        }
        if let Some(dread) = record.dread.first().filter(|_| realm.year == 1) {
            let heading = format!("{} feels a dread, and does not know why", self.ruler(civ));
            self.add(Importance::Vital, Beat::new(BeatKind::Dread, civ, heading).with(Fact, &dread.text));
        }
        if let Some(heading) = describe_fortunes(name, realm).filter(|_| realm.hunger > 0.0) {
            let is_new = self.year_view.last_world.realm(civ).hunger == 0.0;
            let importance = if is_new { Importance::Notable } else { Importance::Slight };
            self.add(importance, Beat::new(BeatKind::Famine, civ, heading));
        }
    }

    fn command(&mut self, QueuedCommand { command, .. }: &QueuedCommand) {
        let (Some(&civ), names) = (command.to.first(), command.names(self.scenario())) else { return };
        let Some(deed) = architect_deed(self.scenario(), &command.kind, &names) else { return };
        let decree = Beat::new(BeatKind::Decree, civ, format!("The Architect {deed}"));
        let beat = match &command.kind {
            CommandKind::Decree(text) | CommandKind::Say(text) => decree.with(Architect, text),
            CommandKind::Act(_) => decree,
            CommandKind::Forge { from, text, .. } => {
                let heading = format!(
                    "{} reads a letter that the Architect forged in the name of {}",
                    self.ruler(civ),
                    self.scenario().name_of(*from)
                );
                Beat::new(BeatKind::Forgery, civ, heading).with(Architect, text)
            }
            CommandKind::Repeal(_) | CommandKind::Intercept | CommandKind::Judge(..) => return,
        };
        self.add(Importance::Vital, beat);
    }

    fn court(&mut self, civ: CivId) {
        let (ruler, record) = (self.ruler(civ), self.year.realm(civ));
        let (decision, provenance) = (&record.decision, &record.decision.provenance);
        let beat = |kind, verb: &str| Beat::new(kind, civ, format!("{ruler} {verb}"));
        let mut beats: Vec<Beat> = record
            .audiences
            .iter()
            .map(|it| beat(BeatKind::Answer, "answers the Architect").saying(&it.answer))
            .collect();
        if let Some(answer) = &decision.answer {
            beats.push(beat(BeatKind::Answer, "answers the law").quoting(Speech, Some(answer), provenance));
        }
        let verdicts = self.verdicts(civ);
        let concerns_the_architect = !beats.is_empty() || !verdicts.is_empty();

        let mut verb = "gives an order".to_owned();
        if let Some(petition) = &record.petition {
            let (name, trade) = (&petition.citizen.name, &petition.citizen.trade);
            let heading = format!("{name} the {trade} comes before {ruler}");
            beats.push(
                Beat::new(BeatKind::Petition, civ, heading)
                    .with(Fact, &format!("{name} says that {}.", petition.matter)),
            );
            verb = format!("answers {name} about {}", petition.subject);
        }
        let mut order = beat(BeatKind::Order, &verb);
        if let Some(thought) = &decision.thought {
            order = order.quoting(Thought, Some(thought), provenance);
        }
        beats.push(order.quoting(Speech, decision.text.as_deref(), provenance));
        beats.push(beat(BeatKind::Deed, &self.deed(civ)).with(Fact, &changes(self.year_view, civ)));
        beats.extend(verdicts);
        let importance = if concerns_the_architect { Importance::Vital } else { Importance::Ordinary };
        self.scenes.push(Scene { beats, importance });
    }

    fn deed(&self, civ: CivId) -> String {
        describe_deed(self.scenario(), &self.year.world, civ, &self.year.realm(civ).decision)
    }

    /// Only a verdict that is new this year gets a beat.
    fn verdicts(&self, civ: CivId) -> Vec<Beat> {
        let (ruler, now) = (self.ruler(civ), self.year.tick);
        let beats = self.year.realm(civ).laws.iter().filter_map(|law| {
            let (is_kept, heading) = match law.verdict? {
                LawVerdict::Kept { since } if since == now => (true, format!("{ruler} keeps the law")),
                LawVerdict::Broken { year } if year == now => (false, format!("{ruler} defies the law")),
                _ => return None,
            };
            let (name, effects) =
                (self.scenario().name_of(civ), effects_of_order(self.founding, self.year_view, civ));
            let outcome =
                format!("{}{name} {}{effects}.", if is_kept { "" } else { "Instead, " }, self.deed(civ));
            Some(
                Beat::new(BeatKind::Verdict { is_kept }, civ, heading)
                    .with(Architect, &law.text)
                    .with(Fact, &outcome),
            )
        });
        beats.collect()
    }

    fn letter(&mut self, civ: CivId) {
        let record = self.year.realm(civ);
        let Some(letter) = &record.decision.letter else { return };
        let heading = describe_letter(self.scenario(), &self.ruler(civ), record, letter);
        let answers_a_forgery =
            record.received.iter().any(|it| it.from == letter.to && it.forged_by.is_some());
        let importance = match letter.proposal {
            _ if answers_a_forgery => Importance::Vital,
            Proposal::None => Importance::Slight,
            _ => Importance::Notable,
        };
        let beat = Beat::new(BeatKind::Letter { to: letter.to }, civ, heading);
        self.add(importance, beat.quoting(Speech, Some(&letter.text), &record.decision.provenance));
    }

    fn dealing(&mut self, dealing: Dealing) {
        let heading = describe_dealing(self.scenario(), dealing);
        let (importance, kind, civ) = match dealing {
            Dealing::War(war) => {
                (Importance::Vital, BeatKind::Battle(war), war.attacker.unwrap_or(war.victor))
            }
            Dealing::Betrayal { by, pact } => (Importance::Vital, BeatKind::Betrayal(pact), by),
            Dealing::PactMade { pact } => (Importance::Notable, BeatKind::Pact(pact), pact.proposer),
            Dealing::ThroneTaken { by } => (Importance::Notable, BeatKind::Throne, by),
            Dealing::Grain { from, to, sacks: 1.., reason } => {
                let is_kind = matches!(reason, GrainReason::Aid | GrainReason::Gift);
                (if is_kind { Importance::Notable } else { Importance::Slight }, BeatKind::Grain { to }, from)
            }
            _ => return,
        };
        self.add(importance, Beat::new(kind, civ, heading));
    }

    fn closing(&mut self, civ: CivId) {
        let (realm, record) = (self.year.world.realm(civ), self.year.realm(civ));
        if let Some(prayer) = &record.prayer {
            let heading = format!("{} prays to the Architect", self.ruler(civ));
            self.add(Importance::Vital, Beat::new(BeatKind::Prayer, civ, heading).saying(prayer));
        }
        if let Some(heading) = describe_end_of_reign(self.scenario(), civ, realm, self.year.tick) {
            let death = record.testament.iter().fold(Beat::new(BeatKind::Death, civ, heading), Beat::saying);
            self.add(Importance::Vital, death);
        }
        if let Some(fall) = &record.fall {
            let heading = format!("{} falls to {}", self.scenario().name_of(civ), fall.ancestor.cause.name());
            let account = fall.ancestor.narrative.as_deref();
            self.add(
                Importance::Vital,
                Beat::new(BeatKind::Fall, civ, heading).quoting(Speech, account, &fall.provenance),
            );
        }
    }
}
