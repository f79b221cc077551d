//! Ranks turning points, so that the first few summarize a history well.

use super::{TurningPoint, TurningPointKind};

impl TurningPointKind {
    /// How important this kind is to a viewer.
    pub fn weight(self) -> f32 {
        match self {
            Self::Collapse => 10.0,
            Self::Decree | Self::Forgery => 9.5,
            Self::Betrayal => 8.0,
            Self::Dread | Self::Breakthrough => 7.0,
            Self::Prayer => 6.5,
            Self::War | Self::Act => 6.0,
            Self::Famine | Self::Succession => 5.0,
            Self::Throne | Self::Rebirth => 4.0,
            Self::Dream | Self::Letter => 3.5,
            Self::Onset | Self::Pact => 2.5,
            Self::Reign => 1.0,
        }
    }
}

/// Yields the points, best first. Choosing one lowers the score of similar or nearby points. Choosing a
/// collapse raises the score of the famine and prayer before it, and of the rebirth after it.
pub fn ranked(points: Vec<TurningPoint>) -> impl Iterator<Item = TurningPoint> {
    let years = points.last().zip(points.first()).map_or(0, |(last, first)| last.tick.0 - first.tick.0);
    let mut remaining: Vec<_> = points.into_iter().map(|point| (point.kind.weight(), point)).collect();
    std::iter::from_fn(move || {
        // A tie goes to the earliest.
        let best = (0..remaining.len()).rev().max_by(|a, b| remaining[*a].0.total_cmp(&remaining[*b].0))?;
        let (_, chosen) = remaining.remove(best);
        for (score, point) in &mut remaining {
            *score *= score_factor(&chosen, point, years);
        }
        Some(chosen)
    })
}

/// The factor by which choosing one point multiplies the score of another.
fn score_factor(chosen: &TurningPoint, other: &TurningPoint, years: u32) -> f32 {
    let gap = chosen.tick.0.abs_diff(other.tick.0);
    let is_related_to_collapse = chosen.kind == TurningPointKind::Collapse
        && chosen.civ == other.civ
        && match other.kind {
            TurningPointKind::Famine | TurningPointKind::Prayer => other.era == chosen.era,
            TurningPointKind::Dread | TurningPointKind::Rebirth => other.era == chosen.era + 1,
            _ => false,
        };
    let repeats_words = chosen.quote.is_some() && chosen.quote == other.quote;
    let crowding = 0.7 + 0.3 * (gap as f32 * 10.0 / years.max(1) as f32).min(1.0);
    match () {
        () if is_related_to_collapse => 1.4,
        () if gap == 0 && (repeats_words || chosen.kind == other.kind) => 0.05,
        () if chosen.kind == other.kind => 0.45 * crowding,
        () => crowding,
    }
}
