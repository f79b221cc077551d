//! Defines the shots and captions that make up a film.

use gilded_void_core::history::{Quote, QuotePart, TurningPoint, TurningPointKind};
use gilded_void_core::world::{CivId, Tick};
use gilded_void_text::{excerpt, reading_seconds};

/// A caption fades in and out within its shot, and these seconds are not counted as reading time.
pub const FADE_SECONDS: f32 = 0.3;
const MAX_QUOTE_CHARS: usize = 130;
const MAX_INSCRIPTION_CHARS: usize = 100;

/// The camera travels to a subject while the years pass, and then holds on it.
#[derive(Debug, Clone, PartialEq)]
pub struct Shot {
    pub subject: ShotSubject,
    pub tick: Tick,
    pub caption: Option<ShotCaption>,
    /// These three are seconds from the start of the film.
    pub departs: f32,
    pub arrives: f32,
    pub ends: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ShotSubject {
    Title,
    Scene(CivId, TurningPointKind),
    Island,
    Closing,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ShotCaption {
    pub heading: String,
    /// Text that is not a quote from a mind: a law, a dread, or the body of a card.
    pub inscription: Option<String>,
    pub quote: Option<Quote>,
}

impl ShotCaption {
    pub fn of(point: &TurningPoint) -> Self {
        Self {
            heading: format!("Year {} · {}", point.tick, point.fact),
            inscription: point.inscription.as_deref().map(|text| excerpt(text, MAX_INSCRIPTION_CHARS)),
            quote: point.quote.as_ref().map(shortened),
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        let inscription = self.inscription.iter().flat_map(|text| text.lines().map(str::to_owned));
        [self.heading.clone()].into_iter().chain(inscription).chain(self.quote.iter().map(Quote::to_string))
    }

    /// The minimum time on screen.
    pub fn seconds(&self) -> f32 {
        2.0 * FADE_SECONDS + self.lines().map(|line| reading_seconds(&line)).sum::<f32>()
    }
}

fn shortened(quote: &Quote) -> Quote {
    let length = |part: &QuotePart| part.opener.chars().count() + part.text.chars().count();
    let mut quote = quote.clone();
    while quote.parts.len() > 1 && quote.parts.iter().map(length).sum::<usize>() > MAX_QUOTE_CHARS {
        quote.parts.pop();
    }
    if let Some(QuotePart { opener, text }) = quote.parts.last_mut() {
        *text = excerpt(
            text.trim_end(),
            MAX_QUOTE_CHARS.saturating_sub(opener.chars().count()).max(MAX_QUOTE_CHARS / 2),
        );
    }
    quote
}
