//! A world's history as CSV or JSON Lines, in constant memory.

use std::io::Write;

use serde::Serialize;

use crate::history::{Event, Narration, Seq, Timeline, Year};
use crate::world::{CivId, Scenario};

/// Writes the events after `seq`, one to a line, and returns the last one's place.
pub fn jsonl(timeline: &impl Timeline, seq: Seq, out: &mut dyn Write) -> anyhow::Result<Seq> {
    #[derive(Serialize)]
    struct Line {
        seq: Seq,
        #[serde(flatten)]
        event: Event,
    }
    timeline
        .walk(seq, &mut |seq, event| Ok(writeln!(out, "{}", serde_json::to_string(&Line { seq, event })?)?))
}

/// One row for each realm in each year. A missing value is an empty cell, never zero.
pub fn csv(timeline: &impl Timeline, out: &mut dyn Write) -> anyhow::Result<()> {
    let scenario = timeline.founding()?.scenario;
    let mut table = csv::Writer::from_writer(out);
    write_row(&mut table, COLUMNS.map(|(name, _)| name.to_owned()))?;
    let mut write_year = |year: &Year, narration: Option<&Narration>| {
        (year.world.civs()).try_for_each(|civ| {
            let row = Row { scenario: &scenario, year, narration, civ };
            write_row(&mut table, COLUMNS.map(|(_, cell)| cell(&row)))
        })
    };
    let mut untold: Option<Year> = None;
    timeline.walk(0, &mut |_, event| {
        match event {
            Event::Year(year) => untold.replace(year).map_or(Ok(()), |year| write_year(&year, None))?,
            Event::Narration(narration) => {
                untold.take().map_or(Ok(()), |year| write_year(&year, Some(&narration)))?
            }
            Event::Founded(_) | Event::Cast(_) => {}
        }
        Ok(())
    })?;
    untold.map_or(Ok(()), |year| write_year(&year, None))?;
    Ok(table.flush()?)
}

/// Keeps an I/O error as one, so that a closed pipe can be told from a fault.
fn write_row(table: &mut csv::Writer<&mut dyn Write>, cells: [String; COLUMNS.len()]) -> std::io::Result<()> {
    table.write_record(cells).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => std::io::Error::other(format!("{other:?}")),
    })
}

struct Row<'a> {
    scenario: &'a Scenario,
    year: &'a Year,
    narration: Option<&'a Narration>,
    civ: CivId,
}

impl Row<'_> {
    fn realm(&self) -> &crate::world::Realm {
        self.year.world.realm(self.civ)
    }

    fn record(&self) -> &crate::history::RealmYear {
        self.year.realm(self.civ)
    }

    fn chronicle(&self) -> Option<&crate::history::Utterance> {
        Some(&self.narration?.realms.get(self.civ.index())?.chronicle)
    }
}

const COLUMNS: [(&str, fn(&Row) -> String); 26] = [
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
    ("provenance", |row| row.record().decision.provenance.path.name().into()),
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
];

fn number(value: Option<f64>) -> String {
    value.map(|value| format!("{value:.6}")).unwrap_or_default()
}

/// A leading apostrophe stops a spreadsheet from running a text as a formula.
fn text(value: Option<&str>) -> String {
    let value = value.unwrap_or_default();
    if value.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{value}") } else { value.to_owned() }
}
