//! What a film is made of.

use crate::history::{Part, Quote, Turn, TurningPoint};
use crate::text::{excerpt, reading_seconds};
use crate::world::{CivId, Tick};

/// A caption fades in and out within its shot, and these seconds are not counted as reading time.
pub const FADE_SECONDS: f32 = 0.3;
const LONGEST_QUOTE: usize = 130;
const LONGEST_INSCRIPTION: usize = 100;

/// The camera travels to a subject while the years pass, and then holds on it.
#[derive(Debug, Clone, PartialEq)]
pub struct Shot {
    pub subject: Subject,
    pub tick: Tick,
    pub caption: Option<Caption>,
    /// These three are seconds from the start of the film.
    pub departs: f32,
    pub arrives: f32,
    pub ends: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Subject {
    Title,
    Scene(CivId, Turn),
    Island,
    Closing,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Caption {
    pub heading: String,
    /// Words that are not a mind's: a law, a dread, or the body of a card.
    pub inscription: Option<String>,
    pub quote: Option<Quote>,
}

impl Caption {
    pub fn of(point: &TurningPoint) -> Self {
        Self {
            heading: format!("Year {} · {}", point.tick, point.fact),
            inscription: point.inscription.as_deref().map(|text| excerpt(text, LONGEST_INSCRIPTION)),
            quote: point.quote.as_ref().map(shortened),
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        let inscription = self.inscription.iter().flat_map(|text| text.lines().map(str::to_owned));
        [self.heading.clone()].into_iter().chain(inscription).chain(self.quote.iter().map(Quote::to_string))
    }

    /// The least time that it may be on screen.
    pub fn seconds(&self) -> f32 {
        2.0 * FADE_SECONDS + self.lines().map(|line| reading_seconds(&line)).sum::<f32>()
    }
}

fn shortened(quote: &Quote) -> Quote {
    let length = |part: &Part| part.opener.chars().count() + part.text.chars().count();
    let mut quote = quote.clone();
    while quote.parts.len() > 1 && quote.parts.iter().map(length).sum::<usize>() > LONGEST_QUOTE {
        quote.parts.pop();
    }
    if let Some(Part { opener, text }) = quote.parts.last_mut() {
        *text = excerpt(
            text.trim_end(),
            LONGEST_QUOTE.saturating_sub(opener.chars().count()).max(LONGEST_QUOTE / 2),
        );
    }
    quote
}
