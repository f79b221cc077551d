//! Merges the runs' tables into the study's `ticks.csv`.

use std::path::Path;

use anyhow::{Context, ensure};
use csv::StringRecord;
use gilded_void_core::history::Era;
use gilded_void_core::measure::NoiseBand;

use super::RunCollection;
use crate::export;
use crate::protocol::TABLE_FILE;

/// Concatenates the runs' CSV exports. Adds each run's condition and seed, and fills in `past_lean_onset`,
/// which needs the control runs.
pub fn merge(
    collection: &RunCollection,
    noise: Option<NoiseBand>,
    out: &mut std::fs::File,
) -> anyhow::Result<()> {
    let (mut merged, columns) = (csv::Writer::from_writer(out), export::column_names());
    merged.write_record(["condition", "seed"].into_iter().chain(columns))?;
    for (run, folder) in collection.runs.iter().zip(&collection.folders) {
        let path = folder.join(TABLE_FILE);
        let (header, rows) = read_table(&path, run.realms.iter().map(Vec::len).sum()).with_context(|| {
            format!(
                "the table of run {} is damaged ({}). Delete the run.json beside it, and run `experiment` again to rewrite both",
                run.id,
                path.display()
            )
        })?;

        let flags = |era: Era| {
            let onset = noise.map(|noise| era.lean_onset(noise));
            era.years()
                .iter()
                .map(move |metrics| {
                    export::flag(onset.map(|onset| onset.is_some_and(|year| year <= metrics.year)))
                })
                .collect::<Vec<_>>()
        };
        let past_onset: Vec<Vec<String>> =
            run.realms.iter().map(|years| Era::all(years).flat_map(flags).collect()).collect();
        let (seed, realms) = (run.id.seed.to_string(), past_onset.len().max(1));
        for (index, row) in rows.iter().enumerate() {
            let flag = past_onset.get(index % realms).and_then(|years| years.get(index / realms));
            let cells = header.iter().zip(row).map(|(column, cell)| match (column, flag) {
                (export::PAST_LEAN_ONSET, Some(flag)) => flag,
                _ => cell,
            });
            let cells = cells.chain(std::iter::repeat("")).take(columns.len());
            merged.write_record([run.id.condition.as_str(), &seed].into_iter().chain(cells))?;
        }
    }
    Ok(merged.flush()?)
}

/// Returns the header and the rows, if all of them are there.
fn read_table(path: &Path, expected_rows: usize) -> anyhow::Result<(StringRecord, Vec<StringRecord>)> {
    let bytes = std::fs::read(path)?;
    let mut table = csv::Reader::from_reader(&bytes[..]);
    let (header, rows) = (table.headers()?.clone(), table.records().collect::<Result<Vec<_>, _>>()?);
    ensure!(rows.len() == expected_rows, "it has {} rows, and the run had {expected_rows}", rows.len());
    ensure!(bytes.ends_with(b"\n"), "its last row is cut short");
    // A run from an earlier release lacks the last columns.
    let columns = export::column_names();
    ensure!(
        header.iter().eq(columns.into_iter().take(header.len())),
        "it has other columns than this program writes"
    );
    Ok((header, rows))
}
