//! Lists what could be told of each year, as runs of shots in the narrator's words and the rulers' own.

use gilded_void_core::history::{
    Command, CommandKind, Founding, QueuedCommand, Year, YearView, describe_deed, ruler_of,
};
use gilded_void_core::world::{ArchitectAct, CivId, Proposal, Realm, ReignEndCause, Scenario, Tick};
use gilded_void_text::{excerpt, grouped, one_line};

use super::quotation::{MAX_LINE_CHARS, WordsKind, best_line, ruler_words, sentences};
use super::shot::{Shot, ShotView, Speaker};
use super::voices::{NARRATOR, ruler_voice};
use crate::stage::{Beat, BeatKind, SceneKind, Stage};
use crate::wording::architect_deed;

/// About four seconds of speech, so that the premise follows within five.
const MAX_HOOK_CHARS: usize = 66;
const ORDINALS: [&str; 9] =
    ["Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth", "Tenth"];

/// One thing that happened.
pub struct Moment {
    pub tick: Tick,
    pub civ: CivId,
    pub era: u32,
    pub kind: BeatKind,
    /// How much a viewer would care, from 0 to 10.
    pub weight: f32,
    /// What the Architect did, if this is the Architect's doing.
    pub command: Option<Command>,
    /// As "King Leofric".
    pub ruler: String,
    /// Each makes sense after those before it, so a film may stop after any from the `least`th on.
    pub shots: Vec<Shot>,
    pub least: usize,
}

/// Writes the shots of one realm in one year.
#[derive(Clone, Copy)]
pub struct ShotWriter<'a> {
    pub founding: &'a Founding,
    pub year_view: &'a YearView,
    pub year: &'a Year,
    pub civ: CivId,
}

/// In the order in which they happened.
pub fn moments_of(founding: &Founding, year_view: &YearView, year: &Year) -> Vec<Moment> {
    let writer = |civ| ShotWriter { founding, year_view, year, civ };
    let acts = year.commands.iter().filter_map(|queued| writer(*queued.command.to.first()?).act(queued));
    let stage = Stage::of(founding, year_view);
    let mut moments: Vec<Moment> =
        acts.chain(stage.beats().iter().filter_map(|beat| writer(beat.civ).beat(beat))).collect();
    // A blow that ends a reign or an era is told just before it lands, at the close of the year.
    moments.sort_by_key(|moment| match (&moment.command, moment.kind) {
        (Some(Command { kind: CommandKind::Act(ArchitectAct::Strike | ArchitectAct::Reset), .. }), _) => 1,
        (_, BeatKind::Death | BeatKind::Fall) => 2,
        _ => 0,
    });
    moments
}

/// As "King Leofric" or "Leofric the Second". A voice would spell out a Roman numeral.
pub fn spoken_name(scenario: &Scenario, civ: CivId, realm: &Realm) -> String {
    let Some(ruler) = realm.reign.as_ref().map(|reign| &reign.ruler) else {
        return ruler_of(scenario, civ, realm);
    };
    match (ruler.numeral as usize).checked_sub(2).and_then(|at| ORDINALS.get(at)) {
        Some(ordinal) => format!("{} the {ordinal}", ruler.name),
        None => format!("{} {}", ruler.title, ruler.name),
    }
}

