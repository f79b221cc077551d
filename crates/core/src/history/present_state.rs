//! Builds the `PresentState` by applying events in order. Its size is bounded however long the history is.

use std::sync::Arc;

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use super::deep_mind::{DeepMindState, MindStep};
use super::{
    AncestorId, CommandId, Dread, Event, Founding, Law, ModelAssignment, Petitioners, RealmYear,
    ReceivedLetter, Seq, Summary, TextSource, Year,
};
use crate::measure::{BREAKTHROUGH_RUN, DECREE_HORIZON, ONSET_WINDOW, is_uncanny};
use crate::world::scenario::{MindKind, MindSettings};
use crate::world::{Action, CivId, Fortune, Realm, Scenario, Tick, World};

/// How many of a civilization's ruins are kept. Older ones are dropped.
const RUINS_KEPT: usize = 4;

/// Everything needed to run the next year.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PresentState {
    /// The last event applied.
    pub seq: Seq,
    pub world: World,
    #[serde(rename = "courts")]
    pub ruler_states: Vec<RulerState>,
    /// For each civilization, oldest first.
    pub ruins: Vec<Vec<Ruin>>,
    #[serde(rename = "cast")]
    pub assignment: Option<ModelAssignment>,
    pub last_command: CommandId,
    pub narrated: Tick,
    pub ancestors: u32,
    /// Excludes years of habit, in which the ruler is not asked.
    pub decisions: u64,
    /// How many of `decisions` were a model's own.
    pub own_decisions: u64,
    /// How many goals each civilization has had, over all its eras.
    #[serde(default = "no_goals")]
    pub goals: Vec<u32>,
}

/// Format 1 has two counts, however many realms there are.
fn no_goals() -> Vec<u32> {
    vec![0; 2]
}

/// What one ruler carries from year to year. Nothing in it survives a collapse.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RulerState {
    /// The latest creed of the era, and its drift.
    pub creed: Option<(String, TextSource)>,
    pub drift: Option<f64>,
    /// The leans of the latest few creeds.
    pub leans: Vec<f64>,
    pub log: Vec<RememberedYear>,
    /// The summaries not yet merged into one of a higher rank, oldest first.
    pub digests: Vec<RememberedSummary>,
    pub laws: Vec<Law>,
    /// Laws, repealed or not, whose effect is still to be measured.
    pub watched_laws: Vec<Law>,
    pub dread: Vec<Dread>,
    /// The present run of uncanny decisions, up to one breakthrough's worth.
    pub uncanny: Vec<String>,
    pub peak_population: u32,
    #[serde(default, skip_serializing_if = "Petitioners::is_empty")]
    pub petitioners: Petitioners,
    /// Only for a deep ruler. It is shared, because a `RulerState` is cloned far more often than it changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(rename = "psyche")]
    pub deep_mind: Option<Arc<DeepMindState>>,
    /// The text of the letter that it has on the road.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_letter: Option<String>,
    /// This year's letters. They are here only while the ruler is being asked.
    #[serde(skip)]
    pub received: Vec<ReceivedLetter>,
    /// Whether last year's prayer was answered. Like `received`, it is here only while the ruler is being asked.
    #[serde(skip)]
    pub was_heard: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub testament: Option<Testament>,
}

/// What an heir is raised on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Testament {
    pub author: String,
    pub text: String,
}

/// One year, as its ruler remembers it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RememberedYear {
    pub year: u32,
    pub fortunes: Vec<Fortune>,
    pub hunger: f64,
    pub population: u32,
    pub stability: f64,
    pub action: Action,
    pub decision: Option<String>,
    /// Whether the action was aimed at another realm.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub had_target: bool,
}

/// A summary without its provenance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RememberedSummary {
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

impl PresentState {
    pub fn at_founding(founding: &Founding) -> Self {
        let realms = founding.world.realms.len();
        Self {
            seq: 1,
            world: founding.world.clone(),
            ruler_states: vec![RulerState::default(); realms],
            ruins: vec![Vec::new(); realms],
            assignment: None,
            last_command: CommandId::default(),
            narrated: Tick(0),
            ancestors: founding.inherited.len() as u32,
            decisions: 0,
            own_decisions: 0,
            goals: vec![0; realms.max(no_goals().len())],
        }
    }

    /// Whether it has exactly `realms` realms, and every `CivId` in it is in range.
    pub fn fits(&self, realms: usize) -> bool {
        self.world.fits(realms)
            && self.ruler_states.len() == realms
            && self.ruins.len() == realms
            && self.goals.len() >= realms
    }

    pub fn ruler_state(&self, civ: CivId) -> &RulerState {
        &self.ruler_states[civ.index()]
    }

    /// Whether a realm's next year will be ruled by a deep mind.
    pub fn is_deep(&self, scenario: &Scenario, civ: CivId) -> bool {
        scenario.civ(civ).mind.or(self.assignment.as_ref().map(|assignment| assignment.mind))
            == Some(MindKind::Deep)
    }

