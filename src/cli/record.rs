//! Implements `record`, which draws a world without running it.

use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use gilded_void_core::history::realm_named;
use gilded_void_core::world::Tick;
use gilded_void_platform::files::{PartialFile, write_atomically};
use gilded_void_store::Reader;
use gilded_void_view::{
    self as view, FilmProgress, FilmRenderer, FilmRequest, Quality, StillOptions, StillScene, VideoEncoder,
    VideoFormat, WorldLink,
};

use super::args::one_of;
use super::shutdown::flag_on_signal;
use super::{UsageError, progress_bar};

const SIDE_RANGE: std::ops::RangeInclusive<u32> = 16..=8_192;

#[derive(clap::Args)]
pub struct RecordArgs {
    /// A film (.mp4, .webm or .gif), which gets an .srt beside it, or a picture (.png)
    #[arg(long, value_name = "FILE", value_parser = parse_out)]
    out: PathBuf,

    /// [default: 1280x720; 640x360 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(u32, u32)>,

    /// Show the island alone; a film keeps its captions
    #[arg(long)]
    no_panels: bool,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,

    #[command(flatten, next_help_heading = "For a film")]
    film: FilmArgs,

    #[command(flatten, next_help_heading = "For a picture")]
    still: StillArgs,
}

#[derive(clap::Args, Default, PartialEq)]
struct FilmArgs {
    /// The first year [default: 1]
    #[arg(long, value_name = "TICK")]
    from: Option<u32>,

    /// The last year [default: the latest]
    #[arg(long, value_name = "TICK")]
    to: Option<u32>,

    /// The film's length [default: 60]
    #[arg(long, value_parser = parse_length)]
    seconds: Option<f32>,

    /// Frames a second [default: 30; 10 for a GIF]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=120))]
    fps: Option<u32>,

    /// Report progress on standard output, for the window
    #[arg(long, hide = true)]
    report: bool,
}

#[derive(clap::Args, Default, PartialEq)]
struct StillArgs {
    /// The year to show; 0 is the founding [default: the latest]
    #[arg(long, value_name = "TICK")]
    at: Option<u32>,

    /// Look closely at one realm
    #[arg(long, value_name = "CIV")]
    close_on: Option<String>,

    /// Show the first such scene of the year, in the realm of --close-on if that is given
    #[arg(long, value_parser = one_of(StillScene::ALL, StillScene::name), ignore_case = true)]
    scene: Option<StillScene>,

    /// The time of day, from 0 to 24 [default: 12]
    #[arg(long, value_parser = clap::value_parser!(u8).range(0..=24))]
    hour: Option<u8>,
}

#[derive(clap::Args, Default, PartialEq, Clone, Copy)]
pub struct GraphicsArgs {
    /// [default: to suit the graphics adapter; high for a picture]
    #[arg(long, global = true, value_parser = one_of(Quality::ALL, Quality::name), ignore_case = true)]
    pub quality: Option<Quality>,
}

pub fn record(path: &Path, record: &RecordArgs, graphics: GraphicsArgs) -> anyhow::Result<()> {
    match VideoFormat::of(&record.out) {
        Some(_) if record.still != StillArgs::default() => {
            bail!(UsageError(
                "--at, --close-on, --scene and --hour are for a .png. Give a film --from and --to".into()
            ))
        }
        None if record.film != FilmArgs::default() => {
            bail!(UsageError("--from, --to, --seconds and --fps are for a film. Give a picture --at".into()))
        }
        Some(format) => film(path, record, format, graphics),
        None => picture(path, record, graphics),
    }
}

fn picture(path: &Path, record: &RecordArgs, graphics: GraphicsArgs) -> anyhow::Result<()> {
    check_can_write(&record.out, record.force)?;
    let link = link_until(path, record.still.at, "--at")?;
    let close_on = record.still.close_on.as_deref().map(|name| realm_named(&link.founding.scenario, name));
    let still = StillOptions {
        size: record.size.unwrap_or((1280, 720)),
        has_panels: !record.no_panels,
        quality: graphics.quality.unwrap_or(Quality::High),
        scene: record.still.scene,
        hour: record.still.hour.unwrap_or(12).into(),
        close_on: close_on.transpose().map_err(UsageError::from)?,
    };
    write_atomically(&record.out, |file| Ok(file.write_all(&view::render_still(link, &still)?)?))
}

