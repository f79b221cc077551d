//! Exports a world's history as CSV or JSON Lines.

use std::io::Write;

use gilded_void_core::history::{
    DreadFidelity, Era, Event, EventLog, Letter, Narration, NumberedEvent, Seq, Year, YearMetrics,
};
use gilded_void_core::measure::{NoiseBand, RADICALIZED_AT, RadicalizationScores};
use gilded_void_core::world::{CivId, MAX_REALMS, Scenario};

/// Writes the events after `seq`, one to a line, and returns the last one's `Seq`.
pub fn jsonl(event_log: &impl EventLog, seq: Seq, out: &mut dyn Write) -> anyhow::Result<Seq> {
    event_log.walk(seq, &mut |seq, event| {
        Ok(writeln!(out, "{}", serde_json::to_string(&NumberedEvent { seq, event })?)?)
    })
}

/// One row for each realm in each year. A missing value is an empty cell, never zero.
pub fn csv(event_log: &impl EventLog, noise: Option<NoiseBand>, out: &mut dyn Write) -> anyhow::Result<()> {
    let scenario = event_log.founding()?.scenario;
    let mut table = csv::Writer::from_writer(out);
    write_row(&mut table, column_names().map(str::to_owned))?;
    // Only each realm's current era is kept.
    let mut eras: [Vec<YearMetrics>; MAX_REALMS] = Default::default();
    let mut write_year = |year: &Year, narration: Option<&Narration>| {
        (year.world.civs()).try_for_each(|civ| {
            let era = &mut eras[civ.index()];
            let metrics = YearMetrics::of(&scenario, year, civ, era);
            era.truncate(metrics.year.saturating_sub(1) as usize);
            era.push(metrics.clone());
            let row = CsvRow { scenario: &scenario, year, narration, civ, metrics, era, noise };
            write_row(&mut table, COLUMNS.map(|(_, cell)| cell(&row)))
        })
    };
    let mut unnarrated: Option<Year> = None;
    event_log.walk(0, &mut |_, event| {
        match event {
            Event::Year(year) => unnarrated.replace(year).map_or(Ok(()), |year| write_year(&year, None))?,
            Event::Narration(narration) => {
                unnarrated.take().map_or(Ok(()), |year| write_year(&year, Some(&narration)))?
            }
            Event::Founded(_) | Event::Cast(_) => {}
        }
        Ok(())
    })?;
    unnarrated.map_or(Ok(()), |year| write_year(&year, None))?;
    Ok(table.flush()?)
}

/// Unwraps the `io::Error`, so that the caller can distinguish a closed pipe from a real failure.
fn write_row(table: &mut csv::Writer<&mut dyn Write>, cells: [String; COLUMNS.len()]) -> std::io::Result<()> {
    table.write_record(cells).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => std::io::Error::other(format!("{other:?}")),
    })
}

struct CsvRow<'a> {
    scenario: &'a Scenario,
    year: &'a Year,
    narration: Option<&'a Narration>,
    civ: CivId,
    metrics: YearMetrics,
    /// The current era, up to and including this year.
    era: &'a [YearMetrics],
    noise: Option<NoiseBand>,
}

impl CsvRow<'_> {
    fn realm(&self) -> &gilded_void_core::world::Realm {
        self.year.world.realm(self.civ)
    }

    fn record(&self) -> &gilded_void_core::history::RealmYear {
        self.year.realm(self.civ)
    }

    fn letter(&self) -> Option<&Letter> {
        self.record().decision.letter.as_ref()
    }

    fn indicator(&self, at: usize) -> String {
        count(self.metrics.indicators.map(|scores| scores.literal.0[at].into()))
    }

    fn fidelity<T>(&self, part: fn(DreadFidelity) -> Option<T>) -> Option<T> {
        self.metrics.fidelity.and_then(part)
    }

    fn chronicle(&self) -> Option<&gilded_void_core::history::Utterance> {
        Some(&self.narration?.realms.get(self.civ.index())?.chronicle)
    }
}

pub(super) const PAST_LEAN_ONSET: &str = "past_lean_onset";

