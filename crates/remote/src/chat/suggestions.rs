//! Holds viewers' laws until the host has seen them.

use std::time::{Duration, Instant};

/// Further ones are ignored, so that a flood cannot bury the host's terminal.
const MAX_WAITING: usize = 10;
const LIFETIME: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Suggestions {
    waiting: Vec<Suggestion>,
    /// A number is never used again, so the host cannot approve a text that has replaced the one they read.
    last_number: u64,
}

struct Suggestion {
    number: u64,
    viewer: String,
    law: String,
    since: Instant,
}

impl Suggestions {
    /// Returns its number, unless the viewer already has one waiting, the law is there, or there is no room.
    pub fn add(&mut self, viewer: &str, law: &str, now: Instant) -> Option<u64> {
        self.waiting.retain(|it| now - it.since < LIFETIME);
        if self.waiting.len() >= MAX_WAITING
            || self.waiting.iter().any(|it| it.viewer == viewer || it.law == law)
        {
            return None;
        }
        self.last_number += 1;
        self.waiting.push(Suggestion {
            number: self.last_number,
            viewer: viewer.into(),
            law: law.into(),
            since: now,
        });
        Some(self.last_number)
    }

    pub fn take(&mut self, number: u64) -> Option<String> {
        self.waiting.extract_if(.., |it| it.number == number).next().map(|it| it.law)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_bounded_and_old_suggestions_make_room() {
        let (mut suggestions, now) = (Suggestions::default(), Instant::now());
        let taken = (0..1_000).filter_map(|at| suggestions.add(&(at / 2).to_string(), &at.to_string(), now));
        assert_eq!(taken.count(), MAX_WAITING);
        assert_eq!((suggestions.take(2).as_deref(), suggestions.take(2)), (Some("2"), None));
        assert_eq!(suggestions.add("0", "new", now + LIFETIME), Some(11));
        assert_eq!(suggestions.take(1), None);
    }
}
