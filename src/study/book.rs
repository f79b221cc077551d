//! A history to read and to share: one offline page, or its text as Markdown.

use std::io::Write;

use minijinja::{Value, context};
use serde::Serialize;

use super::page;
use crate::chart;
use crate::history::{
    AncestorRecord, Annals, Appearance, Era, Event, Founding, Moment, Quote, TidingKind, Timeline, Turn,
    TurningPoint, ranked, tidings, turning_points,
};
use crate::world::{CivId, Tick};

/// For each era. Its laws and its fall are told on top of these.
const TURNS_TOLD: usize = 5;
const ECHOES_TOLD: usize = 3;
const PICTURES: usize = 2;
/// Only this many of the latest years are also told line by line, which keeps a page to a few megabytes.
const YEARS_IN_FULL: u32 = 1_000;

#[derive(Serialize)]
struct Chapter {
    #[serde(flatten)]
    link: Link,
    realm: CivId,
    born: Tick,
    last: Tick,
    cause: Option<&'static str>,
    last_creed: Option<Quote>,
    haunted_by: Vec<Link>,
    haunts: Vec<Link>,
    passages: Vec<Passage>,
    echoes: Vec<Line>,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Link {
    title: String,
    /// `None` for an ancestor from an earlier world.
    id: Option<String>,
}

#[derive(Serialize)]
struct Passage {
    tick: Tick,
    fact: String,
    inscription: Option<String>,
    is_dread: bool,
    quote: Option<Quote>,
    /// As JSON, for `island.js`.
    island: Option<String>,
}

#[derive(Clone, Serialize)]
struct Line {
    tick: Tick,
    fact: String,
    quote: Option<Quote>,
}

/// What is gathered for one era as the log goes by.
#[derive(Default)]
struct Notes {
    points: Vec<TurningPoint>,
    echoes: Vec<Line>,
    lines: Vec<Line>,
}

pub fn html(timeline: &dyn Timeline, out: &mut dyn Write) -> anyhow::Result<()> {
    Ok(out.write_all(page::render("templates/history.html", gather(timeline, PICTURES)?)?.as_bytes())?)
}

pub fn markdown(timeline: &dyn Timeline, out: &mut dyn Write) -> anyhow::Result<()> {
    Ok(out.write_all(page::render("templates/history.md", gather(timeline, 0)?)?.as_bytes())?)
}

fn gather(timeline: &dyn Timeline, pictures: usize) -> anyhow::Result<Value> {
    let founding = timeline.founding()?;
    let (scenario, now) = (&founding.scenario, Moment::at(timeline, &founding.scenario, Tick::LAST)?);
    let (annals, notes) = take_notes(timeline, &founding, now.tick().minus(YEARS_IN_FULL))?;
    let book = Book { timeline, founding: &founding, annals: &annals, pictures };
    let mut chapters = Vec::new();
    for (civ, notes) in scenario.civs().zip(notes) {
        for (era, notes) in Era::all(annals.points(civ)).zip(notes) {
            chapters.push(book.chapter(civ, era, notes)?);
        }
    }
    chapters.sort_by_key(|chapter| (chapter.born, chapter.realm));
    let decrees = annals.decrees.iter().map(|decree| {
        let era = annals.point(decree.civ, decree.law.tick).map_or(1, |point| point.era);
        let (answer, law) = (&decree.answer, &decree.law);
        context! { law, era => book.link(decree.civ, era), action => answer.heading(), effect => decree.effect(), answer => Quote::of(answer.text.as_deref(), &answer.provenance) }
    });
    Ok(context! {
        realms => scenario.realms,
        years => now.tick(),
        years_in_full => YEARS_IN_FULL,
        seed => founding.seed,
        speaker => now.speaker(),
        cover => book.island(now.tick())?,
        charts => chart::of_world(scenario, &annals).map(|(chart, about)| context! { about, svg => page::svg(&chart) }),
        decrees => decrees.collect::<Vec<_>>(),
        chapters,
    })
}

/// The annals, and for each realm its notes era by era.
fn take_notes(
    timeline: &dyn Timeline,
    founding: &Founding,
    brief_until: Tick,
) -> anyhow::Result<(Annals, [Vec<Notes>; 2])> {
    let (scenario, mut annals, mut notes) =
        (&founding.scenario, Annals::default(), <[Vec<Notes>; 2]>::default());
    timeline.walk(0, &mut |_, event| {
        annals.apply(scenario, &event);
        let points =
            if let Event::Year(year) = &event { turning_points(scenario, &annals, year) } else { Vec::new() };
        let told = tidings(scenario, &event);
        for (civ, eras) in scenario.civs().zip(&mut notes) {
            if matches!(&event, Event::Year(year) if year.world.realm(civ).year == 1) {
                eras.push(Notes::default());
            }
            let Some(era) = eras.last_mut() else { continue };
            let is_first = era.points.is_empty();
            era.points.extend(
                points
                    .iter()
                    .filter(|point| point.civ == civ && (is_first || point.turn != Turn::Reign))
                    .cloned(),
            );
            for tiding in told.iter().filter(|tiding| tiding.civ.is_none_or(|own| own == civ)) {
                let line = Line { tick: tiding.tick, fact: tiding.fact.clone(), quote: tiding.quote() };
                era.echoes.extend(
                    (tiding.kind == TidingKind::Echo && tiding.words.is_some()).then(|| line.clone()),
                );
                era.lines.extend((tiding.tick > brief_until).then_some(line));
            }
        }
        Ok(())
    })?;
    Ok((annals, notes))
}

struct Book<'a> {
    timeline: &'a dyn Timeline,
    founding: &'a Founding,
    annals: &'a Annals,
    pictures: usize,
}

