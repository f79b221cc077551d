//! Plans a film of a given length: a hook, the premise, one thread in order, and an end. Nothing here draws.

use std::collections::{BTreeMap, HashSet};
use std::mem::discriminant;

use anyhow::Context;
use gilded_void_core::history::{EventLog, Founding, YearView};
use gilded_void_core::world::Tick;
use gilded_void_text::{counted, listed};

use super::Pin;
use super::cut::Cut;
use super::moments::{Moment, ShotWriter, spoken_name};
use super::shot::{Card, Shot, ShotView};
use super::story::{Footage, Thread};
use super::voices::{Voices, seconds_needed};
use crate::stage::{BeatKind, SceneKind};

/// No shot is held for longer, unless its words need it.
const LONGEST_SHOT_SECONDS: f32 = 6.0;
/// A shorter film has no title, no end and no hook. Its banner still says who rules.
const LEAST_SECONDS_FOR_FRAME: f32 = 20.0;
const LEAST_SECONDS_FOR_INTRODUCTIONS: f32 = 40.0;
/// The share of a film that the Architect's acts get before anything but the climax.
const ACTS_SHARE: f32 = 0.4;
/// A moment is worth this much of its relevance for each of its kind that the film already has.
const REPEAT_WORTH: f32 = 0.35;
/// Each further shot of a moment is worth this much of the one before.
const SEQUEL_WORTH: f32 = 0.7;
/// The last seconds go to the shots that are there, and not to a moment that is worth less than this.
const LEAST_WORTH_AT_THE_END: f32 = 1.2;
const MAX_CANDIDATES: usize = 5_000;
const SPARE_SECONDS: f32 = 4.5;
const INTRODUCTION_SECONDS: f32 = 3.6;
const ARCHITECT: &str = "The Architect";
const ARCHITECT_EXPLAINED: &str = "The Architect, who plays god,";

#[derive(Debug, Clone, Default)]
pub struct FilmRequest {
    pub first: Tick,
    pub last: Tick,
    pub seconds: f32,
    pub is_upright: bool,
    pub has_voice: bool,
    pub title: Option<String>,
    pub pins: Vec<Pin>,
}

/// Returns the text of a cut file. `voices` speak only if the request has a voice.
pub fn plan_film(
    event_log: &dyn EventLog,
    request: &FilmRequest,
    voices: &mut Voices,
    warn: fn(&str),
) -> anyhow::Result<String> {
    let founding = event_log.founding()?;
    let footage = Footage::gather(event_log, &founding, request)?;
    let thread = Thread::best(&footage.moments).context("the world has no year to film. Run it first")?;
    let title = request.title.clone().unwrap_or_else(|| thread.title(&founding.scenario));
    let director = Director {
        event_log,
        founding: &founding,
        request,
        footage: &footage,
        thread,
        voices,
        warn,
        seconds_left: request.seconds,
        told: BTreeMap::new(),
        captions: HashSet::new(),
    };
    Cut::write(&founding.scenario, title, request, &director.plan()?)
}

struct Director<'a> {
    event_log: &'a dyn EventLog,
    founding: &'a Founding,
    request: &'a FilmRequest,
    footage: &'a Footage,
    thread: Thread<'a>,
    voices: &'a mut Voices,
    warn: fn(&str),
    seconds_left: f32,
    /// The shots taken from each moment, by its index.
    told: BTreeMap<usize, Vec<Shot>>,
    /// No line is heard twice.
    captions: HashSet<String>,
}

