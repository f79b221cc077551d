//! Keeps the reigns, wars and wrongs of a whole history.

use serde::{Deserialize, Serialize};

use super::Year;
use crate::world::{CivId, Dealing, Proposal, Reign, Tick, War};

/// Each list is in order of time.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CourtHistory {
    pub reigns: Vec<ReignRecord>,
    pub wars: Vec<(Tick, War)>,
    pub wrongs: Vec<Wrong>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ReignRecord {
    pub civ: CivId,
    pub era: u32,
    /// As it was in its last year, or in its first if it has not ended.
    pub reign: Reign,
    pub ended: Option<Tick>,
}

/// Something that one realm may hold against another.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Wrong {
    pub tick: Tick,
    pub by: CivId,
    pub to: CivId,
    pub kind: WrongKind,
}

/// From the lightest to the gravest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum WrongKind {
    RefusedPlea,
    DemandedTribute,
    Attacked,
    Betrayed,
}

impl CourtHistory {
    pub(super) fn apply(&mut self, year: &Year) {
        let tick = year.tick;
        for civ in year.world.civs() {
            self.update_reign(year, civ);
            let record = year.realm(civ);
            let Some(letter) = &record.decision.letter else { continue };
            let answers_a_plea =
                record.received.iter().any(|it| (it.from, it.proposal) == (letter.to, Proposal::AskAid));
            let kind = match letter.proposal {
                Proposal::DemandTribute => WrongKind::DemandedTribute,
                Proposal::Refuse if answers_a_plea => WrongKind::RefusedPlea,
                _ => continue,
            };
            self.wrongs.push(Wrong { tick, by: civ, to: letter.to, kind });
        }
        for dealing in &year.world.dealings {
            match *dealing {
                Dealing::Betrayal { by, pact } => {
                    self.wrongs.push(Wrong { tick, by, to: pact.partner_of(by), kind: WrongKind::Betrayed })
                }
                Dealing::War(war) => {
                    self.wars.push((tick, war));
                    self.wrongs.extend(war.aggressors().map(|by| Wrong {
                        tick,
                        by,
                        to: war.foe_of(by),
                        kind: WrongKind::Attacked,
                    }));
                }
                _ => {}
            }
        }
    }

    fn update_reign(&mut self, year: &Year, civ: CivId) {
        let realm = year.world.realm(civ);
        let Some(reign) = &realm.reign else { return };
        if reign.since == year.tick {
            self.reigns.push(ReignRecord { civ, era: realm.era, reign: reign.clone(), ended: None });
        }
        if reign.end.is_some()
            && let Some(record) = self.reigns.iter_mut().rfind(|record| record.civ == civ)
        {
            (record.reign, record.ended) = (reign.clone(), Some(year.tick));
        }
    }

    /// The wrongs done in the years from `first` to `last`.
    pub fn wrongs_between(&self, first: Tick, last: Tick) -> &[Wrong] {
        let until = &self.wrongs[..self.wrongs.partition_point(|wrong| wrong.tick <= last)];
        &until[until.partition_point(|wrong| wrong.tick < first)..]
    }

    pub fn wars_between(&self, first: Tick, last: Tick) -> &[(Tick, War)] {
        let until = &self.wars[..self.wars.partition_point(|(tick, _)| *tick <= last)];
        &until[until.partition_point(|(tick, _)| *tick < first)..]
    }
}
