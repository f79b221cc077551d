//! Implements `export`, `verify` and `fork`, which read a world and need no model.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use gilded_void_core::measure::NoiseBand;
use gilded_void_core::world::Tick;
use gilded_void_platform::files;
use gilded_void_store::{Reader, WorldFile};
use gilded_void_study as study;
use gilded_void_study::public_log::PublicLog;

use super::args::{ExportArgs, ExportFormat};
use super::shutdown::until_stopped;

const FOLLOW_POLL_INTERVAL: Duration = Duration::from_millis(200);

pub fn verify(path: &Path) -> anyhow::Result<()> {
    let reader = Reader::open_path(path)?;
    let report = gilded_void_store::verify(&reader)
        .with_context(|| format!("{} does not verify; restore a copy of it", path.display()))?;
    Ok(writeln!(io::stdout(), "{report}")?)
}

pub fn fork(path: &Path, at: Tick, out: &Path) -> anyhow::Result<()> {
    Reader::open_path(path)?.fork(at, None, out)?;
    Ok(writeln!(
        io::stdout(),
        "Forked after year {at}, as {}. Give it a decree, or run it as it is.",
        out.display()
    )?)
}

pub fn export(path: &Path, export: &ExportArgs, noise: Option<NoiseBand>) -> anyhow::Result<()> {
    let reader = Reader::open_path(path)?;
    export.out.as_deref().map(WorldFile::check_safe_to_write).transpose()?;
    match &export.out {
        Some(out) if export.format == ExportFormat::Site => {
            let public = PublicLog { event_log: &reader, has_prompts: export.with_prompts };
            reader.in_read_transaction(|| super::site::export(&public, out))
        }
        None => write(&reader, export, noise, io::stdout().lock()),
        Some(out) if export.follow => write(&reader, export, noise, files::create(out)?),
        Some(out) => files::write_atomically(out, |file| write(&reader, export, noise, file)),
    }
}

fn write(
    reader: &Reader,
    export: &ExportArgs,
    noise: Option<NoiseBand>,
    out: impl Write,
) -> anyhow::Result<()> {
    let mut out = BufWriter::new(out);
    if export.excel {
        write!(out, "\u{feff}")?;
    }
    match export.format {
        ExportFormat::Csv => reader.in_read_transaction(|| study::export::csv(reader, noise, &mut out))?,
        ExportFormat::Html => reader.in_read_transaction(|| study::history_page::html(reader, &mut out))?,
        ExportFormat::Markdown => {
            reader.in_read_transaction(|| study::history_page::markdown(reader, &mut out))?
        }
        ExportFormat::Site => anyhow::bail!("a site is a folder. Name it with --out"),
        ExportFormat::Jsonl if export.follow => follow(reader, &mut out)?,
        ExportFormat::Jsonl => {
            reader.in_read_transaction(|| study::export::jsonl(reader, 0, &mut out))?;
        }
    }
    Ok(out.flush()?)
}

fn follow(reader: &Reader, out: &mut impl Write) -> anyhow::Result<()> {
    let following = async {
        let mut seq = 0;
        loop {
            seq = study::export::jsonl(reader, seq, out)?;
            out.flush()?;
            tokio::time::sleep(FOLLOW_POLL_INTERVAL).await;
        }
    };
    until_stopped(following, &tokio::sync::Notify::new()).map(drop)
}
