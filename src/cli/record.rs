//! `record` and `bench`, which draw a world without running it.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::args::one_of;
use super::inbox::realm_named;
use super::reading::write_whole;
use crate::store::{Reader, WorldFile};
use crate::view::{self, Link, Quality, Still};
use crate::world::Tick;

const SIDES: std::ops::RangeInclusive<u32> = 16..=8_192;

#[derive(clap::Args)]
pub struct Record {
    /// A .png file
    #[arg(long, value_name = "FILE", value_parser = png_name)]
    out: PathBuf,

    /// The year to show; 0 is the founding [default: the latest]
    #[arg(long, value_name = "TICK")]
    at: Option<u32>,

    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: (u32, u32),

    /// Show the island alone
    #[arg(long)]
    no_panels: bool,

    /// Look closely at one realm
    #[arg(long, value_name = "CIV")]
    close_on: Option<String>,

    /// The time of day, from 0 to 24
    #[arg(long, default_value_t = 12, value_parser = clap::value_parser!(u8).range(0..=24))]
    hour: u8,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args, Default, PartialEq, Clone, Copy)]
pub struct Graphics {
    /// [default: in the window, to suit the adapter; high for a picture]
    #[arg(long, global = true, value_parser = one_of(Quality::ALL, Quality::name), ignore_case = true)]
    pub quality: Option<Quality>,
}

pub fn record(path: &Path, record: &Record, graphics: Graphics) -> anyhow::Result<()> {
    ensure!(
        record.force || !record.out.exists(),
        "{} exists. Add --force to replace it, or choose another --out",
        record.out.display()
    );
    let link = link(path, record.at.map_or(Tick::LAST, Tick))?;
    let last = link.opening.tick();
    ensure!(
        record.at.is_none_or(|at| Tick(at) == last),
        "the world has only reached year {last}. Choose an earlier --at, or run it further"
    );
    let still = Still {
        size: record.size,
        has_panels: !record.no_panels,
        quality: graphics.quality.unwrap_or(Quality::High),
        hour: record.hour.into(),
        close_on: record
            .close_on
            .as_deref()
            .map(|name| realm_named(&link.founding.scenario, name))
            .transpose()?,
    };
    write_whole(&record.out, |file| Ok(std::io::Write::write_all(file, &view::render_still(link, &still)?)?))
}

pub fn bench(path: &Path, graphics: Graphics) -> anyhow::Result<()> {
    view::check_display()?;
    view::benchmark([link(path, Tick::LAST)?, link(path, Tick::LAST)?], graphics.quality)
}

fn link(path: &Path, tick: Tick) -> anyhow::Result<Link> {
    Link::to_record(Box::new(Reader::open(&WorldFile::existing(path)?)?), tick)
}

fn png_name(typed: &str) -> Result<PathBuf, &'static str> {
    typed
        .to_lowercase()
        .ends_with(".png")
        .then(|| typed.into())
        .ok_or("only pictures can be recorded; give a name that ends in .png")
}

fn size(typed: &str) -> Result<(u32, u32), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| SIDES.contains(side));
    let sides = typed.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| {
        format!("give a width and a height from {} to {}, such as 1920x1080", SIDES.start(), SIDES.end())
    })
}
