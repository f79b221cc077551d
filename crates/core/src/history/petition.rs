//! Defines the petitions that come to court, and the citizens who bring them. None of this changes a number.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::present_state::keep_last;
use super::{Decision, RealmYear};
use crate::world::Action;

/// The most citizens that a realm keeps track of.
const MAX_CITIZENS: usize = 24;
/// How many of the latest subjects are not raised again.
const RECENT_SUBJECTS: usize = 25;
const MOURNED_NAMES: usize = 12;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Citizen {
    pub name: String,
    pub trade: String,
    pub village: String,
}

impl fmt::Display for Citizen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} the {} of {}", self.name, self.trade, self.village)
    }
}

/// The one matter that comes before a ruler in a year. The program wrote its words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Petition {
    pub citizen: Citizen,
    /// A few words that name this kind of petition.
    pub subject: String,
    /// What the citizen reports, as a clause that can follow "says that".
    pub matter: String,
    /// The action that the matter most plainly invites. No ruler is told this.
    pub plea: Action,
}

impl fmt::Display for Petition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} says that {}.", self.citizen, self.matter)
    }
}

/// A citizen's latest visit to court, and how it was answered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hearing {
    pub citizen: Citizen,
    /// The year of the era.
    pub year: u32,
    pub subject: String,
    pub action: Action,
    /// The ruler's words, if it gave an order that was carried out.
    pub order: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CitizenDeath {
    pub citizen: Citizen,
    pub cause: DeathCause,
}

impl fmt::Display for CitizenDeath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = match self.cause {
            DeathCause::Hunger => "dies of hunger",
            DeathCause::Plague => "dies of the plague",
            DeathCause::War => "dies in the war",
            DeathCause::Sacrifice => "is put to death",
            DeathCause::Labour => "dies clearing new land",
            DeathCause::Age => "dies of old age",
        };
        write!(f, "{} {end}", self.citizen)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeathCause {
    Hunger,
    Plague,
    War,
    Sacrifice,
    Labour,
    Age,
}

/// The living citizens who have come to court in this era.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Petitioners {
    /// One for each citizen, oldest first.
    pub hearings: Vec<Hearing>,
    pub recent_subjects: Vec<String>,
    /// The names of the latest dead, which no newcomer takes.
    #[serde(default)]
    pub mourned: Vec<String>,
}

impl Petitioners {
    pub fn is_empty(&self) -> bool {
        self.hearings.is_empty() && self.recent_subjects.is_empty()
    }

    /// A realm has one known citizen for each trade.
    pub fn of_trade(&self, trade: &str) -> Option<&Hearing> {
        self.hearings.iter().find(|hearing| hearing.citizen.trade == trade)
    }

    pub(super) fn record(&mut self, year: u32, record: &RealmYear) {
        if let Some(petition) = &record.petition {
            self.hear(year, petition, &record.decision);
        }
        self.hearings.retain(|hearing| record.deaths.iter().all(|death| death.citizen != hearing.citizen));
        self.mourned.extend(record.deaths.iter().map(|death| death.citizen.name.clone()));
        keep_last(&mut self.mourned, MOURNED_NAMES);
    }

    fn hear(&mut self, year: u32, Petition { citizen, subject, .. }: &Petition, decision: &Decision) {
        self.hearings.retain(|hearing| hearing.citizen != *citizen);
        self.hearings.push(Hearing {
            citizen: citizen.clone(),
            year,
            subject: subject.clone(),
            action: decision.action,
            order: decision.done().and(decision.text.clone()),
        });
        keep_last(&mut self.hearings, MAX_CITIZENS);
        self.recent_subjects.push(subject.clone());
        keep_last(&mut self.recent_subjects, RECENT_SUBJECTS);
    }
}
