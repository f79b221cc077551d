//! Tests `record` on films, with a real `ffmpeg`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::mock::closed_port;
use crate::picture::{Picture, is_fire};
use crate::support::{World, assert_says, fails, succeeds, wait_until};

const TINY: &str = "--size 161x91 --seconds 1 --fps 5 --quality low";

/// A video's codec, width, height, pixel format and count of frames.
pub fn probe(video: &Path) -> String {
    let entries = "stream=codec_name,width,height,pix_fmt,nb_read_frames";
    let options =
        ["-v", "error", "-select_streams", "v", "-count_frames", "-of", "csv=p=0", "-show_entries", entries];
    succeeds(Command::new("ffprobe").args(options).arg(video)).trim().into()
}

fn leftovers(world: &World) -> Vec<String> {
    let names = std::fs::read_dir(world.beside(""))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with("film")).collect()
}

const CUT: &str = r#"
title = "Two <b>shots</b>"

[[shot]]
year = 3
realm = "Sorreth"
scene = "town"
seconds = 2
speaker = "architect"
caption = "Plant orchards."

[[shot]]
year = 4
realm = "Valdris"
scene = "island"
seconds = 2

[[shot]]
year = 5
realm = "Valdris"
scene = "fall"
seconds = 4
speaker = "ruler"
caption = "I never said these words at all."
"#;

#[test]
fn an_edited_cut_has_every_frame_moves_and_shows_its_captions_when_its_subtitles_say() {
    let world = World::scripted("steward", 1, 2);
    world.decree("sorreth", "Plant orchards.");
    world.ok("run --until 4");
    world.ok("act --to valdris reset");
    world.ok("run --until 9");
    // As Notepad saves it.
    world.write("cut.toml", format!("\u{FEFF}{}", CUT.replace('\n', "\r\n")));
    let notices = world.notices("record --cut cut.toml --out film.mp4 --size 480x270 --fps 5 --quality low");
    assert_says(
        &notices,
        &["shot 3 is not in the log of year 5", "film.thumbnail.png and film.chapters.txt"],
    );
    assert_eq!(probe(&world.beside("film.mp4")), "h264,480,270,yuv420p,40");
    let bytes = std::fs::read(world.beside("film.mp4")).unwrap();
    let offset_of = |atom: &[u8]| bytes.windows(4).position(|four| four == atom).unwrap();
    assert!(offset_of(b"moov") < offset_of(b"mdat"), "it plays while it downloads");

    succeeds(
        Command::new("ffmpeg").current_dir(world.beside("")).args("-v error -i film.mp4 %d.png".split(' ')),
    );
    let frames: Vec<Picture> =
        (1..=40).map(|frame| Picture::read(&world.beside(&format!("{frame}.png")))).collect();
    let (island, caption_area) = ((0..480, 50..190), (60..420, 228..252));
    assert!(
        frames
            .iter()
            .all(|frame| frame.share(&island, |pixel| pixel.iter().any(|channel| *channel > 70)) > 0.2)
    );
    assert!(frames.windows(2).all(|pair| pair[0].change(&pair[1], &island) > 0.001));

    assert_eq!(
        world.read("film.srt"),
        "1\n00:00:00,000 --> 00:00:02,000\nPlant orchards.\n\n\
         2\n00:00:04,000 --> 00:00:08,000\nI never said these words at all. [edited]\n\n"
    );
    let is_lettering = |[red, green, blue]: [u8; 3]| red > 170 && green > 140 && red >= blue;
    let captioned: Vec<usize> =
        (0..40).filter(|at| frames[*at].share(&caption_area, is_lettering) > 0.01).collect();
    assert_eq!(captioned, (0..10).chain(20..40).collect::<Vec<_>>());
    assert!(
        frames[20].share(&island, is_fire) < frames[32].share(&island, is_fire) - 0.003,
        "the town is seen to fall"
    );
    assert_eq!(Picture::read(&world.beside("film.thumbnail.png")).size, [480, 270]);
    assert!(world.read("film.chapters.txt").starts_with("Two <b>shots</b>\n"));

    world.ok(
        "record --cut cut.toml --out bare.mp4 --size 480x270 --fps 1 --quality low --no-captions --no-sound",
    );
    assert!(Picture::read(&frame_of(&world, "bare.mp4")).share(&caption_area, is_lettering) < 0.01);
    assert!(
        !succeeds(
            Command::new("ffprobe").args(["-v", "error", "-show_streams"]).arg(world.beside("bare.mp4"))
        )
        .contains("audio")
    );
}

