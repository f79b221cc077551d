//! `record`, which draws a world without running it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, bail, ensure};

use super::args::one_of;
use super::stopping::flag_on_signal;
use super::{BadUsage, progress_bar};
use crate::files::{Draft, write_whole};
use crate::history::realm_named;
use crate::store::Reader;
use crate::view::{self, Brief, Container, Encoder, Filming, Link, Production, Quality, Still};
use crate::world::Tick;

const SIDES: std::ops::RangeInclusive<u32> = 16..=8_192;

#[derive(clap::Args)]
pub struct Record {
    /// A film (.mp4, .webm or .gif), which gets an .srt beside it, or a picture (.png)
    #[arg(long, value_name = "FILE", value_parser = known_kind)]
    out: PathBuf,

    /// [default: 1280x720; 640x360 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<(u32, u32)>,

    /// Show the island alone; a film keeps its captions
    #[arg(long)]
    no_panels: bool,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,

    #[command(flatten, next_help_heading = "For a film")]
    film: FilmOptions,

    #[command(flatten, next_help_heading = "For a picture")]
    still: StillOptions,
}

#[derive(clap::Args, Default, PartialEq)]
struct FilmOptions {
    /// The first year [default: 1]
    #[arg(long, value_name = "TICK")]
    from: Option<u32>,

    /// The last year [default: the latest]
    #[arg(long, value_name = "TICK")]
    to: Option<u32>,

    /// The film's length [default: 60]
    #[arg(long, value_parser = length)]
    seconds: Option<f32>,

    /// Frames a second [default: 30; 10 for a GIF]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=120))]
    fps: Option<u32>,

    /// Report progress on standard output, for the window
    #[arg(long, hide = true)]
    report: bool,
}

#[derive(clap::Args, Default, PartialEq)]
struct StillOptions {
    /// The year to show; 0 is the founding [default: the latest]
    #[arg(long, value_name = "TICK")]
    at: Option<u32>,

    /// Look closely at one realm
    #[arg(long, value_name = "CIV")]
    close_on: Option<String>,

    /// The time of day, from 0 to 24 [default: 12]
    #[arg(long, value_parser = clap::value_parser!(u8).range(0..=24))]
    hour: Option<u8>,
}

#[derive(clap::Args, Default, PartialEq, Clone, Copy)]
pub struct Graphics {
    /// [default: to suit the graphics adapter; high for a picture]
    #[arg(long, global = true, value_parser = one_of(Quality::ALL, Quality::name), ignore_case = true)]
    pub quality: Option<Quality>,
}

pub fn record(path: &Path, record: &Record, graphics: Graphics) -> anyhow::Result<()> {
    match Container::of(&record.out) {
        Some(_) if record.still != StillOptions::default() => {
            bail!(BadUsage("--at, --close-on and --hour are for a .png. Give a film --from and --to".into()))
        }
        None if record.film != FilmOptions::default() => {
            bail!(BadUsage("--from, --to, --seconds and --fps are for a film. Give a picture --at".into()))
        }
        Some(container) => film(path, record, container, graphics),
        None => picture(path, record, graphics),
    }
}

fn picture(path: &Path, record: &Record, graphics: Graphics) -> anyhow::Result<()> {
    check_free(&record.out, record.force)?;
    let link = link_until(path, record.still.at, "--at")?;
    let close_on = record.still.close_on.as_deref().map(|name| realm_named(&link.founding.scenario, name));
    let still = Still {
        size: record.size.unwrap_or((1280, 720)),
        has_panels: !record.no_panels,
        quality: graphics.quality.unwrap_or(Quality::High),
        hour: record.still.hour.unwrap_or(12).into(),
        close_on: close_on.transpose().map_err(BadUsage::from)?,
    };
    write_whole(&record.out, |file| Ok(file.write_all(&view::render_still(link, &still)?)?))
}

