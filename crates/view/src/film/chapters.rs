//! Writes a film's title and chapters, in the form that video sites read from a description.

use super::Film;

/// YouTube ignores the whole list if one chapter is shorter.
const SHORTEST_CHAPTER_SECONDS: u32 = 10;

impl Film {
    pub fn chapters(&self) -> String {
        let mut chapters = vec![(0, "Opening")];
        for take in &self.takes {
            let (second, last) = (take.starts as u32, chapters[chapters.len() - 1].0);
            match take.chapter.as_deref() {
                Some(name) if second == 0 => chapters[0].1 = name,
                Some(name)
                    if (last + SHORTEST_CHAPTER_SECONDS
                        ..=(self.seconds() as u32).saturating_sub(SHORTEST_CHAPTER_SECONDS))
                        .contains(&second) =>
                {
                    chapters.push((second, name))
                }
                _ => {}
            }
        }
        let lines: String =
            chapters.iter().map(|(at, name)| format!("{}:{:02} {name}\n", at / 60, at % 60)).collect();
        format!("{}\n\n{}. Made with The Gilded Void.\n\n{lines}", self.title, self.banner)
    }
}
