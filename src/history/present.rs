//! The fold from events to the present. Its size is bounded however long the history.

use std::sync::Arc;

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use super::psyche::{Psyche, Step};
use super::{AncestorId, Cast, CommandId, Dread, Event, Founding, Law, Path, RealmYear, Seq, Summary, Year};
use crate::measure::{BREAKTHROUGH_RUN, DECREE_HORIZON, ONSET_WINDOW, is_uncanny};
use crate::world::scenario::{Mind, MindKind};
use crate::world::{Action, CivId, Fortune, Realm, Scenario, Tick, World};

/// How many of a civilization's ruins are remembered; older ones have weathered away.
const RUINS_KEPT: usize = 4;

/// Everything needed to live the next year.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Present {
    /// The last event folded in.
    pub seq: Seq,
    pub world: World,
    pub courts: Vec<Court>,
    /// For each civilization, oldest first.
    pub ruins: Vec<Vec<Ruin>>,
    pub cast: Option<Cast>,
    pub last_command: CommandId,
    pub narrated: Tick,
    pub ancestors: u32,
    /// Without years of habit, in which nothing is said.
    pub decisions: u64,
    /// How many of `decisions` were a model's own.
    pub own_decisions: u64,
    /// How many goals each line of rulers has had.
    #[serde(default)]
    pub goals: [u32; 2],
}

/// What one ruler carries from year to year. Nothing in it survives a collapse.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Court {
    /// The latest creed of the era, and its drift.
    pub creed: Option<(String, Path)>,
    pub drift: Option<f64>,
    /// The leans of the latest few creeds.
    pub leans: Vec<f64>,
    pub log: Vec<LogEntry>,
    /// The summaries not yet folded into a higher one, oldest first.
    pub digests: Vec<Digest>,
    pub laws: Vec<Law>,
    /// Laws, repealed or not, whose effect is still to be read.
    pub watched_laws: Vec<Law>,
    pub dread: Vec<Dread>,
    /// The present run of uncanny decisions, up to one breakthrough's worth.
    pub uncanny: Vec<String>,
    pub peak_population: u32,
    /// A deep ruler's. It is shared, because a court is copied far more often than it changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub psyche: Option<Arc<Psyche>>,
}

/// One year, as its ruler remembers it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LogEntry {
    pub year: u32,
    pub fortunes: Vec<Fortune>,
    pub hunger: f64,
    pub population: u32,
    pub stability: f64,
    pub action: Action,
    pub decision: Option<String>,
}

/// A summary without its provenance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub rank: u32,
    pub first_year: u32,
    pub last_year: u32,
    /// The year of the era in which it fell due.
    pub written: u32,
    pub text: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ruin {
    pub ancestor: AncestorId,
    pub era: u32,
    pub fell: Tick,
    pub peak_population: u32,
}

impl Present {
    pub fn at_founding(founding: &Founding) -> Self {
        let realms = founding.world.realms.len();
        Self {
            seq: 1,
            world: founding.world.clone(),
            courts: vec![Court::default(); realms],
            ruins: vec![Vec::new(); realms],
            cast: None,
            last_command: CommandId::default(),
            narrated: Tick(0),
            ancestors: founding.inherited.len() as u32,
            decisions: 0,
            own_decisions: 0,
            goals: [0; 2],
        }
    }

    /// Whether it holds this many realms, and names no other.
    pub fn fits(&self, realms: usize) -> bool {
        self.world.fits(realms) && self.courts.len() == realms && self.ruins.len() == realms
    }

    pub fn court(&self, civ: CivId) -> &Court {
        &self.courts[civ.index()]
    }

    /// Whether a realm's next year will be ruled by a deep mind.
    pub fn is_deep(&self, scenario: &Scenario, civ: CivId) -> bool {
        scenario.civ(civ).mind.or(self.cast.as_ref().map(|cast| cast.mind)) == Some(MindKind::Deep)
    }

    /// Folds in the next event, unless it cannot follow the last.
    pub fn apply(&mut self, scenario: &Scenario, event: &Event) -> anyhow::Result<()> {
        let now = self.world.tick;
        ensure!(event.fits(self.courts.len()), "year {} miscounts the realms", event.tick());
        match event {
            Event::Founded(_) => anyhow::bail!("the world is founded twice"),
            Event::Cast(cast) => self.cast = Some(cast.clone()),
            Event::Year(year) => {
                ensure!(
                    year.tick == now.next() && year.world.tick == year.tick,
                    "year {} follows year {now}",
                    year.tick
                );
                self.apply_year(scenario, year);
            }
            Event::Narration(narration) => {
                let in_turn = narration.tick == self.narrated.next() && narration.tick <= now;
                ensure!(in_turn, "year {} is narrated out of turn", narration.tick);
                self.narrated = narration.tick;
            }
        }
        self.seq += 1;
        Ok(())
    }

