//! `export`, `verify` and `fork`, which read a world and need no model.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};

use super::args::{Export, Format};
use super::stopping::until_stopped;
use crate::measure::Noise;
use crate::store::{Reader, WorldFile};
use crate::world::Tick;
use crate::{files, study};

const FOLLOW_POLL: Duration = Duration::from_millis(200);

pub fn verify(path: &Path) -> anyhow::Result<()> {
    let reader = Reader::at(path)?;
    let verified = study::verify(&reader)
        .with_context(|| format!("{} does not verify; restore a copy of it", path.display()))?;
    Ok(writeln!(io::stdout(), "{verified}")?)
}

pub fn fork(path: &Path, at: Tick, out: &Path) -> anyhow::Result<()> {
    Reader::at(path)?.fork(at, None, out)?;
    Ok(writeln!(
        io::stdout(),
        "Forked after year {at}, as {}. Give it a decree, or run it as it is.",
        out.display()
    )?)
}

pub fn export(path: &Path, export: &Export, noise: Option<Noise>) -> anyhow::Result<()> {
    let reader = Reader::at(path)?;
    match &export.out {
        None => write(&reader, export, noise, io::stdout().lock()),
        Some(out) if out.is_file() && WorldFile::is_world(out) => {
            bail!("{} is a world, and would be overwritten. Choose another --out", out.display())
        }
        Some(out) if export.follow => write(&reader, export, noise, files::create(out)?),
        Some(out) => files::write_whole(out, |file| write(&reader, export, noise, file)),
    }
}

fn write(reader: &Reader, export: &Export, noise: Option<Noise>, out: impl Write) -> anyhow::Result<()> {
    let mut out = BufWriter::new(out);
    match export.format {
        Format::Csv => reader.at_one_moment(|| study::export::csv(reader, noise, &mut out))?,
        Format::Html => reader.at_one_moment(|| study::book::html(reader, &mut out))?,
        Format::Markdown => reader.at_one_moment(|| study::book::markdown(reader, &mut out))?,
        Format::Jsonl if export.follow => follow(reader, &mut out)?,
        Format::Jsonl => drop(reader.at_one_moment(|| study::export::jsonl(reader, 0, &mut out))?),
    }
    Ok(out.flush()?)
}

fn follow(reader: &Reader, out: &mut impl Write) -> anyhow::Result<()> {
    let following = async {
        let mut seq = 0;
        loop {
            seq = study::export::jsonl(reader, seq, out)?;
            out.flush()?;
            tokio::time::sleep(FOLLOW_POLL).await;
        }
    };
    until_stopped(following, &tokio::sync::Notify::new()).map(drop)
}
