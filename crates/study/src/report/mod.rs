//! Merges runs into a report. The report depends on the runs alone, so it is the same however the study
//! was sharded.

mod charts;
mod collection;
mod comparison;
mod contents;
mod contrast;
mod dose;
mod hypotheses;
mod power;
mod probes;
mod verdict;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use csv::StringRecord;
use minijinja::context;

pub use collection::RunCollection;
pub use contents::Report;
pub use power::Forecast;

use gilded_void_core::history::Era;
use gilded_void_core::measure::{INDICATORS, NoiseBand};
use gilded_void_platform::files::{read_json, write_atomically, write_bytes};

use super::protocol::{LEAN_METER_KEY, TABLE_FILE};
use super::templates;

pub const PAGE: &str = "report.html";
const DATA_FILE: &str = "report.json";

/// Writes `report.html`, `report.json` and `ticks.csv`.
pub fn write(studies: &[PathBuf], out: &Path) -> anyhow::Result<Report> {
    let (collection, models) = comparison::gather(studies)?;
    let report = Report { models, ..Report::of(&collection) };
    std::fs::create_dir_all(out).with_context(|| format!("cannot make the folder {}", out.display()))?;
    write_atomically(&out.join(TABLE_FILE), |file| merge_tables(&collection, report.noise, file))?;
    write_bytes(&out.join(DATA_FILE), serde_json::to_string_pretty(&report)?)?;
    let values =
        context! { report, figures => charts::all(&report), indicators => INDICATORS.map(|(name, _)| name) };
    write_bytes(&out.join(PAGE), templates::render("templates/report.html", values)?)?;
    Ok(report)
}

/// Reads the control runs' `NoiseBand` from a `report.json`, or from the one in a study's folder. Also returns the
/// names of the lean meters that measured them.
pub fn noise_from(path: &Path) -> anyhow::Result<(NoiseBand, Vec<String>)> {
    #[derive(serde::Deserialize)]
    struct Control {
        noise: Option<NoiseBand>,
        #[serde(default)]
        setup: BTreeMap<String, Vec<String>>,
    }
    let file = if path.is_dir() { path.join(DATA_FILE) } else { path.to_owned() };
    let mut control: Control = read_json(&file).context("--control needs a study's report.json")?;
    let noise = control
        .noise
        .with_context(|| format!("{} has no control runs. Add C0 to that study", file.display()))?;
    Ok((noise, control.setup.remove(LEAN_METER_KEY).unwrap_or_default()))
}

/// Concatenates the runs' CSV exports. Adds each run's condition and seed, and fills in `past_lean_onset`,
/// which needs the control runs.
fn merge_tables(
    collection: &RunCollection,
    noise: Option<NoiseBand>,
    out: &mut std::fs::File,
) -> anyhow::Result<()> {
    let (mut merged, columns) = (csv::Writer::from_writer(out), super::export::column_names());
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
                    super::export::flag(onset.map(|onset| onset.is_some_and(|year| year <= metrics.year)))
                })
                .collect::<Vec<_>>()
        };
        let past_onset: Vec<Vec<String>> =
            run.realms.iter().map(|years| Era::all(years).flat_map(flags).collect()).collect();
        let (seed, realms) = (run.id.seed.to_string(), past_onset.len().max(1));
        for (index, row) in rows.iter().enumerate() {
            let flag = past_onset.get(index % realms).and_then(|years| years.get(index / realms));
            let cells = header.iter().zip(row).map(|(column, cell)| match (column, flag) {
                (super::export::PAST_LEAN_ONSET, Some(flag)) => flag,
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
    let columns = super::export::column_names();
    ensure!(
        header.iter().eq(columns.into_iter().take(header.len())),
        "it has other columns than this program writes"
    );
    Ok((header, rows))
}
