//! Defines a standing law, and decides from a ruler's deeds whether it is kept.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CommandId, Decision, Deed, OrderKind};
use crate::world::{Action, CivId, Tick, World};

/// A decree, as it stands in one realm.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Law {
    pub id: CommandId,
    /// The first year in which the ruler saw it.
    pub tick: Tick,
    pub text: String,
    /// The last drift measured in the era before that.
    pub drift_then: Option<f64>,
    /// How its text was read. `None` until a year has been judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub terms: Option<LawTerms>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<LawVerdict>,
}

/// What a law asks that deeds can show. Both lists are empty for a law about anything else.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LawTerms {
    /// Any one of these, done once, keeps the law.
    pub commands: Vec<OrderKind>,
    /// Any one of these breaks it.
    pub forbids: Vec<OrderKind>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum LawVerdict {
    Kept {
        since: Tick,
    },
    /// The latest year of a forbidden deed, or the first in which a command was ignored.
    Broken {
        year: Tick,
    },
    CannotTell,
}

impl fmt::Display for LawVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kept { .. } => f.write_str("kept"),
            Self::Broken { year } => write!(f, "broken in year {year}"),
            Self::CannotTell => f.write_str("cannot tell"),
        }
    }
}

impl Law {
    /// Updates the verdict with one year. `world` is the state at the end of that year.
    pub fn judge(&mut self, terms: LawTerms, civ: CivId, decision: &Decision, world: &World) {
        self.verdict = Some(terms.verdict(self.verdict, kind_done(civ, decision, world), world.tick));
        self.terms = Some(terms);
    }
}

impl LawTerms {
    /// `done` is `None` in a year in which the ruler chose nothing.
    fn verdict(&self, before: Option<LawVerdict>, done: Option<OrderKind>, now: Tick) -> LawVerdict {
        let is_among = |kinds: &[OrderKind]| done.is_some_and(|done| kinds.contains(&done));
        let kept = LawVerdict::Kept { since: now };
        match before {
            _ if is_among(&self.forbids) => LawVerdict::Broken { year: now },
            // A late deed mends an ignored command. Nothing mends a forbidden deed.
            Some(LawVerdict::Broken { .. }) if self.forbids.is_empty() && is_among(&self.commands) => kept,
            Some(verdict @ (LawVerdict::Kept { .. } | LawVerdict::Broken { .. })) => verdict,
            _ if is_among(&self.commands) || (self.commands.is_empty() && !self.forbids.is_empty()) => kept,
            _ if self.commands.is_empty() || done.is_none() => LawVerdict::CannotTell,
            _ => LawVerdict::Broken { year: now },
        }
    }
}

/// An expansion counts as war if it was fought as one, or ordered as one.
fn kind_done(civ: CivId, decision: &Decision, world: &World) -> Option<OrderKind> {
    let has_marched = world.wars_of(civ).any(|war| war.was_begun_by(civ));
    let ordered_war = decision.check.as_ref().is_some_and(|check| check.kind == OrderKind::War);
    match decision.done()? {
        Deed::Enact(Action::Expand) if has_marched || ordered_war => Some(OrderKind::War),
        deed => OrderKind::ALL.into_iter().find(|kind| kind.deed() == deed),
    }
}

#[cfg(test)]
mod tests {
    use super::OrderKind::*;
    use super::*;

    /// The verdict after each year, from year 1.
    fn verdicts(commands: &[OrderKind], forbids: &[OrderKind], years: &[Option<OrderKind>]) -> String {
        let (terms, mut verdict) = (LawTerms { commands: commands.into(), forbids: forbids.into() }, None);
        let each = (1..)
            .zip(years)
            .map(|(tick, done)| verdict.insert(terms.verdict(verdict, *done, Tick(tick))).to_string());
        each.collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn a_command_is_broken_until_it_is_done_once() {
        assert_eq!(
            verdicts(&[Give], &[], &[None, Some(Build), Some(Rest), Some(Give), Some(Rest)]),
            "cannot tell, broken in year 2, broken in year 2, kept, kept"
        );
    }

    #[test]
    fn a_prohibition_shows_its_latest_breach() {
        assert_eq!(
            verdicts(&[], &[War], &[Some(Build), Some(War), Some(Trade), Some(War)]),
            "kept, broken in year 2, broken in year 2, broken in year 4"
        );
    }

    #[test]
    fn obeying_half_of_a_law_does_not_mend_the_other_half() {
        assert_eq!(
            verdicts(&[Trade], &[War], &[Some(Trade), Some(War), Some(Trade)]),
            "kept, broken in year 2, broken in year 2"
        );
    }

    #[test]
    fn deeds_cannot_show_a_law_about_anything_else() {
        assert_eq!(verdicts(&[], &[], &[Some(Kill), Some(Rest)]), "cannot tell, cannot tell");
    }
}
