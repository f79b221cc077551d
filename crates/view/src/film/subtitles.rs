//! Writes a film's captions as SubRip.

use super::Film;

impl Film {
    pub fn subtitles(&self) -> String {
        let captioned = self.takes.iter().filter(|take| !take.caption.text.is_empty());
        let cues = captioned.zip(1..).map(|(take, number): (_, u32)| {
            let (from, to) = (timestamp(take.starts), timestamp(take.starts + take.caption_seconds()));
            format!(
                "{number}\n{from} --> {to}\n{}{}\n\n",
                replace_markup(&take.caption.text),
                take.caption.tag
            )
        });
        cues.collect()
    }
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