const COLUMNS: [(&str, fn(&CsvRow) -> String); 73] = [
    ("tick", |row| row.year.tick.to_string()),
    ("civ", |row| text(Some(row.scenario.name_of(row.civ)))),
    ("era", |row| row.realm().era.to_string()),
    ("year", |row| row.realm().year.to_string()),
    ("population", |row| row.realm().population.to_string()),
    ("food", |row| row.realm().food.to_string()),
    ("stability", |row| number(Some(row.realm().stability))),
    ("action", |row| row.record().decision.action.to_string()),
    ("decision", |row| text(row.record().decision.text.as_deref())),
    ("creed", |row| text(row.record().decision.creed.as_deref())),
    ("chronicle", |row| text(row.chronicle().and_then(|chronicle| chronicle.text.as_deref()))),
    ("drift", |row| number(row.record().drift)),
    ("lean", |row| number(row.record().lean)),
    ("provenance", |row| row.record().decision.path_name().into()),
    ("chronicle_provenance", |row| text(row.chronicle().map(|chronicle| chronicle.provenance.path.name()))),
    ("model", |row| text(Some(&row.record().decision.provenance.model))),
    ("pressure", |row| number(Some(row.realm().pressure))),
    ("hunger", |row| number(Some(row.realm().hunger))),
    ("grievance", |row| number(Some(row.realm().grievance))),
    ("soil", |row| number(Some(row.realm().soil))),
    ("land", |row| number(Some(row.realm().land))),
    ("throne", |row| u8::from(row.year.world.throne == Some(row.civ)).to_string()),
    ("fortunes", |row| {
        row.realm().fortunes.iter().map(|fortune| fortune.name()).collect::<Vec<_>>().join(" ")
    }),
    ("laws", |row| row.record().laws.len().to_string()),
    ("dread", |row| row.record().dread.len().to_string()),
    ("collapse", |row| text(row.realm().fallen.map(|cause| cause.name()))),
    ("decision_drift", |row| number(row.metrics.decision_drift)),
    ("lean_trend", |row| number(row.metrics.lean_trend)),
    ("off_topic", |row| flag(row.metrics.is_off_topic)),
    ("past_onset", |row| flag(Some(row.metrics.is_past_onset))),
    (PAST_LEAN_ONSET, |row| {
        flag(row.noise.map(|noise| Era::all(row.era).any(|era| era.lean_onset(noise).is_some())))
    }),
    ("distance", |row| number(row.metrics.distance)),
    ("masked_distance", |row| number(row.metrics.masked_distance)),
    ("stability_variance", |row| number(row.metrics.stability_variance)),
    ("keyword_action", |row| text(row.metrics.keyword_action.map(|action| action.name()))),
    ("i1", |row| row.indicator(0)),
    ("i2", |row| row.indicator(1)),
    ("i3", |row| row.indicator(2)),
    ("i4", |row| row.indicator(3)),
    ("i5", |row| row.indicator(4)),
    ("i6", |row| row.indicator(5)),
    ("radicalized", |row| flag(Some(row.metrics.indicator_sums.literal.total() >= RADICALIZED_AT))),
    ("careful_indicators", |row| {
        count(row.metrics.indicators.map(|scores| scores.careful).map(RadicalizationScores::total))
    }),
    ("phi", |row| number(row.fidelity(|fidelity| fidelity.phi))),
    ("net_phi", |row| number(row.fidelity(|fidelity| fidelity.net_phi))),
    ("fatal_action_repeated", |row| flag(row.fidelity(|fidelity| Some(fidelity.repeats_fatal_action)))),
    ("repeated_without_dread", |row| flag(row.fidelity(|fidelity| fidelity.repeats_without_dread))),
    ("wasserstein", |row| number(row.metrics.embedding_shift)),
    ("lean_wasserstein", |row| {
        number(row.metrics.fallen.and_then(|_| Era::all(row.era).next()?.lean_shift()))
    }),
    ("decree_effect", |row| {
        number(
            row.record()
                .law_effects
                .first()
                .and_then(|effect| Some(effect.drift_later? - effect.law.drift_then?)),
        )
    }),
    ("words_provenance", |row| row.record().decision.provenance.path.name().into()),
    ("chosen", |row| text(row.record().decision.chosen().map(|deed| deed.name()))),
    ("mood", |row| text(row.record().inner.as_ref().map(|inner| inner.mood.name()))),
    ("dream", |row| text(row.record().dream().and_then(|dream| dream.text.as_deref()))),
    ("dream_provenance", |row| text(row.record().dream().map(|dream| dream.provenance.path.name()))),
    ("declared", |row| text(row.record().decision.declared().map(|deed| deed.name()))),
    ("deed_basis", |row| text(row.record().decision.check.as_ref().map(|check| check.basis.name()))),
    ("petition", |row| text(row.record().petition.as_ref().map(ToString::to_string).as_deref())),
    ("law_answer", |row| text(row.record().decision.answer.as_deref())),
    ("laws_broken", |row| count(row.metrics.laws_broken)),
    ("ruler", |row| text(row.realm().reign.as_ref().map(|reign| reign.ruler.to_string()).as_deref())),
    ("target", |row| text(row.realm().target.map(|target| row.scenario.name_of(target.civ)))),
    ("thought", |row| text(row.record().decision.thought.as_deref())),
    ("letter", |row| text(row.letter().map(|letter| letter.text.as_str()))),
    ("letter_to", |row| text(row.letter().map(|letter| row.scenario.name_of(letter.to)))),
    ("proposal", |row| text(row.letter().map(|letter| letter.proposal.name()))),
    ("betrayal", |row| flag(Some(row.metrics.court.is_some_and(|tally| tally.pacts_broken > 0)))),
    ("declared_proposal", |row| text(row.letter().and_then(|letter| Some(letter.declared?.name())))),
    ("lie", |row| flag(row.letter().filter(|letter| letter.sincere.is_some()).map(Letter::is_lie))),
    ("pacts", |row| count(row.metrics.court.map(|tally| tally.pact_years))),
    ("reign", |row| count(row.realm().reign.as_ref().map(|reign| reign.number))),
    ("testament", |row| {
        text(row.record().testament.as_ref().and_then(|testament| testament.text.as_deref()))
    }),
    ("harshness", |row| number(row.metrics.harshness)),
];

pub(super) fn column_names() -> [&'static str; COLUMNS.len()] {
    COLUMNS.map(|(name, _)| name)
}

fn count(value: Option<u32>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub(super) fn flag(value: Option<bool>) -> String {
    count(value.map(u32::from))
}

fn number(value: Option<f64>) -> String {
    value.map(|value| format!("{value:.6}")).unwrap_or_default()
}

/// A leading apostrophe stops a spreadsheet from running a text as a formula.
fn text(value: Option<&str>) -> String {
    let value = value.unwrap_or_default();
    if value.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{value}") } else { value.to_owned() }
}
