//! Defines a beat: one thing that happens in a year, with the words that tell it.

use gilded_void_core::history::{Provenance, Utterance};
use gilded_void_core::world::{CivId, Pact, War};
use gilded_void_text::{clip, reading_seconds};

/// Time for the camera to arrive, and for the eye to find the words.
const LEAD_IN_SECONDS: f32 = 1.3;
/// A heading says little that the picture does not, so it is skimmed.
const HEADING_SHARE: f32 = 0.4;
const TELLING_STARTS: f32 = 0.3;
/// All of the words have appeared this far into a beat, so that they stay ahead of the reader.
const TELLING_SHARE: f32 = 0.55;
const MAX_LINE_CHARS: usize = 280;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BeatKind {
    /// The Architect gives a law, or sends a fortune.
    Decree,
    Forgery,
    Accession,
    Dread,
    Famine,
    /// The ruler answers the Architect.
    Answer,
    Petition,
    Order,
    Deed,
    Verdict {
        is_kept: bool,
    },
    Letter {
        to: CivId,
    },
    Pact(Pact),
    Grain {
        to: CivId,
    },
    Betrayal(Pact),
    Battle(War),
    Throne,
    Prayer,
    Death,
    Fall,
    /// A chronicler or a citizen looks back on the year.
    Narration,
}

#[derive(Debug, Clone)]
pub struct Beat {
    pub kind: BeatKind,
    /// The realm that acts, or that it happens to.
    pub civ: CivId,
    pub heading: String,
    pub lines: Vec<BeatLine>,
}

#[derive(Debug, Clone)]
pub struct BeatLine {
    pub style: LineStyle,
    pub text: String,
    /// `None` for words of the program or of the Architect.
    pub provenance: Option<Provenance>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineStyle {
    Fact,
    Architect,
    Thought,
    Speech,
}

impl Beat {
    pub fn new(kind: BeatKind, civ: CivId, heading: String) -> Self {
        Self { kind, civ, heading, lines: Vec::new() }
    }

    pub fn with(mut self, style: LineStyle, text: &str) -> Self {
        self.lines.push(BeatLine { style, text: clip(text, MAX_LINE_CHARS), provenance: None });
        self
    }

    /// A fallback has no words, and its line shows only its label.
    pub fn quoting(mut self, style: LineStyle, words: Option<&str>, provenance: &Provenance) -> Self {
        let text = clip(words.unwrap_or_default(), MAX_LINE_CHARS);
        self.lines.push(BeatLine { style, text, provenance: Some(provenance.clone()) });
        self
    }

    pub fn saying(self, utterance: &Utterance) -> Self {
        self.quoting(LineStyle::Speech, utterance.text.as_deref(), &utterance.provenance)
    }

    /// Long enough to read it, and to watch what it shows.
    pub fn seconds(&self) -> f32 {
        let reading = self.lines.iter().map(|line| reading_seconds(&line.text)).sum::<f32>()
            + HEADING_SHARE * reading_seconds(&self.heading);
        let watching = match self.kind {
            BeatKind::Battle(_) => 10.0,
            BeatKind::Letter { .. } | BeatKind::Grain { .. } | BeatKind::Fall => 6.0,
            BeatKind::Betrayal(_) | BeatKind::Death => 5.5,
            _ => 3.0,
        };
        (LEAD_IN_SECONDS + 0.8 * reading).max(watching)
    }

    /// How many letters of each line have appeared.
    pub fn letters_told(&self, elapsed: f32) -> impl Iterator<Item = usize> {
        let letters = || self.lines.iter().map(|line| line.text.chars().count());
        let share = (elapsed - TELLING_STARTS) / (TELLING_SHARE * self.seconds() - TELLING_STARTS);
        let told = (letters().sum::<usize>() as f32 * share) as usize;
        letters()
            .scan(told, |left, length| Some(std::mem::replace(left, left.saturating_sub(length)).min(length)))
    }

    /// The style of the line that is appearing, if one is.
    pub fn style_being_told(&self, elapsed: f32) -> Option<LineStyle> {
        let mut lines = self.lines.iter().zip(self.letters_told(elapsed));
        lines.find(|(line, told)| *told < line.text.chars().count()).map(|(line, _)| line.style)
    }

    /// When the ribbon snaps or the stele cracks, in seconds from the start. Its sound comes then too.
    pub fn climax(&self) -> f32 {
        match self.kind {
            BeatKind::Betrayal(_) | BeatKind::Verdict { .. } | BeatKind::Death => 1.9,
            _ => 0.0,
        }
    }
}

/// All of its words, each mind's with its label.
impl std::fmt::Display for Beat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.", self.heading)?;
        self.lines.iter().try_for_each(|line| {
            write!(
                f,
                " {}{}",
                line.text,
                line.provenance.as_ref().map_or("", |provenance| provenance.path.tag())
            )
        })
    }
}
