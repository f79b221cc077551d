//! Writes a film's captions as SubRip.

use super::shot::Shot;

pub fn srt(shots: &[Shot]) -> String {
    let captioned = shots.iter().filter_map(|shot| Some((shot, shot.caption.as_ref()?)));
    let cues = captioned.zip(1..).map(|((shot, caption), number): (_, u32)| {
        let lines: String = caption.lines().map(|line| replace_markup(&line) + "\n").collect();
        format!("{number}\n{} --> {}\n{lines}\n", timestamp(shot.arrives), timestamp(shot.ends))
    });
    cues.collect()
}

fn timestamp(seconds: f32) -> String {
    let ms = (seconds * 1_000.0).round() as u64;
    format!("{:02}:{:02}:{:02},{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1_000 % 60, ms % 1_000)
}

/// Players interpret tags and SubRip has no escapes, so markup characters are replaced with look-alikes.
fn replace_markup(line: &str) -> String {
    let swap = |letter| "<>{}\\&".chars().zip("‹›｛｝＼＆".chars()).find(|(mark, _)| *mark == letter);
    line.chars().map(|letter| swap(letter).map_or(letter, |(_, alike)| alike)).collect()
}