fn film(path: &Path, record: &Record, container: Container, graphics: Graphics) -> anyhow::Result<()> {
    let (options, subtitles) = (&record.film, record.out.with_extension("srt"));
    let first = Tick(options.from.unwrap_or(1).max(1));
    if options.to.is_some_and(|to| Tick(to) < first) {
        bail!(BadUsage(format!("--to must not be before year {first}, where the film begins")));
    }
    check_free(&record.out, record.force)?;
    let link = link_until(path, options.to, "--to")?;
    let brief = Brief { first, last: link.opening.tick(), seconds: options.seconds.unwrap_or(60.0) };
    ensure!(first <= brief.last, "the world has only reached year {}. Run it further first", brief.last);
    let (size, fps) = if container == Container::Gif { ((640, 360), 10) } else { ((1280, 720), 30) };
    let (size, fps) = (record.size.unwrap_or(size), options.fps.unwrap_or(fps));

    let interrupted = flag_on_signal();
    let mut encoder = Encoder::start(&record.out, size, fps)?;
    let mut production = Production::new(link, brief, (size, fps), !record.no_panels, graphics.quality)?;
    // The same film in another kind of file has the same subtitles, which is no reason to refuse.
    if !std::fs::read(&subtitles).is_ok_and(|old| old == production.subtitles().as_bytes()) {
        check_free(&subtitles, record.force)?;
    }
    let (srt, mut file) = Draft::begin(&subtitles)?;
    file.write_all(production.subtitles().as_bytes())
        .context("cannot write the subtitles; check that the disk has room")?;

    let check_wanted = || {
        ensure!(!interrupted.load(Ordering::Relaxed), "stopped; {} was not written", record.out.display());
        Ok(())
    };
    let bar = progress_bar(Some(production.frames().into()), "{pos}/{len} frames");
    for frame in 0..production.frames() {
        check_wanted()?;
        production.draw(frame)?;
        encoder.add(&production.pixels()?)?;
        bar.inc(1);
        if options.report {
            // Once the window has gone this fails, which ends the film.
            writeln!(io::stdout(), "{} {}", frame as f32 / production.frames() as f32, bar.eta().as_secs())?;
        }
    }
    encoder.finish_if(|| check_wanted().and_then(|()| check_free(&record.out, record.force)))?;
    srt.publish()?;
    bar.finish_and_clear();
    super::note(&format!("Wrote {} and {}.", record.out.display(), subtitles.display()));
    Ok(())
}

/// A process has one Bevy app, and the window is using its own.
pub fn film_in_another_process(
    world: &Path,
    out: &Path,
    report: &dyn Fn(Filming) -> bool,
) -> anyhow::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["record", "--report", "--world"]).arg(world).arg("--out").arg(out);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let lines =
        child.stdout.take().into_iter().flat_map(|out| BufReader::new(out).lines().map_while(Result::ok));
    let progress = |line: String| {
        let (share, left) = line.split_once(' ')?;
        Some(Filming { share: share.parse().ok()?, left: left.parse().ok().map(Duration::from_secs) })
    };
    let is_wanted = lines.filter_map(progress).all(report);
    let ending = child.wait_with_output()?;
    ensure!(is_wanted, "the film was cancelled");
    let said = String::from_utf8_lossy(&ending.stderr);
    ensure!(ending.status.success(), "{}", said.trim().trim_start_matches("error: "));
    Ok(())
}

pub(super) fn check_free(out: &Path, force: bool) -> anyhow::Result<()> {
    ensure!(!out.is_dir(), "{} is a folder. Choose another --out", out.display());
    ensure!(
        force || !out.exists(),
        "{} exists. Add --force to replace it, or choose another --out",
        out.display()
    );
    Ok(())
}

/// A link that ends at the year that `option` gave, or else at the latest.
pub(super) fn link_until(path: &Path, year: Option<u32>, option: &str) -> anyhow::Result<Link> {
    let reader = Reader::at(path)?;
    let link = Link::to_record(Box::new(reader), year.map_or(Tick::LAST, Tick))?;
    let last = link.opening.tick();
    ensure!(
        year.is_none_or(|year| Tick(year) == last),
        "the world has only reached year {last}. Choose an earlier {option}, or run it further"
    );
    Ok(link)
}

fn known_kind(typed: &str) -> Result<PathBuf, &'static str> {
    let is_known = typed.to_lowercase().ends_with(".png") || Container::of(typed.as_ref()).is_some();
    is_known.then(|| typed.into()).ok_or("give a name that ends in .mp4, .webm, .gif or .png")
}

fn length(typed: &str) -> Result<f32, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|seconds| (1.0..=3_600.0).contains(seconds))
        .ok_or("give from 1 to 3600 seconds")
}

fn size(typed: &str) -> Result<(u32, u32), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| SIDES.contains(side));
    let sides = typed.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| {
        format!("give a width and a height from {} to {}, such as 1920x1080", SIDES.start(), SIDES.end())
    })
}