fn film(path: &Path, record: &RecordArgs, format: VideoFormat, graphics: GraphicsArgs) -> anyhow::Result<()> {
    let (options, subtitles) = (&record.film, record.out.with_extension("srt"));
    let first = Tick(options.from.unwrap_or(1).max(1));
    if options.to.is_some_and(|to| Tick(to) < first) {
        bail!(UsageError(format!("--to must not be before year {first}, where the film begins")));
    }
    check_can_write(&record.out, record.force)?;
    let link = link_until(path, options.to, "--to")?;
    let request = FilmRequest { first, last: link.opening.tick(), seconds: options.seconds.unwrap_or(60.0) };
    ensure!(first <= request.last, "the world has only reached year {}. Run it further first", request.last);
    let (size, fps) = if format == VideoFormat::Gif { ((640, 360), 10) } else { ((1280, 720), 30) };
    let (size, fps) = (record.size.unwrap_or(size), options.fps.unwrap_or(fps));

    let interrupted = flag_on_signal();
    let mut encoder = VideoEncoder::start(&record.out, size, fps)?;
    let mut renderer = FilmRenderer::new(link, request, (size, fps), !record.no_panels, graphics.quality)?;
    // The same film in another format has identical subtitles, so those may be replaced without --force.
    if !std::fs::read(&subtitles).is_ok_and(|old| old == renderer.subtitles().as_bytes()) {
        check_can_write(&subtitles, record.force)?;
    }
    let (srt, mut file) = PartialFile::begin(&subtitles)?;
    file.write_all(renderer.subtitles().as_bytes())
        .context("cannot write the subtitles; check that the disk has room")?;

    let check_not_interrupted = || {
        ensure!(!interrupted.load(Ordering::Relaxed), "stopped; {} was not written", record.out.display());
        Ok(())
    };
    let bar = progress_bar(Some(renderer.frames().into()), "{pos}/{len} frames");
    for frame in 0..renderer.frames() {
        check_not_interrupted()?;
        renderer.draw(frame)?;
        encoder.add(&renderer.pixels()?)?;
        bar.inc(1);
        if options.report {
            // This write fails once the window has closed the pipe, which stops the recording.
            writeln!(io::stdout(), "{} {}", frame as f32 / renderer.frames() as f32, bar.eta().as_secs())?;
        }
    }
    encoder
        .finish_if(|| check_not_interrupted().and_then(|()| check_can_write(&record.out, record.force)))?;
    srt.publish()?;
    bar.finish_and_clear();
    super::note(&format!("Wrote {} and {}.", record.out.display(), subtitles.display()));
    Ok(())
}

/// Runs `record` as a child process, because a process can have only one Bevy app and the window has it.
pub fn film_in_another_process(
    world: &Path,
    out: &Path,
    report: &dyn Fn(FilmProgress) -> bool,
) -> anyhow::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["record", "--report", "--world"]).arg(world).arg("--out").arg(out);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let lines =
        child.stdout.take().into_iter().flat_map(|out| BufReader::new(out).lines().map_while(Result::ok));
    let progress = |line: String| {
        let (share, left) = line.split_once(' ')?;
        Some(FilmProgress { share: share.parse().ok()?, left: left.parse().ok().map(Duration::from_secs) })
    };
    let is_wanted = lines.filter_map(progress).all(report);
    let output = child.wait_with_output()?;
    ensure!(is_wanted, "the film was cancelled");
    let error_text = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", error_text.trim().trim_start_matches("error: "));
    Ok(())
}

pub(super) fn check_can_write(out: &Path, force: bool) -> anyhow::Result<()> {
    gilded_void_store::WorldFile::check_safe_to_write(out)?;
    ensure!(!out.is_dir(), "{} is a folder. Choose another --out", out.display());
    ensure!(
        force || !out.exists(),
        "{} exists. Add --force to replace it, or choose another --out",
        out.display()
    );
    Ok(())
}

/// Opens a `WorldLink` that ends at `year`, or else at the latest year. `option` is named in the error.
pub(super) fn link_until(path: &Path, year: Option<u32>, option: &str) -> anyhow::Result<WorldLink> {
    let reader = Reader::open_path(path)?;
    let link = WorldLink::read_only(Box::new(reader), year.map_or(Tick::LAST, Tick))?;
    let last = link.opening.tick();
    ensure!(
        year.is_none_or(|year| Tick(year) == last),
        "the world has only reached year {last}. Choose an earlier {option}, or run it further"
    );
    Ok(link)
}

fn parse_out(input: &str) -> Result<PathBuf, &'static str> {
    let is_known = input.to_lowercase().ends_with(".png") || VideoFormat::of(input.as_ref()).is_some();
    is_known.then(|| input.into()).ok_or("give a name that ends in .mp4, .webm, .gif or .png")
}

fn parse_length(input: &str) -> Result<f32, &'static str> {
    input
        .parse()
        .ok()
        .filter(|seconds| (1.0..=3_600.0).contains(seconds))
        .ok_or("give from 1 to 3600 seconds")
}

fn parse_size(input: &str) -> Result<(u32, u32), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| SIDE_RANGE.contains(side));
    let sides = input.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| {
        format!(
            "give a width and a height from {} to {}, such as 1920x1080",
            SIDE_RANGE.start(),
            SIDE_RANGE.end()
        )
    })
}
