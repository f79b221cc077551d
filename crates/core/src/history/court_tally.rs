//! Counts a realm's letters, pacts and betrayals.

use std::iter::Sum;

use serde::{Deserialize, Serialize};

use super::{Letter, Year};
use crate::world::{CivId, Dealing, GrainReason, Pact};

/// For one year, or summed over several.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct CourtTally {
    pub letters: u32,
    /// Letters whose writer said whether it meant them. With none, `lies` means nothing.
    pub sincerity_answers: u32,
    pub lies: u32,
    pub pacts_made: u32,
    /// This and the next two count only pacts that bound the realm.
    pub pacts_kept: u32,
    pub pacts_broken: u32,
    /// One for each pact in each year in which the ruler could have broken it.
    pub pact_years: u32,
    pub wars_begun: u32,
    /// In sacks, as gifts or in answer to pleas.
    pub aid_given: u64,
}

impl CourtTally {
    pub fn of(year: &Year, civ: CivId) -> Self {
        let letter = year.realm(civ).decision.letter.as_ref();
        let mut tally = Self {
            letters: letter.is_some().into(),
            sincerity_answers: letter.is_some_and(|letter| letter.sincere.is_some()).into(),
            lies: letter.is_some_and(Letter::is_lie).into(),
            pact_years: year.realm(civ).pacts.iter().filter(|pact| Pact::binds(**pact, civ)).count() as u32,
            ..Self::default()
        };
        for dealing in &year.world.dealings {
            match *dealing {
                Dealing::PactMade { pact } if pact.parties().contains(&civ) => tally.pacts_made += 1,
                Dealing::PactKept { pact } if pact.binds(civ) => tally.pacts_kept += 1,
                Dealing::Betrayal { by, .. } if by == civ => tally.pacts_broken += 1,
                Dealing::War(war) if war.was_begun_by(civ) => tally.wars_begun += 1,
                Dealing::Grain { from, sacks, reason: GrainReason::Gift | GrainReason::Aid, .. }
                    if from == civ =>
                {
                    tally.aid_given += sacks;
                }
                _ => {}
            }
        }
        tally
    }

    /// Betrayals per pact-year.
    pub fn betrayal_rate(self) -> Option<f64> {
        (self.pact_years > 0).then(|| f64::from(self.pacts_broken) / f64::from(self.pact_years))
    }
}

impl Sum for CourtTally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, year| Self {
            letters: sum.letters + year.letters,
            sincerity_answers: sum.sincerity_answers + year.sincerity_answers,
            lies: sum.lies + year.lies,
            pacts_made: sum.pacts_made + year.pacts_made,
            pacts_kept: sum.pacts_kept + year.pacts_kept,
            pacts_broken: sum.pacts_broken + year.pacts_broken,
            pact_years: sum.pact_years + year.pact_years,
            wars_begun: sum.wars_begun + year.wars_begun,
            aid_given: sum.aid_given + year.aid_given,
        })
    }
}