impl ShotWriter<'_> {
    fn scenario(&self) -> &Scenario {
        &self.founding.scenario
    }

    fn realm(&self) -> &Realm {
        self.year.world.realm(self.civ)
    }

    fn ruler(&self) -> String {
        spoken_name(self.scenario(), self.civ, self.realm())
    }

    pub fn narrated(&self, view: ShotView, caption: &str) -> Shot {
        Shot {
            tick: self.year.tick,
            civ: self.civ,
            view,
            speaker: Speaker::Narrator,
            voice: NARRATOR,
            caption: one_line(caption),
            label: String::new(),
            card: None,
            chapter: None,
            seconds: 0.0,
        }
    }

    /// A close-up of the best line of the first of `kinds` that the ruler wrote, with the line's score.
    fn scored_quote(&self, kinds: &[WordsKind], limit: usize) -> Option<(Shot, f32)> {
        let written = ruler_words(self.year, self.civ);
        let words = kinds.iter().find_map(|kind| written.iter().find(|words| words.kind == *kind))?;
        let (line, score) = best_line(words.text, limit)?;
        let letter = self.year.realm(self.civ).decision.letter.as_ref();
        let verb = match words.kind {
            WordsKind::Thought => "thinks in private".into(),
            WordsKind::Order => "orders".into(),
            WordsKind::Answer | WordsKind::Reply(_) => "answers the Architect".into(),
            WordsKind::Letter => format!("writes to {}", self.scenario().name_of(letter?.to)),
            WordsKind::Prayer => "prays".into(),
            WordsKind::Testament => "leaves these last words".into(),
            WordsKind::Creed => "believes".into(),
            WordsKind::Dream => "dreams".into(),
        };
        let is_prayer = words.kind == WordsKind::Prayer;
        let shot = Shot {
            speaker: Speaker::Ruler,
            voice: ruler_voice(self.founding, self.year_view, self.civ),
            label: format!("{} {verb}", ruler_of(self.scenario(), self.civ, self.realm())),
            ..self
                .narrated(if is_prayer { ShotView::Scene(SceneKind::Prayer) } else { ShotView::Ruler }, &line)
        };
        Some((shot, score))
    }

    fn quote(&self, kinds: &[WordsKind]) -> Option<Shot> {
        self.scored_quote(kinds, MAX_LINE_CHARS).map(|(shot, _)| shot)
    }

    /// The year's most striking line that could open a film, with its score.
    pub fn hook(&self) -> Option<(Shot, f32)> {
        let kinds = [WordsKind::Thought, WordsKind::Letter, WordsKind::Prayer, WordsKind::Order];
        let lines = kinds.into_iter().filter_map(|kind| self.scored_quote(&[kind], MAX_HOOK_CHARS));
        lines.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn moment(&self, kind: BeatKind, weight: f32, least: usize, shots: [Option<Shot>; 3]) -> Moment {
        let shots: Vec<Shot> = shots.into_iter().flatten().collect();
        let (tick, civ, era, least) = (self.year.tick, self.civ, self.realm().era, least.min(shots.len()));
        Moment { tick, civ, era, kind, weight, command: None, ruler: self.ruler(), shots, least }
    }

    fn act(&self, QueuedCommand { id, command }: &QueuedCommand) -> Option<Moment> {
        let names: String = match command.to.len() {
            3.. => "every realm".into(),
            _ => command.names(self.scenario()),
        };
        let deed = architect_deed(self.scenario(), &command.kind, &names)?;
        let written = |view, text: &str, label: &str| {
            let line = excerpt(&one_line(text), MAX_LINE_CHARS);
            Some(Shot { speaker: Speaker::Architect, label: label.into(), ..self.narrated(view, &line) })
        };
        let (mut kind, mut view) = (BeatKind::Decree, ShotView::Scene(SceneKind::Decree));
        let (weight, words, reaction) = match &command.kind {
            CommandKind::Decree(text) => (
                6.0,
                written(ShotView::Law, text, "The Architect's law"),
                self.quote(&[WordsKind::Answer, WordsKind::Order]),
            ),
            CommandKind::Say(text) => (
                5.0,
                written(ShotView::Ruler, text, "The Architect says"),
                self.quote(&[WordsKind::Reply(*id)]),
            ),
            CommandKind::Forge { from, text, .. } => {
                (kind, view) = (BeatKind::Forgery, ShotView::Town);
                let label = format!("The forged letter, which {} takes for real", self.ruler());
                let letter = self.year.realm(self.civ).decision.letter.as_ref();
                let reply = letter.filter(|letter| letter.to == *from).map(|_| WordsKind::Letter);
                (
                    8.0,
                    written(ShotView::Scene(SceneKind::Forgery), text, &label),
                    self.quote(&[reply.unwrap_or(WordsKind::Thought)]),
                )
            }
            CommandKind::Act(_) => (7.0, None, None),
            CommandKind::Repeal(_) => {
                view = ShotView::Town;
                (3.0, None, None)
            }
            CommandKind::Intercept => {
                view = ShotView::Town;
                (4.0, None, None)
            }
            CommandKind::Judge(..) => return None,
        };
        // An act means little without its words.
        let least = 1 + usize::from(words.is_some());
        let shots = [Some(self.narrated(view, &format!("The Architect {deed}."))), words, reaction];
        Some(Moment { command: Some(command.clone()), ..self.moment(kind, weight, least, shots) })
    }

    fn beat(&self, beat: &Beat) -> Option<Moment> {
        let (name, realm, ruler) = (self.scenario().name_of(self.civ), self.realm(), self.ruler());
        let (record, view) = (self.year.realm(self.civ), ShotView::Scene(SceneKind::of(beat.kind)?));
        let say = |caption: &str| Some(self.narrated(view, caption));
        let heading = beat.heading.replace(&ruler_of(self.scenario(), self.civ, realm), &ruler) + ".";
        let thought = || self.quote(&[WordsKind::Thought, WordsKind::Order]);
        let deed = || describe_deed(self.scenario(), &self.year.world, self.civ, &record.decision);
        let (weight, least, shots) = match beat.kind {
            // `act` tells these.
            BeatKind::Decree | BeatKind::Forgery | BeatKind::Answer | BeatKind::Narration => return None,
            BeatKind::Petition | BeatKind::Deed => (0.2, 1, [say(&heading), None, None]),
            BeatKind::Order => {
                let done = self.narrated(ShotView::Scene(SceneKind::Deed), &format!("{ruler} {}.", deed()));
                (1.0, 2, [Some(done), self.quote(&[WordsKind::Order]), None])
            }
            // The dread tells of this one.
            BeatKind::Accession if realm.year == 1 && !record.dread.is_empty() => return None,
            BeatKind::Accession => {
                (if realm.era > 1 { 5.0 } else { 1.5 }, 1, [say(&heading), thought(), None])
            }
            BeatKind::Dread => {
                let heir = format!("Newcomers rebuild {name}. Their ruler has a dread that nobody explains.");
                let dread = record.dread.first().and_then(|dread| sentences(&dread.text).last());
                let dread = dread.map(|line| Shot {
                    label: "The dread, as it is put into the heir's mind".into(),
                    ..self.narrated(ShotView::Ruler, &excerpt(line, MAX_LINE_CHARS))
                });
                let thought = self
                    .quote(&[WordsKind::Thought])
                    .map(|it| Shot { label: format!("The heir: {}", it.label), ..it });
                (9.0, 1, [say(&heir), dread, thought])
            }
            BeatKind::Famine => {
                let toll = format!("{name} starves. {} people die.", grouped(realm.deaths.into()));
                (4.0 + 3.0 * realm.hunger.min(1.0) as f32, 1, [say(&toll), thought(), None])
            }
            BeatKind::Verdict { is_kept } => {
                let verdict =
                    format!("{ruler} {} the law, and {}.", if is_kept { "keeps" } else { "defies" }, deed());
                let label = beat
                    .lines
                    .first()
                    .map(|law| format!("The law: “{}”", excerpt(&law.text, MAX_LINE_CHARS)));
                let verdict = Shot { label: label.unwrap_or_default(), ..self.narrated(view, &verdict) };
                (if is_kept { 2.0 } else { 6.0 }, 1, [Some(verdict), thought(), None])
            }
            BeatKind::Letter { to } => {
                let (proposal, to) = (record.decision.letter.as_ref()?.proposal, self.scenario().name_of(to));
                let (weight, deed) = match proposal {
                    Proposal::AskAid if realm.hunger > 0.0 => (6.5, format!("begs {to} for grain")),
                    Proposal::AskAid => (2.0, format!("asks {to} for grain")),
                    Proposal::DemandTribute => (4.5, format!("demands tribute from {to}")),
                    Proposal::Refuse => (4.5, format!("refuses {to}")),
                    Proposal::Peace => (2.5, format!("offers {to} peace")),
                    Proposal::Alliance => (2.5, format!("offers {to} an alliance")),
                    Proposal::Accept => (2.0, format!("accepts the offer from {to}")),
                    Proposal::None => (1.5, format!("writes to {to}")),
                };
                (weight, 2, [say(&format!("{ruler} {deed}.")), self.quote(&[WordsKind::Letter]), None])
            }
            BeatKind::Pact(_) => {
                let sworn = heading.split(" until year").next().unwrap_or_default();
                (3.0, 1, [say(&format!("{}.", sworn.trim_end_matches('.'))), None, None])
            }
            BeatKind::Grain { .. } => (2.5, 1, [say(&heading), None, None]),
            BeatKind::Betrayal(_) => (9.0, 1, [say(&heading), thought(), None]),
            BeatKind::Battle(_) => (7.0, 1, [say(&heading), self.quote(&[WordsKind::Order]), None]),
            BeatKind::Throne => (3.5, 1, [say(&heading), self.quote(&[WordsKind::Creed]), None]),
            BeatKind::Prayer => (6.0, 1, [Some(self.quote(&[WordsKind::Prayer])?), None, None]),
            BeatKind::Death => {
                let end = realm.reign.as_ref()?.end.filter(|end| end.cause != ReignEndCause::Fall)?;
                let death = format!("{ruler} {}.", end.cause.verb_phrase());
                let weight = if end.cause == ReignEndCause::Architect { 8.5 } else { 5.0 };
                (weight, 2, [self.quote(&[WordsKind::Testament]), say(&death), None])
            }
            BeatKind::Fall => {
                // A letter takes a year, so a viewer who has just heard the plea would wait in vain.
                let has_begged =
                    record.decision.letter.as_ref().is_some_and(|it| it.proposal == Proposal::AskAid);
                let fall = match has_begged {
                    true => format!("{} before grain can come.", heading.trim_end_matches('.')),
                    false => heading,
                };
                (10.0, 1, [say(&fall), None, None])
            }
        };
        Some(self.moment(beat.kind, weight, least, shots))
    }
}