    /// For a year that is known to follow, such as one not yet in the log.
    pub fn apply_year(&mut self, scenario: &Scenario, year: &Year) {
        self.world = year.world.clone();
        self.last_command = year.commands.last().map_or(self.last_command, |queued| queued.id);
        for (index, record) in year.realms.iter().enumerate() {
            let court = &mut self.courts[index];
            court.record(&scenario.mind, year.tick, &year.world.realms[index], record);
            self.goals[index] +=
                record.steps().iter().filter(|step| matches!(step, Step::Proposed { .. })).count() as u32;
            self.decisions += u64::from(record.decision.provenance.path != Path::Habit);
            self.own_decisions += u64::from(record.decision.provenance.path.is_models_own());
            if let Some(fall) = &record.fall {
                let (ancestor, ruins) = (&fall.ancestor, &mut self.ruins[index]);
                let peak_population = std::mem::take(court).peak_population;
                ruins.push(Ruin {
                    ancestor: ancestor.id,
                    era: ancestor.era,
                    fell: year.tick,
                    peak_population,
                });
                keep_last(ruins, RUINS_KEPT);
                self.ancestors += 1;
            }
        }
    }
}

impl Court {
    /// The years that make a ruler's reputation and are blamed for its fall, however few it remembers.
    pub const RECENT_YEARS: usize = 10;

    /// Takes in one year of this realm.
    pub fn record(&mut self, mind: &Mind, tick: Tick, realm: &Realm, record: &RealmYear) {
        let decision = &record.decision;
        if let Some(creed) = &decision.creed {
            (self.creed, self.drift) = (Some((creed.clone(), decision.provenance.path)), record.drift);
            self.leans.extend(record.lean);
            keep_last(&mut self.leans, ONSET_WINDOW);
        }
        self.log.push(LogEntry {
            year: realm.year,
            fortunes: realm.fortunes.clone(),
            hunger: realm.hunger,
            population: realm.population,
            stability: realm.stability,
            action: decision.action,
            decision: decision.text.clone(),
        });
        let for_the_ruler = mind.log_entries.max(mind.summary_years + mind.summary_delay) as usize;
        keep_last(&mut self.log, for_the_ruler.max(Self::RECENT_YEARS));
        self.take_summaries(&record.summaries, realm.year);

        self.psyche = record.inner.as_ref().map(|inner| {
            let mut psyche = self.psyche.take().unwrap_or_default();
            Arc::make_mut(&mut psyche).record(tick, realm, decision, inner);
            psyche
        });
        self.laws = record.laws.clone();
        self.watched_laws.extend(record.laws.iter().filter(|law| law.tick == tick).cloned());
        self.watched_laws.retain(|law| law.tick.plus(DECREE_HORIZON) > tick);
        self.dread = record.dread.clone();
        self.peak_population = self.peak_population.max(realm.population);

        match decision.text.as_ref().filter(|text| is_uncanny(decision.provenance.split_opener(text).1)) {
            Some(text) if self.uncanny.len() < BREAKTHROUGH_RUN => self.uncanny.push(text.clone()),
            Some(_) => {}
            None => self.uncanny.clear(),
        }
    }

    /// Each summary replaces the lesser ones that it covers.
    pub fn take_summaries(&mut self, summaries: &[Summary], year: u32) {
        for summary in summaries {
            self.digests
                .retain(|digest| !(summary.first_year..=summary.last_year).contains(&digest.first_year));
            self.digests.push(Digest {
                rank: summary.rank,
                first_year: summary.first_year,
                last_year: summary.last_year,
                written: year,
                text: summary.account.text.clone(),
            });
            self.digests.sort_by_key(|digest| digest.first_year);
        }
    }
}

pub(super) fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::Timeline;
    use crate::testing::TestWorld;

    #[test]
    fn ten_years_are_kept_even_for_a_ruler_that_remembers_none() {
        let world = TestWorld::found("[mind]\nlog_entries = 0\nsummary_years = 0");
        assert_eq!(world.live("steward", 12).reader().present().unwrap().court(CivId::FIRST).log.len(), 10);
    }

    #[test]
    fn no_log_can_name_a_third_realm() {
        assert_eq!(serde_json::from_str::<CivId>("1").unwrap(), CivId::SECOND);
        assert!(serde_json::from_str::<CivId>("2").is_err());
    }
}
