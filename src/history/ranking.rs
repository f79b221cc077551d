//! Choosing the few turning points that tell a history best.

use super::{Turn, TurningPoint};

impl Turn {
    /// How much a viewer would miss it.
    pub fn weight(self) -> f32 {
        match self {
            Self::Collapse => 10.0,
            Self::Decree => 9.5,
            Self::Dread | Self::Breakthrough => 7.0,
            Self::Prayer => 6.5,
            Self::War | Self::Act => 6.0,
            Self::Famine => 5.0,
            Self::Throne | Self::Rebirth => 4.0,
            Self::Dream => 3.5,
            Self::Onset => 2.5,
            Self::Reign => 1.0,
        }
    }
}

/// The points from the most wanted to the least. Each choice makes its like less wanted, and the rest of
/// its own story more.
pub fn ranked(points: Vec<TurningPoint>) -> impl Iterator<Item = TurningPoint> {
    let years = points.last().zip(points.first()).map_or(0, |(last, first)| last.tick.0 - first.tick.0);
    let mut waiting: Vec<_> = points.into_iter().map(|point| (point.turn.weight(), point)).collect();
    std::iter::from_fn(move || {
        // Of equals, the earliest.
        let best = (0..waiting.len()).rev().max_by(|a, b| waiting[*a].0.total_cmp(&waiting[*b].0))?;
        let (_, chosen) = waiting.remove(best);
        for (appeal, point) in &mut waiting {
            *appeal *= after(&chosen, point, years);
        }
        Some(chosen)
    })
}

/// What choosing one point does to the appeal of another.
fn after(chosen: &TurningPoint, other: &TurningPoint, years: u32) -> f32 {
    let gap = chosen.tick.0.abs_diff(other.tick.0);
    let is_of_its_story = chosen.turn == Turn::Collapse
        && chosen.civ == other.civ
        && match other.turn {
            Turn::Famine | Turn::Prayer => other.era == chosen.era,
            Turn::Dread | Turn::Rebirth => other.era == chosen.era + 1,
            _ => false,
        };
    let repeats_words = chosen.quote.is_some() && chosen.quote == other.quote;
    let crowding = 0.7 + 0.3 * (gap as f32 * 10.0 / years.max(1) as f32).min(1.0);
    match () {
        () if is_of_its_story => 1.4,
        () if gap == 0 && (repeats_words || chosen.turn == other.turn) => 0.05,
        () if chosen.turn == other.turn => 0.45 * crowding,
        () => crowding,
    }
}
