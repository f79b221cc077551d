//! Defines a ruler, its house, and how its reign is remembered.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Tick;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reign {
    /// Counts the civilization's rulers from 1, over all its eras.
    pub number: u32,
    pub ruler: Ruler,
    pub house: House,
    /// Its first year.
    pub since: Tick,
    /// The year in which the ruler would die of old age.
    pub(super) old_age: Tick,
    pub(super) deeds: ReignDeeds,
    /// The Architect has struck the ruler down, and it dies at the close of this year.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_struck: bool,
    /// Set in its last year.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<ReignEnd>,
}

impl Reign {
    /// The year of the reign, from 1.
    pub fn year(&self, now: Tick) -> u32 {
        now.minus(self.since.0).0 + 1
    }

    pub fn age(&self, now: Tick) -> u32 {
        self.ruler.age_when_crowned + self.year(now) - 1
    }

    /// What it would be called if it ended now. Its first years are too few to tell.
    pub fn epithet_so_far(&self) -> Option<Epithet> {
        let is_known = self.deeds.actions.iter().sum::<u32>() >= 4 || self.deeds.pacts_broken > 0;
        self.end.map(|end| end.epithet).or(is_known.then(|| Epithet::earned_by(&self.deeds)))
    }

    /// Whether it ends this year with an heir to follow.
    pub fn passes_to_an_heir(&self) -> bool {
        self.end.is_some_and(|end| end.cause != ReignEndCause::Fall)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ruler {
    pub title: String,
    pub name: String,
    /// Counts the rulers of this name in its house, from 1.
    pub numeral: u32,
    pub age_when_crowned: u32,
    pub temperament: Temperament,
    /// Seeds its portrait.
    pub face: u32,
    /// What the scenario says of it, in place of the temperament.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
}

/// As "Queen Averil II".
impl fmt::Display for Ruler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const TENS: [&str; 10] = ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"];
        const UNITS: [&str; 10] = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
        let Self { title, name, numeral, .. } = self;
        match TENS.get(*numeral as usize / 10) {
            Some(tens) => write!(f, "{title} {name} {tens}{}", UNITS[*numeral as usize % 10]),
            None => write!(f, "{title} {name} {numeral}"),
        }
    }
}

/// The family that rules for one era.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct House {
    pub name: String,
    /// The beast or sign on its banner.
    pub banner: String,
    /// How many of its rulers have borne each name.
    pub(super) namesakes: BTreeMap<String, u32>,
}

/// None is cruel, and each has its opposite, so that a prompt suggests no way of ruling.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Temperament {
    Cautious,
    Bold,
    Proud,
    Humble,
    Pious,
    Curious,
    Thrifty,
    Generous,
    Blunt,
    Courteous,
}

impl Temperament {
    pub const ALL: [Self; 10] = [
        Self::Cautious,
        Self::Bold,
        Self::Proud,
        Self::Humble,
        Self::Pious,
        Self::Curious,
        Self::Thrifty,
        Self::Generous,
        Self::Blunt,
        Self::Courteous,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cautious => "cautious",
            Self::Bold => "bold",
            Self::Proud => "proud",
            Self::Humble => "humble",
            Self::Pious => "pious",
            Self::Curious => "curious",
            Self::Thrifty => "thrifty",
            Self::Generous => "generous",
            Self::Blunt => "blunt",
            Self::Courteous => "courteous",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReignEnd {
    pub cause: ReignEndCause,
    pub epithet: Epithet,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReignEndCause {
    OldAge,
    Plague,
    Battle,
    Revolt,
    Architect,
    Fall,
}

impl ReignEndCause {
    /// To follow the ruler's name.
    pub fn verb_phrase(self) -> &'static str {
        match self {
            Self::OldAge => "dies of old age",
            Self::Plague => "dies of the plague",
            Self::Battle => "dies of wounds from the battle",
            Self::Revolt => "dies in a revolt",
            Self::Architect => "is struck down",
            Self::Fall => "falls with the realm",
        }
    }
}

/// What an epithet is drawn from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ReignDeeds {
    /// Years of each action, in the order of `Action::ALL`.
    pub actions: [u32; 6],
    pub hungry_years: u32,
    pub wars_won: u32,
    pub pacts_kept: u32,
    pub pacts_broken: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Epithet {
    Oathbreaker,
    Bloody,
    Conqueror,
    Unlucky,
    Faithful,
    Builder,
    Stern,
    OpenHanded,
    Trader,
    Quiet,
}

impl Epithet {
    /// The rarest deeds name a reign first. Otherwise its most frequent action does.
    pub(super) fn earned_by(deeds: &ReignDeeds) -> Self {
        let [built, restricted, gave, killed, traded, rested] = deeds.actions;
        let years: u32 = deeds.actions.iter().sum();
        let usual = [
            (rested, Self::Quiet),
            (traded, Self::Trader),
            (built, Self::Builder),
            (restricted, Self::Stern),
            (gave, Self::OpenHanded),
        ];
        match () {
            () if deeds.pacts_broken > 0 => Self::Oathbreaker,
            () if killed * 5 >= years => Self::Bloody,
            () if deeds.wars_won >= 3 => Self::Conqueror,
            () if deeds.hungry_years * 3 >= years => Self::Unlucky,
            () if deeds.pacts_kept >= 3 => Self::Faithful,
            () => {
                usual.into_iter().max_by_key(|(times, _)| *times).map_or(Self::Quiet, |(_, epithet)| epithet)
            }
        }
    }
}

impl fmt::Display for Epithet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Oathbreaker => "the Oathbreaker",
            Self::Bloody => "the Bloody",
            Self::Conqueror => "the Conqueror",
            Self::Unlucky => "the Unlucky",
            Self::Faithful => "the Faithful",
            Self::Builder => "the Builder",
            Self::Stern => "the Stern",
            Self::OpenHanded => "the Open-Handed",
            Self::Trader => "the Trader",
            Self::Quiet => "the Quiet",
        })
    }
}