fn frame_of(world: &World, film: &str) -> PathBuf {
    let mut ffmpeg = Command::new("ffmpeg");
    succeeds(ffmpeg.current_dir(world.beside("")).args([
        "-v",
        "error",
        "-sseof",
        "-1",
        "-i",
        film,
        "-frames:v",
        "1",
        "last.png",
    ]));
    world.beside("last.png")
}

#[test]
fn every_kind_of_film_takes_odd_and_upright_sizes_and_awkward_names() {
    let world = World::scripted("steward", 1, 4);
    for (name, size, expected) in [
        ("-a:b%d.MP4", "91x161", "h264,92,162,yuv420p,5"),
        ("é.webm", "161x91", "vp9,161,91,yuv420p,5"),
        ("é.gif", "161x91", "gif,161,91,bgra,5"),
    ] {
        world.ok(&format!(
            "record --out={name} --size {size} --seconds 1 --fps 5 --from 2 --to 3 --no-panels"
        ));
        assert_eq!(probe(&world.beside(name)), expected);
    }
}

#[test]
fn a_film_that_cannot_be_made_says_why_and_leaves_nothing() {
    let world = World::scripted("steward", 1, 2);
    assert_says(&world.fails("record --out film.avi", 2), &[".mp4, .webm, .gif or .png"]);
    assert_says(&world.fails("record --out film.mp4 --at 1", 2), &["--from and --to"]);
    assert_says(&world.fails("record --out film.mp4 --from 2 --to 1", 2), &["before year 2"]);
    assert_says(&world.fails("record --out film.mp4 --from 3", 1), &["only reached year 2"]);
    assert_says(&world.fails("record --out nowhere/film.mp4", 1), &["folder exists"]);
    world.write("mine.srt", "mine");
    assert_says(&world.fails(&format!("record --out mine.mp4 {TINY}"), 1), &["mine.srt exists", "--force"]);

    assert_says(&world.fails("record --out film.gif --voice", 2), &["GIF has no sound"]);
    assert_says(&world.fails("record --out film.mp4 --short --seconds 60", 2), &["20 to 30 seconds"]);
    assert_says(&world.fails("record --plan mine.srt", 1), &["mine.srt exists", "--force"]);
    world.write("cut.toml", CUT);
    let mut bad_cut = world.command("record --cut cut.toml --out film.mp4");
    let stderr = fails(bad_cut.env("VK_DRIVER_FILES", "none"), 1);
    assert_says(&stderr, &["cut.toml: line 5: the world has years 1 to 2"]);
    let mut offline = world.command("record --out film.mp4 --voice");
    offline
        .env("HF_HUB_CACHE", world.beside("empty"))
        .env("HF_ENDPOINT", format!("http://127.0.0.1:{}", closed_port()));
    assert_says(&fails(&mut offline, 1), &["A film without --voice needs none", "cannot download"]);

    // There is no graphics driver either, so this shows that ffmpeg is checked before any rendering.
    let stderr =
        fails(world.command("record --out film.mp4").env("PATH", "").env("VK_DRIVER_FILES", "none"), 1);
    assert_says(&stderr, &["apt install ffmpeg"]);
    succeeds(world.command("record --out still.png --size 64x36").env("PATH", ""));

    let mut running =
        world.spawn(&mut world.command("record --out film.gif --size 64x36 --seconds 3000 --quality low"));
    wait_until("frames are being drawn", || world.beside("film.srt.part").exists());
    assert_says(&world.fails("record --out film.gif", 1), &["being written by another program"]);
    running.press_ctrl_c();
    assert_eq!(running.0.wait().unwrap().code(), Some(1));
    assert_says(&world.log(), &["stopped"]);
    assert!(leftovers(&world).is_empty() && !world.beside("mine.mp4").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_dying_encoder_or_a_full_disk_leaves_the_old_film_alone() {
    let world = World::scripted("steward", 1, 2);
    world.write("film.mp4", "the old film");
    let mut running = world
        .spawn(&mut world.command("record --force --out film.mp4 --size 64x36 --seconds 3000 --quality low"));
    wait_until("frames are being drawn", || world.beside("film.srt.part").exists());
    succeeds(Command::new("pkill").args(["-KILL", "-P", &running.0.id().to_string(), "ffmpeg"]));
    assert_eq!(running.0.wait().unwrap().code(), Some(1));
    assert_says(&world.log(), &["film.mp4 was not written", "SIGKILL"]);

    std::os::unix::fs::symlink("/dev/full", world.beside("film.mp4.part")).unwrap();
    assert_says(&world.fails(&format!("record --force --out film.mp4 {TINY}"), 1), &["No space left"]);
    assert_eq!(leftovers(&world), ["film.mp4"]);
    assert_eq!(std::fs::read(world.beside("film.mp4")).unwrap(), b"the old film");
}
