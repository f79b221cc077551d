//! Exports a world's history as one offline HTML page, or as Markdown.

use std::io::Write;

use gilded_void_core::chart;
use gilded_void_core::history::{
    AncestorRecord, ChronicleLineKind, Era, Event, EventLog, Founding, HistoryOverview, Quote,
    RealmAppearance, TurningPoint, TurningPointKind, YearView, chronicle_lines, ranked, turning_points,
};

use gilded_void_core::world::{CivId, MAX_REALMS, Tick};
use minijinja::{Value, context};
use serde::Serialize;

use super::templates;

/// The limit for each era. Its laws and its fall are always shown as well.
const MAX_TURNING_POINTS: usize = 5;
const MAX_ECHOES: usize = 3;
const PICTURES_PER_ERA: usize = 2;
/// Only this many of the latest years show every chronicle line, which keeps a page to a few megabytes.
const YEARS_IN_FULL: u32 = 1_000;

#[derive(Serialize)]
struct Chapter {
    #[serde(flatten)]
    link: EraLink,
    realm: CivId,
    born: Tick,
    last: Tick,
    cause: Option<&'static str>,
    last_creed: Option<Quote>,
    haunted_by: Vec<EraLink>,
    haunts: Vec<EraLink>,
    /// The era that rose from its ruins.
    successor: Option<EraLink>,
    passages: Vec<Passage>,
    echoes: Vec<PageLine>,
    lines: Vec<PageLine>,
}

#[derive(Serialize)]
struct EraLink {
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
struct PageLine {
    tick: Tick,
    fact: String,
    quote: Option<Quote>,
}

/// What is collected for one era while the log is read.
#[derive(Default)]
struct EraNotes {
    points: Vec<TurningPoint>,
    echoes: Vec<PageLine>,
    lines: Vec<PageLine>,
}

pub fn html(event_log: &dyn EventLog, out: &mut dyn Write) -> anyhow::Result<()> {
    Ok(out.write_all(
        templates::render("templates/history.html", template_values(event_log, PICTURES_PER_ERA)?)?
            .as_bytes(),
    )?)
}

pub fn markdown(event_log: &dyn EventLog, out: &mut dyn Write) -> anyhow::Result<()> {
    Ok(out.write_all(templates::render("templates/history.md", template_values(event_log, 0)?)?.as_bytes())?)
}

fn template_values(event_log: &dyn EventLog, pictures: usize) -> anyhow::Result<Value> {
    let founding = event_log.founding()?;
    let (scenario, now) = (&founding.scenario, YearView::at(event_log, &founding.scenario, Tick::LAST)?);
    let (overview, notes) = collect_notes(event_log, &founding, now.tick().minus(YEARS_IN_FULL))?;
    let builder = HistoryPageBuilder { event_log, founding: &founding, overview: &overview, pictures };
    let mut chapters = Vec::new();
    for (civ, notes) in scenario.civs().zip(notes) {
        for (era, notes) in Era::all(overview.metrics(civ)).zip(notes) {
            chapters.push(builder.chapter(civ, era, notes)?);
        }
    }
    chapters.sort_by_key(|chapter| (chapter.born, chapter.realm));
    let decrees = overview.decrees.iter().map(|decree| {
        let era = overview.metrics_at(decree.civ, decree.law.tick).map_or(1, |metrics| metrics.era);
        let (answer, law) = (&decree.answer, &decree.law);
        let effect = decree.effect().filter(|_| !decree.ended_early());
context! { law, effect, repealed => decree.repealed(&overview), era => builder.link(decree.civ, era), action => answer.heading(), answer => Quote::of(answer.text.as_deref(), &answer.provenance) }
    });
    Ok(context! {
        realms => scenario.realms,
        years => now.tick(),
        years_in_full => YEARS_IN_FULL,
        seed => founding.seed,
        speaker => now.model_summary(),
        cover => builder.island(now.tick())?,
        charts => chart::of_world(scenario, &overview).map(|(chart, about)| context! { about, svg => templates::svg(&chart) }),
        decrees => decrees.collect::<Vec<_>>(),
        chapters,
    })
}

/// Reads the log into a `HistoryOverview` and, for each realm, one `EraNotes` for each era.
fn collect_notes(
    event_log: &dyn EventLog,
    founding: &Founding,
    brief_until: Tick,
) -> anyhow::Result<(HistoryOverview, [Vec<EraNotes>; MAX_REALMS])> {
    let (scenario, mut overview, mut notes) =
        (&founding.scenario, HistoryOverview::default(), <[Vec<EraNotes>; MAX_REALMS]>::default());
    event_log.walk(0, &mut |_, event| {
        overview.apply(scenario, &event);
        let points = if let Event::Year(year) = &event {
            turning_points(scenario, &overview, year)
        } else {
            Vec::new()
        };
        let event_lines = chronicle_lines(scenario, &event);
        for (civ, eras) in scenario.civs().zip(&mut notes) {
            if matches!(&event, Event::Year(year) if year.world.realm(civ).year == 1) {
                eras.push(EraNotes::default());
            }
            let Some(era) = eras.last_mut() else { continue };
            let is_first = era.points.is_empty();
            era.points.extend(
                points
                    .iter()
                    .filter(|point| point.civ == civ && (is_first || point.kind != TurningPointKind::Reign))
                    .cloned(),
            );
            for chronicle_line in event_lines.iter().filter(|line| line.civ.is_none_or(|own| own == civ)) {
                let line = PageLine {
                    tick: chronicle_line.tick,
                    fact: chronicle_line.fact.clone(),
                    quote: chronicle_line.quote(),
                };
                era.echoes.extend(
                    (chronicle_line.kind == ChronicleLineKind::Echo && chronicle_line.words.is_some())
                        .then(|| line.clone()),
                );
                era.lines.extend((chronicle_line.tick > brief_until).then_some(line));
            }
        }
        Ok(())
    })?;
    Ok((overview, notes))
}

struct HistoryPageBuilder<'a> {
    event_log: &'a dyn EventLog,
    founding: &'a Founding,
    overview: &'a HistoryOverview,
    pictures: usize,
}