impl Director<'_> {
    fn plan(mut self) -> anyhow::Result<Vec<Shot>> {
        let is_framed = self.request.seconds >= LEAST_SECONDS_FOR_FRAME;
        let (mut opening, mut ending) = (Vec::new(), Vec::new());
        if is_framed {
            let premise =
                self.narrated(self.request.first, ShotView::Island, self.footage.casting.premise())?;
            opening.extend(self.hook().into_iter().chain([Shot { card: Some(Card::Title), ..premise }]));
            opening = self.afford(opening)?.unwrap_or_default();
            ending = self.afford(vec![self.end()?])?.unwrap_or_default();
        }
        let has_acts = is_framed && self.footage.tally_of_acts().is_some();
        let explaining = if has_acts { gilded_void_text::reading_seconds(ARCHITECT_EXPLAINED) } else { 0.0 };
        self.seconds_left -= explaining;
        self.tell_what_must_be_told()?;
        let is_introduced = self.request.seconds >= LEAST_SECONDS_FOR_INTRODUCTIONS && self.has_one_hero()?;
        let introducing = if is_introduced { INTRODUCTION_SECONDS } else { 0.0 };
        self.seconds_left -= introducing;
        self.tell_the_most_relevant()?;
        self.seconds_left += explaining + introducing;
        if has_acts {
            self.explain_the_architect()?;
        }
        let first_year = self.first_year();
        opening.iter_mut().filter(|shot| shot.card.is_some()).for_each(|premise| premise.tick = first_year);
        if is_introduced {
            opening.extend(self.afford(vec![self.introduction(first_year)?])?.unwrap_or_default());
        }

        let mut shots = opening;
        for (at, told) in std::mem::take(&mut self.told) {
            let chapter = chapter_name(&self.footage.moments[at]);
            shots.extend(
                told.into_iter()
                    .zip([chapter].into_iter().chain(std::iter::repeat(None)))
                    .map(|(shot, chapter)| Shot { chapter, ..shot }),
            );
        }
        let last_year = shots.last().map_or(self.request.first, |shot| shot.tick);
        let shots_needed =
            (self.request.seconds / LONGEST_SHOT_SECONDS).ceil() as usize + usize::from(is_framed);
        let fillers = self.fillers(last_year, shots_needed.saturating_sub(shots.len() + ending.len()))?;
        let last_year = fillers.last().map_or(last_year, |shot| shot.tick);
        shots
            .extend(fillers.into_iter().chain(ending.into_iter().map(|end| Shot { tick: last_year, ..end })));
        stretch(&mut shots, self.request.seconds, is_framed);
        Ok(shots)
    }

    fn first_year(&self) -> Tick {
        self.told.keys().next().map_or(self.request.first, |at| self.footage.moments[*at].tick)
    }

    /// Whether the ruler of the climax already reigns where the story begins. Introducing another would mislead.
    fn has_one_hero(&self) -> anyhow::Result<bool> {
        let climax = self.thread.climax;
        let world = self.year_view(self.first_year())?.present.world;
        Ok(spoken_name(&self.founding.scenario, climax.civ, world.realm(climax.civ)) == climax.ruler)
    }

    fn year_view(&self, tick: Tick) -> anyhow::Result<YearView> {
        YearView::at(self.event_log, &self.founding.scenario, tick)
    }

    fn narrated(&self, tick: Tick, view: ShotView, caption: &str) -> anyhow::Result<Shot> {
        let year_view = &self.year_view(tick)?;
        let year = year_view.year.as_ref().context("a film cannot begin before year 1")?;
        Ok(ShotWriter { founding: self.founding, year_view, year, civ: self.thread.climax.civ }
            .narrated(view, caption))
    }

    /// The most striking line of the thread's ruler. What answers the Architect is kept for its own place.
    fn hook(&self) -> Option<Shot> {
        let (hero, climax) = (self.thread.climax.civ, self.thread.climax.tick);
        let acts = self.footage.moments.iter().filter(|moment| moment.command.is_some());
        let answers: HashSet<&str> =
            acts.flat_map(|act| &act.shots).map(|shot| shot.caption.as_str()).collect();
        let hooks = self.footage.hooks.iter().filter(|(shot, _)| shot.civ == hero && shot.tick <= climax);
        let hooks = hooks.filter(|(shot, _)| !answers.contains(shot.caption.as_str()));
        let score = |(shot, score): &&(Shot, f32)| score + 3.0 * self.thread.nearness(shot.tick);
        hooks.max_by(|a, b| score(a).total_cmp(&score(b))).map(|(shot, _)| shot.clone())
    }

    fn introduction(&self, tick: Tick) -> anyhow::Result<Shot> {
        let (scenario, hero) = (&self.founding.scenario, self.thread.climax.civ);
        let world = self.year_view(tick)?.present.world;
        let neighbours = match world.realms.len() {
            1 => String::new(),
            2 => format!(", next to {}", listed(world.others(hero).map(|civ| scenario.name_of(civ)))),
            realms => format!(", one of {realms} realms"),
        };
        let name = scenario.name_of(hero);
        let caption = match world.realm(hero).reign {
            Some(_) => {
                format!("{} rules {name}{neighbours}.", spoken_name(scenario, hero, world.realm(hero)))
            }
            None => format!("This is the ruler of {name}{neighbours}."),
        };
        self.narrated(tick, ShotView::Ruler, &caption)
    }

    fn end(&self) -> anyhow::Result<Shot> {
        let years = counted((self.request.last.0 - self.request.first.0 + 1) as usize, "year");
        let facts = [
            Some(format!("{years} of history.")),
            Some(self.footage.casting.credits()),
            self.footage.tally_of_acts(),
        ];
        let label = facts.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let question = self.thread.question(&self.founding.scenario);
        let end = self.narrated(self.request.last, ShotView::Island, &question)?;
        Ok(Shot { label, card: Some(Card::End), seconds: 3.0, ..end })
    }

    /// Times the shots, and returns them if the film has room for all.
    fn afford(&mut self, mut shots: Vec<Shot>) -> anyhow::Result<Option<Vec<Shot>>> {
        // No voice is this much quicker than reading, so there is no need to try.
        let at_best =
            shots.iter().map(|shot| (0.7 * seconds_needed(&shot.caption, &[])).max(seconds_needed("", &[])));
        if at_best.sum::<f32>() > self.seconds_left {
            return Ok(None);
        }
        for shot in &mut shots {
            let speech =
                self.request.has_voice.then(|| self.voices.speak(shot.voice, &shot.caption)).transpose()?;
            shot.seconds = shot.seconds.max(seconds_needed(&shot.caption, &speech.unwrap_or_default()));
        }
        let seconds: f32 = shots.iter().map(|shot| shot.seconds).sum();
        if seconds > self.seconds_left {
            return Ok(None);
        }
        self.seconds_left -= seconds;
        self.captions.extend(shots.iter().map(|shot| shot.caption.clone()));
        Ok(Some(shots))
    }

    /// Begins a moment, or adds its next shot. Returns whether it did.
    fn tell_more(&mut self, at: usize, is_required: bool) -> anyhow::Result<bool> {
        let (moment, told) = (&self.footage.moments[at], self.told.get(&at).map_or(0, Vec::len));
        let Some(next) = moment.shots.get(told..moment.least.max(told + 1)) else { return Ok(false) };
        // The Architect may well do the same thing twice, and the hook may have used the climax's line.
        let may_repeat = told == 0 && (is_required || moment.command.is_some());
        if !may_repeat && next.iter().any(|shot| self.captions.contains(&shot.caption)) {
            return Ok(false);
        }
        let Some(shots) = self.afford(next.to_vec())? else { return Ok(false) };
        self.told.entry(at).or_default().extend(shots);
        Ok(true)
    }

    /// The user's pins in full, the climax, and the Architect's acts with those on the thread first.
    fn tell_what_must_be_told(&mut self) -> anyhow::Result<()> {
        let moments = &self.footage.moments;
        for pin in &self.request.pins {
            // An answer is told with the act that it answers.
            let scene = if pin.scene == SceneKind::Answer { SceneKind::Decree } else { pin.scene };
            let in_year = || {
                (0..moments.len()).filter(|at| (moments[*at].tick, moments[*at].civ) == (pin.tick, pin.civ))
            };
            let exact = in_year().find(|at| SceneKind::of(moments[*at].kind) == Some(scene));
            if let Some(at) =
                exact.or_else(|| in_year().max_by(|a, b| moments[*a].weight.total_cmp(&moments[*b].weight)))
            {
                while self.tell_more(at, true)? {}
                if !self.told.contains_key(&at) {
                    (self.warn)(&format!(
                        "The pin in year {} does not fit. Give more --seconds, or unpin another.",
                        pin.tick
                    ));
                }
            }
        }
        if !self.told.contains_key(&self.thread.index) {
            self.tell_more(self.thread.index, true)?;
        }
        let mut acts: Vec<usize> = (0..moments.len()).filter(|at| moments[*at].command.is_some()).collect();
        acts.sort_by(|a, b| {
            self.thread.relevance(&moments[*b]).total_cmp(&self.thread.relevance(&moments[*a]))
        });
        // A short film has room for one.
        let is_short = self.request.seconds < LEAST_SECONDS_FOR_INTRODUCTIONS;
        let least_left = self.seconds_left - if is_short { 0.0 } else { ACTS_SHARE * self.request.seconds };
        for at in acts {
            if !self.told.contains_key(&at) {
                self.tell_more(at, true)?;
            }
            if self.seconds_left < least_left || (is_short && self.told.contains_key(&at)) {
                break;
            }
        }
        Ok(())
    }

    fn tell_the_most_relevant(&mut self) -> anyhow::Result<()> {
        let moments = &self.footage.moments;
        let mut open: Vec<(usize, f32)> =
            moments.iter().map(|it| self.thread.relevance(it)).enumerate().collect();
        // More than any film can hold. Without a limit, a long history would take quadratic time.
        open.sort_by(|a, b| b.1.total_cmp(&a.1));
        open.truncate(MAX_CANDIDATES);
        let kind = |at: usize| discriminant(&moments[at].kind);
        while self.seconds_left >= seconds_needed("", &[]) {
            let worth = |(at, relevance): &(usize, f32)| match self.told.get(at).map(Vec::len) {
                // What a ruler makes of the Architect's doing is what a viewer comes for.
                Some(_) if moments[*at].command.is_some() => 1.3 * relevance,
                Some(told) => relevance * SEQUEL_WORTH.powi(told as i32),
                None => *relevance,
            };
            let Some(best) =
                (0..open.len()).rev().max_by(|a, b| worth(&open[*a]).total_cmp(&worth(&open[*b])))
            else {
                break;
            };
            if self.seconds_left < SPARE_SECONDS && worth(&open[best]) < LEAST_WORTH_AT_THE_END {
                break;
            }
            let (at, is_new) = (open[best].0, !self.told.contains_key(&open[best].0));
            if !self.tell_more(at, false)? {
                open.remove(best);
            } else if is_new {
                let alike = open
                    .iter_mut()
                    .filter(|(other, _)| kind(*other) == kind(at) && !self.told.contains_key(other));
                // The floor keeps a long film's choice among many alike from becoming a tie.
                alike.for_each(|(_, relevance)| {
                    *relevance = (*relevance * REPEAT_WORTH).max(relevance.min(0.01))
                });
            }
        }
        Ok(())
    }

    /// Says who the Architect is, the first time that it acts.
    fn explain_the_architect(&mut self) -> anyhow::Result<()> {
        let Some(at) = self.told.keys().copied().find(|at| self.footage.moments[*at].command.is_some())
        else {
            return Ok(());
        };
        let plain = self.told[&at][0].clone();
        let caption = plain.caption.replacen(ARCHITECT, ARCHITECT_EXPLAINED, 1);
        self.seconds_left += plain.seconds;
        match (self.afford(vec![Shot { caption, ..plain }])?, self.told.get_mut(&at)) {
            (Some(explained), Some(told)) => drop(told.splice(..1, explained)),
            _ => self.seconds_left -= plain.seconds,
        }
        Ok(())
    }

    /// Views with no words, spread over the years after `from`.
    fn fillers(&self, from: Tick, count: usize) -> anyhow::Result<Vec<Shot>> {
        let (blank, years) =
            (self.narrated(from, ShotView::Island, "")?, (self.request.last.0 - from.0) as usize);
        let realms: Vec<_> = self.founding.scenario.civs().collect();
        let filler = |number: usize| Shot {
            tick: from.plus((years * (number + 1) / count) as u32),
            civ: realms[number / 2 % realms.len()],
            view: [ShotView::Island, ShotView::Town][number % 2],
            ..blank.clone()
        };
        Ok((0..count).map(filler).collect())
    }
}

