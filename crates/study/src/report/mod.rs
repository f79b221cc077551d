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
mod table;
mod verdict;
mod warnings;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Context;
use minijinja::context;

pub use collection::RunCollection;
pub use contents::Report;
pub use power::Forecast;

use gilded_void_core::measure::{INDICATORS, NoiseBand};
use gilded_void_platform::files::{create_folder, read_json, write_atomically, write_bytes};

use super::protocol::{LEAN_METER_KEY, TABLE_FILE};
use super::templates;

pub const PAGE: &str = "report.html";
const DATA_FILE: &str = "report.json";

/// Writes `report.html`, `report.json` and `ticks.csv`.
pub fn write(studies: &[PathBuf], out: &Path) -> anyhow::Result<Report> {
    let (collection, models) = comparison::gather(studies)?;
    let report = Report { models, ..Report::of(&collection) };
    create_folder(out)?;
    write_atomically(&out.join(TABLE_FILE), |file| table::merge(&collection, report.noise, file))?;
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