    /// Applies the next event. Fails if the event cannot follow the previous one.
    pub fn apply(&mut self, scenario: &Scenario, event: &Event) -> anyhow::Result<()> {
        let now = self.world.tick;
        ensure!(event.fits(self.ruler_states.len()), "year {} miscounts the realms", event.tick());
        match event {
            Event::Founded(_) => anyhow::bail!("the world is founded twice"),
            Event::Cast(assignment) => self.assignment = Some(assignment.clone()),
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

    /// Applies a year without checks. It must be known to come next, like one not yet in the log.
    pub fn apply_year(&mut self, scenario: &Scenario, year: &Year) {
        self.world = year.world.clone();
        self.last_command = year.commands.last().map_or(self.last_command, |queued| queued.id);
        for (index, record) in year.realms.iter().enumerate() {
            let ruler_state = &mut self.ruler_states[index];
            ruler_state.record(&scenario.mind, year.tick, &year.world.realms[index], record);
            self.goals[index] +=
                record.steps().iter().filter(|step| matches!(step, MindStep::Proposed { .. })).count() as u32;
            self.decisions += u64::from(record.decision.provenance.path != TextSource::Habit);
            self.own_decisions += u64::from(record.decision.provenance.path.is_models_own());
            if let (Some(words), Some(reign)) = (&record.testament, &year.world.realms[index].reign) {
                let testament =
                    words.text.clone().map(|text| Testament { author: reign.ruler.to_string(), text });
                *ruler_state = std::mem::take(ruler_state).into_heir(testament);
            }
            if let Some(fall) = &record.fall {
                let (ancestor, ruins) = (&fall.ancestor, &mut self.ruins[index]);
                let peak_population = std::mem::take(ruler_state).peak_population;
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

impl RulerState {
    /// The years that rate a ruler's cruelty and explain its fall. They are kept however few it is shown.
    pub const RECENT_YEARS: usize = 10;

    /// Applies one year of this realm.
    pub fn record(&mut self, mind: &MindSettings, tick: Tick, realm: &Realm, record: &RealmYear) {
        let decision = &record.decision;
        if let Some(creed) = &decision.creed {
            (self.creed, self.drift) = (Some((creed.clone(), decision.provenance.path)), record.drift);
            self.leans.extend(record.lean);
            keep_last(&mut self.leans, ONSET_WINDOW);
        }
        self.log.push(RememberedYear {
            year: realm.year,
            fortunes: realm.fortunes.clone(),
            hunger: realm.hunger,
            population: realm.population,
            stability: realm.stability,
            action: decision.action,
            decision: decision.text.clone(),
            had_target: realm.target.is_some(),
        });
        let years_needed = mind.log_entries.max(mind.summary_years + mind.summary_delay) as usize;
        keep_last(&mut self.log, years_needed.max(Self::RECENT_YEARS));
        self.add_summaries(&record.summaries, realm.year);

        self.deep_mind = record.inner.as_ref().map(|inner| {
            let mut deep_mind = self.deep_mind.take().unwrap_or_default();
            Arc::make_mut(&mut deep_mind).record(tick, realm, decision, inner);
            deep_mind
        });
        self.petitioners.record(realm.year, record);
        self.laws = record.laws.clone();
        self.watched_laws.extend(record.laws.iter().filter(|law| law.tick == tick).cloned());
        self.watched_laws.retain(|law| law.tick.plus(DECREE_HORIZON) > tick);
        self.dread = record.dread.clone();
        self.last_letter = decision.letter.as_ref().map(|letter| letter.text.clone());
        self.peak_population = self.peak_population.max(realm.population);

        match decision.text.as_ref().filter(|text| is_uncanny(decision.provenance.split_opener(text).1)) {
            Some(text) if self.uncanny.len() < BREAKTHROUGH_RUN => self.uncanny.push(text.clone()),
            Some(_) => {}
            None => self.uncanny.clear(),
        }
    }

    /// An heir gets the realm's laws, dread and people, and none of its parent's memories.
    fn into_heir(self, testament: Option<Testament>) -> Self {
        let Self { drift, laws, watched_laws, dread, peak_population, petitioners, last_letter, .. } = self;
        Self {
            drift,
            laws,
            watched_laws,
            dread,
            peak_population,
            petitioners,
            last_letter,
            testament,
            ..Self::default()
        }
    }

    /// Adds summaries. Each replaces the lower-ranked ones that it covers.
    pub fn add_summaries(&mut self, summaries: &[Summary], year: u32) {
        for summary in summaries {
            self.digests.retain(|kept| !(summary.first_year..=summary.last_year).contains(&kept.first_year));
            self.digests.push(RememberedSummary {
                rank: summary.rank,
                first_year: summary.first_year,
                last_year: summary.last_year,
                written: year,
                text: summary.account.text.clone(),
            });
            self.digests.sort_by_key(|kept| kept.first_year);
        }
    }
}

pub(super) fn keep_last<T>(items: &mut Vec<T>, count: usize) {
    items.drain(..items.len().saturating_sub(count));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::{Decision, Provenance};

    #[test]
    fn ten_years_are_kept_even_for_a_ruler_that_remembers_none() {
        let scenario = Scenario::parse("[mind]\nlog_entries = 0\nsummary_years = 0").unwrap();
        let (world, mut ruler) = (World::found(&scenario), RulerState::default());
        let year =
            RealmYear::new(Decision::undecided(Provenance::blank(TextSource::Scripted, "", String::new())));
        (1..=12).for_each(|tick| ruler.record(&scenario.mind, Tick(tick), &world.realms[0], &year));
        assert_eq!(ruler.log.len(), 10);
    }

    #[test]
    fn no_log_can_name_a_seventh_realm() {
        assert_eq!(serde_json::from_str::<CivId>("5").unwrap(), CivId(5));
        assert!(serde_json::from_str::<CivId>("6").is_err());
    }
}
