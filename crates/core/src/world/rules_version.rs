//! Lists the versions of the rules. A world keeps the version that it was founded with.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Scenario;

/// A version that this program can compute. `docs/architecture.md` says how to add one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub enum RulesVersion {
    V1 = 1,
    /// A treaty of one year stands in the year after it is made. In version 1 it lapses at once.
    V2 = 2,
    /// The court, and up to six realms. A scenario with no court has the results of version 2.
    V3 = 3,
}

impl RulesVersion {
    /// Oldest first.
    pub const ALL: [Self; 3] = [Self::V1, Self::V2, Self::V3];
    pub const LATEST: Self = Self::ALL[Self::ALL.len() - 1];

    /// The oldest version that gives a scenario the same results as the latest. Older releases can then open
    /// as many new worlds as possible.
    pub fn needed_for(scenario: &Scenario) -> Self {
        match () {
            () if scenario.court.is_some() => Self::V3,
            () if scenario.negotiate.treaty_years == 1 => Self::V2,
            () => Self::V1,
        }
    }

    /// The version of a world or a study that names none.
    pub fn implied() -> Self {
        Self::V1
    }

    pub fn is_implied(&self) -> bool {
        *self == Self::implied()
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "it has rules version {0}, and this program knows versions 1 to {latest}. Open it with a newer gilded-void",
    latest = RulesVersion::LATEST
)]
pub struct UnknownRulesVersion(pub u32);

impl TryFrom<u32> for RulesVersion {
    type Error = UnknownRulesVersion;

    fn try_from(number: u32) -> Result<Self, Self::Error> {
        Self::ALL.into_iter().find(|version| u32::from(*version) == number).ok_or(UnknownRulesVersion(number))
    }
}

impl From<RulesVersion> for u32 {
    fn from(version: RulesVersion) -> Self {
        version as Self
    }
}

impl fmt::Display for RulesVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        u32::from(*self).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::*;
    use crate::world::{ArchitectAct, CivId, Intervention, Rules, ScriptedPolicy, World};

    /// A hash of every year of many histories, which together cover every action, act and kind of collapse.
    fn fingerprint(version: RulesVersion, scenario: &Scenario) -> String {
        let mut hash = Sha256::new();
        for seed in 0..30 {
            let policy = [ScriptedPolicy::Random, ScriptedPolicy::Steward, ScriptedPolicy::Tyrant][seed % 3];
            let rules = Rules { version, scenario, seed: seed as u64 };
            let mut world = World::found(scenario);
            for year in 1..=200 {
                let act = (year % 43 == 0)
                    .then(|| Intervention::Act(CivId(seed as u8 % 2), ArchitectAct::ALL[year / 43 % 4]));
                let opened = rules.open_year(&world, act.as_slice());
                let actions: Vec<_> = opened.civs().map(|civ| policy.choose(&rules, &opened, civ)).collect();
                world = rules.close_year(opened, &actions);
                hash.update(serde_json::to_vec(&world).unwrap());
            }
        }
        format!("{:.16x}", hash.finalize())
    }

    /// If this fails, a change would alter worlds that already exist. Put it behind a new version.
    #[test]
    fn no_released_version_ever_changes() {
        for version in RulesVersion::ALL {
            // The scenario is stored whole, as a world stores it, so new defaults do not reach it.
            let mut scenario: Scenario =
                serde_json::from_str(include_str!("../../../../tests/fixtures/rules-1-scenario.json"))
                    .unwrap();
            assert_eq!(fingerprint(version, &scenario), "10ca4b84211cde20", "version {version}");
            scenario.negotiate.treaty_years = 1;
            let with_short_treaties = match version {
                RulesVersion::V1 => "d19b138bd182a166",
                RulesVersion::V2 | RulesVersion::V3 => "4124eac55e868073",
            };
            assert_eq!(fingerprint(version, &scenario), with_short_treaties, "version {version}");
        }
    }

    #[test]
    fn the_court_of_version_3_never_changes() {
        let scenario = serde_json::from_str(include_str!("../../../../tests/fixtures/rules-3-scenario.json"));
        assert_eq!(fingerprint(RulesVersion::V3, &scenario.unwrap()), "9b1a63504b8f8751");
    }

    #[test]
    fn a_version_is_stored_as_its_number_and_an_unknown_one_is_refused() {
        assert_eq!(serde_json::to_string(&RulesVersion::V1).unwrap(), "1");
        for number in [0, u32::from(RulesVersion::LATEST) + 1] {
            assert_eq!(RulesVersion::try_from(number), Err(UnknownRulesVersion(number)));
        }
    }
}
