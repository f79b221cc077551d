//! Implements `record`, which draws a world without running it.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use gilded_void_core::history::realm_named;
use gilded_void_core::world::Tick;
use gilded_void_platform::files::write_atomically;
use gilded_void_store::Reader;
use gilded_void_view::{self as view, Quality, SceneKind, StillOptions, VideoFormat, WorldLink};

use super::UsageError;
use super::args::one_of;
use super::film::{self, FilmArgs};

const SIDE_RANGE: std::ops::RangeInclusive<u32> = 16..=8_192;

#[derive(clap::Args)]
pub struct RecordArgs {
    /// A film (.mp4, .webm or .gif), which gets subtitles, a thumbnail and chapters beside it, or a picture (.png)
    #[arg(long, value_name = "FILE", value_parser = parse_out, required_unless_present = "plan")]
    out: Option<PathBuf>,

    /// [default: 1280x720; 640x360 for a GIF; upright for --short]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub(super) size: Option<(u32, u32)>,

    /// Show the island alone; a film keeps its captions
    #[arg(long)]
    pub(super) no_panels: bool,

    /// Replace the file if it exists
    #[arg(long)]
    pub(super) force: bool,

    #[command(flatten, next_help_heading = "For a film")]
    pub(super) film: FilmArgs,

    #[command(flatten, next_help_heading = "For a picture")]
    still: StillArgs,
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
    #[arg(long, value_parser = one_of(SceneKind::ALL, SceneKind::name), ignore_case = true)]
    scene: Option<SceneKind>,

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
    match record.out.as_deref().map(|out| (out, VideoFormat::of(out))) {
        Some((_, None)) if record.film != FilmArgs::default() => bail!(UsageError(
            "--from, --to, --seconds, --fps and the other options under “For a film” do not fit a picture. Give it --at".into()
        )),
        Some((out, None)) => picture(path, out, record, graphics),
        _ if record.still != StillArgs::default() => bail!(UsageError(
            "--at, --close-on, --scene and --hour are for a .png. Give a film --from and --to".into()
        )),
        Some((out, Some(format))) => film::render(path, out, format, record, graphics),
        None => film::write_plan(path, record),
    }
}

fn picture(path: &Path, out: &Path, record: &RecordArgs, graphics: GraphicsArgs) -> anyhow::Result<()> {
    check_can_write(out, record.force)?;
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
    write_atomically(out, |file| Ok(file.write_all(&view::render_still(link, &still)?)?))
}

pub(super) fn check_can_write(out: &Path, force: bool) -> anyhow::Result<()> {
    gilded_void_store::WorldFile::check_safe_to_write(out)?;
    ensure!(!out.is_dir(), "{} is a folder. Choose another name", out.display());
    ensure!(
        force || !out.exists(),
        "{} exists. Add --force to replace it, or choose another name",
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