impl Book<'_> {
    fn chapter(&self, civ: CivId, era: Era, notes: Notes) -> anyhow::Result<Chapter> {
        let (number, realm) = (era.first().era, self.founding.scenario.civ(civ));
        let line =
            || self.annals.ancestors.iter().filter(|record| realm.is_named(&record.fall.ancestor.line));
        let own = line().find(|record| !record.is_inherited && record.fall.ancestor.era == number);
        let ghost = |record: &AncestorRecord| match self.link(civ, record.fall.ancestor.era) {
            Link { title, .. } if record.is_inherited => {
                Link { title: format!("{title} of an earlier world"), id: None }
            }
            link => link,
        };

        let is_told = |(rank, point): &(usize, TurningPoint)| {
            *rank < TURNS_TOLD || matches!(point.turn, Turn::Decree | Turn::Collapse)
        };
        let mut told: Vec<_> = ranked(notes.points).enumerate().filter(is_told).collect();
        told.sort_by_key(|(_, point)| (point.tick, point.turn));
        let passage = |(rank, point): (usize, TurningPoint)| {
            let island = (rank < self.pictures).then(|| self.island(point.tick)).transpose()?;
            let TurningPoint { tick, fact, inscription, quote, turn, .. } = point;
            anyhow::Ok(Passage { tick, fact, inscription, is_dread: turn == Turn::Dread, quote, island })
        };
        let stride = notes.echoes.len().div_ceil(ECHOES_TOLD).max(1);
        Ok(Chapter {
            link: self.link(civ, number),
            realm: civ,
            born: era.first().tick,
            last: era.last().tick,
            cause: era.last().fallen.map(|cause| cause.name()),
            last_creed: era.years().iter().rev().find_map(|point| point.quoted_creed()),
            haunted_by: line().filter(|record| record.haunts.contains(&number)).map(ghost).collect(),
            haunts: own.iter().flat_map(|record| &record.haunts).map(|era| self.link(civ, *era)).collect(),
            passages: told.into_iter().map(passage).collect::<anyhow::Result<_>>()?,
            echoes: notes.echoes.into_iter().step_by(stride).collect(),
            lines: notes.lines,
        })
    }

    fn link(&self, civ: CivId, era: u32) -> Link {
        Link {
            title: format!("{}, era {era}", self.founding.scenario.name_of(civ)),
            id: Some(format!("realm-{}-era-{era}", civ.0)),
        }
    }

    fn island(&self, tick: Tick) -> anyhow::Result<String> {
        let scenario = &self.founding.scenario;
        let moment = Moment::at(self.timeline, scenario, tick)?;
        let realms: Vec<_> = scenario.civs().map(|civ| Appearance::of(scenario, &moment, civ)).collect();
        Ok(serde_json::json!({ "seed": self.founding.seed.to_string(), "throne": moment.present.world.throne, "realms": realms }).to_string())
    }
}