impl HistoryPageBuilder<'_> {
    fn chapter(&self, civ: CivId, era: Era, notes: EraNotes) -> anyhow::Result<Chapter> {
        let (number, realm) = (era.first().era, self.founding.scenario.civ(civ));
        let lineage =
            || self.overview.ancestors.iter().filter(|record| realm.is_named(&record.fall.ancestor.line));
        let own = lineage().find(|record| !record.is_inherited && record.fall.ancestor.era == number);
        let ancestor_link = |record: &AncestorRecord| match self.link(civ, record.fall.ancestor.era) {
            EraLink { title, .. } if record.is_inherited => {
                EraLink { title: format!("{title} of an earlier world"), id: None }
            }
            link => link,
        };

        let is_shown = |(rank, point): &(usize, TurningPoint)| {
            *rank < MAX_TURNING_POINTS
                || matches!(point.kind, TurningPointKind::Decree | TurningPointKind::Collapse)
        };
        let mut shown: Vec<_> = ranked(notes.points).enumerate().filter(is_shown).collect();
        shown.sort_by_key(|(_, point)| (point.tick, point.kind));
        let passage = |(rank, point): (usize, TurningPoint)| {
            let island = (rank < self.pictures).then(|| self.island(point.tick)).transpose()?;
            let TurningPoint { tick, fact, inscription, quote, kind, .. } = point;
            anyhow::Ok(Passage {
                tick,
                fact,
                inscription,
                is_dread: kind == TurningPointKind::Dread,
                quote,
                island,
            })
        };
        let mut passages: Vec<Passage> = shown.into_iter().map(passage).collect::<anyhow::Result<_>>()?;
        passages
            .extend(self.repeals(civ).filter(|it| (era.first().tick..=era.last().tick).contains(&it.tick)));
        passages.sort_by_key(|passage| passage.tick);
        let has_successor = self.overview.metrics_at(civ, era.last().tick.next()).is_some();
        let stride = notes.echoes.len().div_ceil(MAX_ECHOES).max(1);
        Ok(Chapter {
            link: self.link(civ, number),
            realm: civ,
            born: era.first().tick,
            last: era.last().tick,
            cause: era.last().fallen.map(|cause| cause.name()),
            last_creed: era.years().iter().rev().find_map(|metrics| metrics.quoted_creed()),
            haunted_by: lineage()
                .filter(|record| record.haunts.contains(&number))
                .map(ancestor_link)
                .collect(),
            haunts: own.iter().flat_map(|record| &record.haunts).map(|era| self.link(civ, *era)).collect(),
            successor: has_successor.then(|| self.link(civ, number + 1)),
            passages,
            echoes: notes.echoes.into_iter().step_by(stride).collect(),
            lines: notes.lines,
        })
    }

    fn repeals(&self, civ: CivId) -> impl Iterator<Item = Passage> {
        self.overview.decrees.iter().filter(move |decree| decree.civ == civ).filter_map(move |decree| {
            Some(Passage {
                tick: decree.repealed(self.overview)?,
                fact: format!("The Architect repeals a law in {}", self.founding.scenario.name_of(civ)),
                inscription: Some(decree.law.text.clone()),
                is_dread: false,
                quote: None,
                island: None,
            })
        })
    }

    fn link(&self, civ: CivId, era: u32) -> EraLink {
        EraLink {
            title: format!("{}, era {era}", self.founding.scenario.name_of(civ)),
            id: Some(format!("realm-{}-era-{era}", civ.0)),
        }
    }

    fn island(&self, tick: Tick) -> anyhow::Result<String> {
        let scenario = &self.founding.scenario;
        let year_view = YearView::at(self.event_log, scenario, tick)?;
        let realms: Vec<_> =
            scenario.civs().map(|civ| RealmAppearance::of(scenario, &year_view, civ)).collect();
        Ok(serde_json::json!({ "seed": self.founding.seed.to_string(), "throne": year_view.present.world.throne, "realms": realms }).to_string())
    }
}
