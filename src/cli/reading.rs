//! `export`, `verify` and `fork`, which read a world and need no model.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};

use super::args::{Export, Format};
use super::stopping::until_stopped;
use crate::store::{Reader, WorldFile};
use crate::study;
use crate::world::Tick;

const FOLLOW_POLL: Duration = Duration::from_millis(200);

pub fn verify(path: &Path) -> anyhow::Result<()> {
    let reader = Reader::open(&WorldFile::existing(path)?)?;
    let verified = study::verify(&reader)
        .with_context(|| format!("{} does not verify; restore a copy of it", path.display()))?;
    Ok(writeln!(io::stdout(), "{verified}")?)
}

pub fn fork(path: &Path, at: Tick, out: &Path) -> anyhow::Result<()> {
    Reader::open(&WorldFile::existing(path)?)?.fork(at, None, out)?;
    Ok(writeln!(
        io::stdout(),
        "Forked after year {at}, as {}. Give it a decree, or run it as it is.",
        out.display()
    )?)
}

pub fn export(path: &Path, export: &Export) -> anyhow::Result<()> {
    let reader = Reader::open(&WorldFile::existing(path)?)?;
    match &export.out {
        None => write(&reader, export, io::stdout().lock()),
        Some(out) if export.follow => write(&reader, export, create(out, out)?),
        Some(out) => write_whole(out, |file| write(&reader, export, file)),
    }
}

/// Writes a file so that a failure never leaves half of it under the name of a whole one.
pub fn write_whole(out: &Path, contents: impl FnOnce(&mut File) -> anyhow::Result<()>) -> anyhow::Result<()> {
    // A device, pipe or link must be written through, not replaced.
    if out.symlink_metadata().is_ok_and(|file| !file.is_file()) {
        return contents(&mut create(out, out)?);
    }
    let draft = out.with_added_extension("part");
    let written = contents(&mut create(&draft, out)?).and_then(|()| Ok(fs::rename(&draft, out)?));
    written
        .with_context(|| format!("{} was not written", out.display()))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Creates a file that is, or will become, `out`.
fn create(file: &Path, out: &Path) -> anyhow::Result<File> {
    if out.is_file() && WorldFile::is_world(out) {
        bail!("{} is a world, and would be overwritten. Choose another --out", out.display());
    }
    File::create(file).with_context(|| {
        format!("cannot write {}. Check that its folder exists and is writable", out.display())
    })
}

fn write(reader: &Reader, export: &Export, out: impl Write) -> anyhow::Result<()> {
    let mut out = BufWriter::new(out);
    match export.format {
        Format::Csv => reader.at_one_moment(|| study::export::csv(reader, &mut out))?,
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
