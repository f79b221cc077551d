//! Tests `record` on films, with a real `ffmpeg`.

use std::path::Path;
use std::process::Command;

use crate::pictures::{Picture, is_fire};
use crate::support::{World, assert_says, fails, succeeds, wait_until};

const TINY: &str = "--size 161x91 --seconds 1 --fps 5 --quality low";

/// A video's codec, width, height, pixel format and count of frames.
pub fn probe(video: &Path) -> String {
    let entries = "stream=codec_name,width,height,pix_fmt,nb_read_frames";
    let options = ["-v", "error", "-count_frames", "-of", "csv=p=0", "-show_entries", entries];
    succeeds(Command::new("ffprobe").args(options).arg(video)).trim().into()
}

fn leftovers(world: &World) -> Vec<String> {
    let names = std::fs::read_dir(world.beside(""))
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with("film")).collect()
}

#[test]
fn a_film_has_every_frame_moves_and_shows_its_captions_when_its_subtitles_say() {
    let world = World::scripted("steward", 1, 2);
    world.decree("sorreth", "Plant orchards.");
    world.ok("run --until 4");
    world.ok("act --to valdris reset");
    world.ok("run --until 9");
    world.ok("record --out film.mp4 --size 480x270 --to 5 --seconds 16 --fps 5 --quality low");
    assert_eq!(probe(&world.beside("film.mp4")), "h264,480,270,yuv420p,80");
    let bytes = std::fs::read(world.beside("film.mp4")).unwrap();
    let offset_of = |atom: &[u8]| bytes.windows(4).position(|four| four == atom).unwrap();
    assert!(offset_of(b"moov") < offset_of(b"mdat"), "it plays while it downloads");

    succeeds(
        Command::new("ffmpeg").current_dir(world.beside("")).args("-v error -i film.mp4 %d.png".split(' ')),
    );
    let frames: Vec<Picture> =
        (1..=80).map(|frame| Picture::read(&world.beside(&format!("{frame}.png")))).collect();
    let (island, caption_area) = ((0..480, 50..190), (60..420, 225..258));
    assert!(
        frames
            .iter()
            .all(|frame| frame.share(&island, |pixel| pixel.iter().any(|channel| *channel > 70)) > 0.2)
    );
    assert!(frames.windows(2).all(|pair| pair[0].change(&pair[1], &island) > 0.001));

    let subtitles = std::fs::read_to_string(world.beside("film.srt")).unwrap();
    assert_says(
        &subtitles,
        &["Year 3 · The Architect gives Sorreth a law\nPlant orchards.", "Year 5 · Valdris falls"],
    );
    let frame_at = |stamp: &str| (stamp[6..].replace(',', ".").parse::<f32>().unwrap() * 5.0) as usize;
    let cues = subtitles.lines().filter_map(|line| line.split_once(" --> "));
    let cues: Vec<_> = cues.map(|(from, to)| frame_at(from)..frame_at(to)).collect();
    let is_lettering = |[red, green, blue]: [u8; 3]| red > 170 && green > 160 && blue > 150;
    for cue in &cues {
        assert!(
            frames[cue.start + 3..cue.end - 2]
                .iter()
                .all(|frame| frame.share(&caption_area, is_lettering) > 0.004)
        );
    }
    assert!(frames[cues[0].end + 2].share(&caption_area, is_lettering) < 0.004);
    assert!(frames[cues[1].start + 8].share(&island, is_fire) > 0.003);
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