fn chapter_name(moment: &Moment) -> Option<String> {
    let name = match moment.kind {
        BeatKind::Decree if moment.least > 1 => "The Architect speaks",
        BeatKind::Decree => "The Architect's hand",
        BeatKind::Forgery => "The forged letter",
        BeatKind::Pact(_) => "The promise",
        BeatKind::Betrayal(_) => "The betrayal",
        BeatKind::Battle(_) => "War",
        BeatKind::Famine => "Famine",
        BeatKind::Prayer => "The prayer",
        BeatKind::Letter { .. } => "A letter",
        BeatKind::Verdict { .. } => "The law",
        BeatKind::Death => "A ruler dies",
        BeatKind::Fall => "The fall",
        BeatKind::Accession | BeatKind::Dread => "The heir",
        BeatKind::Throne => "The throne",
        _ => return None,
    };
    Some(format!("Year {}: {name}", moment.tick))
}

/// Shares out the spare time, so that the shots fill the film exactly. A hook gets none.
fn stretch(shots: &mut [Shot], seconds: f32, has_hook: bool) {
    let room = |(at, shot): (usize, &Shot)| match at {
        0 if has_hook => 0.0,
        _ => (LONGEST_SHOT_SECONDS - shot.seconds).max(0.01),
    };
    let rooms: Vec<f32> = shots.iter().enumerate().map(room).collect();
    let share = (seconds - shots.iter().map(|shot| shot.seconds).sum::<f32>()) / rooms.iter().sum::<f32>();
    // Each end is rounded and not each length, so that the errors do not add up.
    let (mut end, mut last_rounded) = (0.0, 0.0);
    for (shot, room) in shots.iter_mut().zip(rooms) {
        end += f64::from(shot.seconds + room * share);
        let rounded = (end * 100.0).round();
        shot.seconds = ((rounded - std::mem::replace(&mut last_rounded, rounded)) / 100.0) as f32;
    }
}
