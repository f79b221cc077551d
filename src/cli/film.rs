//! Implements `record` for films: planning a cut, and rendering one.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail, ensure};
use gilded_void_core::world::Tick;
use gilded_void_platform::files::{PartialFile, write_bytes};
use gilded_void_speech::VOICE_REPOSITORY;
use gilded_void_view::{
    Film, FilmRenderer, FilmRequest, FilmStyle, Pins, VideoEncoder, VideoFormat, VideoSettings, Voices,
    WorldLink, plan_film,
};

use super::film_process::report_while_planning;
use super::progress::ProgressPrinter;
use super::record::{GraphicsArgs, RecordArgs, check_can_write, link_until};
use super::shutdown::{flag_on_signal, until_done};
use super::{UsageError, note, progress_bar};

const USUAL_SECONDS: f32 = 60.0;
const SHORT_SECONDS: std::ops::RangeInclusive<f32> = 20.0..=30.0;

#[derive(clap::Args, Default, PartialEq)]
pub struct FilmArgs {
    /// The first year [default: 1]
    #[arg(long, value_name = "TICK")]
    from: Option<u32>,

    /// The last year [default: the latest]
    #[arg(long, value_name = "TICK")]
    to: Option<u32>,

    /// The film's length [default: 60; 30 with --short]
    #[arg(long, value_parser = parse_length)]
    seconds: Option<f32>,

    /// An upright film of 20 to 30 seconds, for phones
    #[arg(long)]
    short: bool,

    /// Read it aloud, with a narrator and a voice for each ruler. The voices are downloaded once
    #[arg(long, conflicts_with = "no_sound")]
    voice: bool,

    /// [default: from the story]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,

    /// Write the shots and captions to this file for you to edit, and render nothing
    #[arg(long, value_name = "FILE", conflicts_with_all = ["out", "cut", "size", "fps", "no_panels", "no_captions", "no_sound"])]
    plan: Option<PathBuf>,

    /// Render the shots and captions of a file from --plan
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "seconds", "short"])]
    cut: Option<PathBuf>,

    /// Draw no words over the island. The subtitles are still written
    #[arg(long)]
    no_captions: bool,

    /// Leave out the music and all other sound
    #[arg(long)]
    no_sound: bool,

    /// Frames a second [default: 30; 10 for a GIF]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=120))]
    fps: Option<u32>,

    /// Report progress on standard output, for the window
    #[arg(long, hide = true)]
    report: bool,
}

pub fn write_plan(path: &Path, record: &RecordArgs) -> anyhow::Result<()> {
    let out = record.film.plan.as_deref().context("give --out or --plan")?;
    check_can_write(out, record.force).context("the plan was not written")?;
    let (link, request) = request(path, &record.film)?;
    write_bytes(out, plan_film(link.event_log.as_ref(), &request, &mut voices(flag_on_signal()), note)?)?;
    note(&format!(
        "Wrote {0}. Edit it, and then render it with `record --cut {0} --out film.mp4` and the same --world.",
        out.display()
    ));
    Ok(())
}

fn request(path: &Path, options: &FilmArgs) -> anyhow::Result<(WorldLink, FilmRequest)> {
    let first = Tick(options.from.unwrap_or(1).max(1));
    let seconds = options.seconds.unwrap_or(if options.short { *SHORT_SECONDS.end() } else { USUAL_SECONDS });
    if options.to.is_some_and(|to| Tick(to) < first) {
        bail!(UsageError(format!("--to must not be before year {first}, where the film begins")));
    } else if options.short && !SHORT_SECONDS.contains(&seconds) {
        bail!(UsageError(
            "a short takes 20 to 30 seconds. For another length, give --size 720x1280 in its place".into()
        ));
    }
    let link = link_until(path, options.to, "--to")?;
    let last = link.opening.tick();
    ensure!(first <= last, "the world has only reached year {last}. Run it further first");
    let pins = Pins::of(path, link.founding.seed)?;
    let (is_upright, has_voice, title) = (options.short, options.voice, options.title.clone());
    Ok((link, FilmRequest { first, last, seconds, is_upright, has_voice, title, pins }))
}

fn voices(interrupted: Arc<AtomicBool>) -> Voices {
    let fetch = |file: &str| {
        let (models, mut path) = (ProgressPrinter::default().shared_models(), PathBuf::new());
        let fetched = until_done(async {
            path = models.hub().fetch(VOICE_REPOSITORY, file).await?;
            Ok(())
        });
        fetched.map(|()| path).context("a voice is missing. A film without --voice needs none")
    };
    Voices::new(Box::new(fetch), interrupted)
}

/// A film that is rendered directly goes through the text of a cut too, so the two cannot differ.
fn read_film(path: &Path, options: &FilmArgs, mut voices: Voices) -> anyhow::Result<(WorldLink, Film)> {
    let Some(cut) = &options.cut else {
        let (link, request) = request(path, options)?;
        let plan = plan_film(link.event_log.as_ref(), &request, &mut voices, note)?;
        return Film::read(&plan, link.event_log.as_ref(), &mut voices, None).map(|film| (link, film));
    };
    let link = link_until(path, None, "")?;
    let has_voice = (options.voice || options.no_sound).then_some(options.voice);
    let mut read = || {
        Film::read(
            &gilded_void_text::decode(&std::fs::read(cut)?)?,
            link.event_log.as_ref(),
            &mut voices,
            has_voice,
        )
    };
    let mut film = read().with_context(|| format!("cannot use the cut {}", cut.display()))?;
    film.title = options.title.clone().unwrap_or(film.title);
    Ok((link, film))
}

pub fn render(
    path: &Path,
    out: &Path,
    format: VideoFormat,
    record: &RecordArgs,
    graphics: GraphicsArgs,
) -> anyhow::Result<()> {
    let options = &record.film;
    if options.voice && !format.holds_sound() {
        bail!(UsageError("a GIF has no sound. Leave out --voice, or write an .mp4".into()));
    }
    check_can_write(out, record.force)?;
    // Planning may download voices, and speak for minutes.
    format.check(!options.no_sound)?;
    let (interrupted, planning) = (flag_on_signal(), options.report.then(report_while_planning));
    let (link, film) = read_film(path, options, voices(interrupted.clone()))?;
    drop(planning);
    film.warnings().for_each(|warning| note(&warning));
    let ((long, short), fps) = if format == VideoFormat::Gif { ((640, 360), 10) } else { ((1280, 720), 30) };
    let size = record.size.unwrap_or(if film.is_upright { (short, long) } else { (long, short) });
    let fps = options.fps.unwrap_or(fps);

    let mut encoder = VideoEncoder::start(out, VideoSettings { size, fps, has_sound: !options.no_sound })?;
    let (subtitles, subtitle_text, chapters) = (out.with_extension("srt"), film.subtitles(), film.chapters());
    // The same film in another format has identical subtitles, so those may be replaced without --force.
    if !std::fs::read(&subtitles).is_ok_and(|old| old == subtitle_text.as_bytes()) {
        check_can_write(&subtitles, record.force)?;
    }
    let style = FilmStyle {
        size,
        fps,
        has_panels: !record.no_panels,
        has_captions: !options.no_captions,
        quality: graphics.quality,
    };
    let mut renderer = FilmRenderer::new(link, film, style)?;
    let (srt, mut file) = PartialFile::begin(&subtitles)?;
    file.write_all(subtitle_text.as_bytes())
        .context("cannot write the subtitles; check that the disk has room")?;

    let check_not_interrupted = || {
        ensure!(!interrupted.load(Ordering::Relaxed), "stopped; {} was not written", out.display());
        Ok(())
    };
    let bar = progress_bar(Some(renderer.frames().into()), "{pos}/{len} frames");
    for frame in 0..renderer.frames() {
        check_not_interrupted()?;
        renderer.draw(frame)?;
        encoder.add(&renderer.pixels()?)?;
        encoder.add_sound(|| renderer.sound(frame))?;
        bar.inc(1);
        if options.report {
            // This write fails once the window has closed the pipe, which stops the recording.
            writeln!(io::stdout(), "{} {}", frame as f32 / renderer.frames() as f32, bar.eta().as_secs())?;
        }
    }
    let thumbnail = renderer.thumbnail()?;
    encoder.finish_if(|| check_not_interrupted().and_then(|()| check_can_write(out, record.force)))?;
    srt.publish()?;
    bar.finish_and_clear();

    let mut written = vec![out.display().to_string(), subtitles.display().to_string()];
    for (extension, contents) in [("thumbnail.png", thumbnail), ("chapters.txt", chapters.into_bytes())] {
        let file = out.with_extension(extension);
        match check_can_write(&file, record.force) {
            Ok(()) => written.push(write_bytes(&file, contents).map(|()| file.display().to_string())?),
            Err(_) => note(&format!("{} exists, and is kept. Add --force to replace it.", file.display())),
        }
    }
    note(&format!("Wrote {}.", gilded_void_text::listed(written.iter().map(String::as_str))));
    Ok(())
}

fn parse_length(input: &str) -> Result<f32, &'static str> {
    input
        .parse()
        .ok()
        .filter(|seconds| (1.0..=3_600.0).contains(seconds))
        .ok_or("give from 1 to 3600 seconds")
}
