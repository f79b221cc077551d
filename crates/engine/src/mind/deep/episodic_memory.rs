//! Records and recalls episodes, and learns facts from them.

use gilded_void_core::history::Decision;
use gilded_void_core::history::deep_mind::{
    CausalBelief, Episode, FACTS_KEPT, LearnedFact, MindStep, YearOutcome,
};
use gilded_void_core::world::{Tick, World};

use super::DeepMindTurn;
use crate::mind::RulerContext;

const MAX_RECALLED: usize = 2;
/// The weight in recall of the gap between an episode's pleasure and the present mood, relative to the cosine
/// of the scenes.
const MOOD_CONGRUENCE: f64 = 0.15;
/// This many of the latest episodes are never forgotten, because facts and audits depend on them.
pub const RECENT_EPISODES: usize = 10;
/// How many episodes in a row make a fact, and how many retire one.
const EPISODES_TO_LEARN: usize = 3;
const EPISODES_TO_RETIRE: usize = 2;

impl DeepMindTurn<'_> {
    pub(super) async fn recall(&mut self, ruler: RulerContext<'_>) -> anyhow::Result<()> {
        let scene = self.minds.situation(self.civ, ruler.world, ruler.last_closed_world)?;
        // The latest years are in the prompt already.
        let latest = self.tick.minus(self.minds.scenario().mind.log_entries);
        let mut scored = Vec::new();
        for episode in self.deep_mind.episodes.iter().filter(|episode| episode.tick < latest) {
            let mood_gap = (episode.pleasure - self.deep_mind.mood.pleasure).abs();
            scored.push((
                self.similarity(&scene, &episode.scene).await? - MOOD_CONGRUENCE * mood_gap,
                episode.tick,
            ));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        if !scored.is_empty() {
            self.record_step(MindStep::Recalled {
                episodes: scored.iter().take(MAX_RECALLED).map(|(_, tick)| *tick).collect(),
            });
        }
        Ok(())
    }

    pub(super) fn record_episode(
        &mut self,
        decision: &Decision,
        pleasure: f64,
        opened: &World,
        world: &World,
    ) -> anyhow::Result<()> {
        let (realm, birth) = (world.realm(self.civ), &self.minds.scenario().birth);
        let (stability, food) = self
            .deep_mind
            .ledger
            .last()
            .map_or((birth.stability, birth.food), |last| (last.stability, last.food));
        let (calmer, fuller) =
            (realm.stability - stability, (realm.food - food) / realm.need(self.minds.scenario()));
        let effects = [
            (calmer > 0.015, YearOutcome::Calm),
            (calmer < -0.015, YearOutcome::Disorder),
            (fuller > 0.03, YearOutcome::FullerStores),
            (fuller < -0.03, YearOutcome::EmptierStores),
            (realm.hunger > 0.0, YearOutcome::Hunger),
        ];
        let episode = Episode {
            tick: self.tick,
            scene: self.minds.situation(self.civ, opened, opened)?,
            fortunes: realm.fortunes.clone(),
            deed: decision.done(),
            effects: effects
                .into_iter()
                .filter_map(|(happened, effect)| happened.then_some(effect))
                .collect(),
            pleasure,
        };
        self.record_step(MindStep::Lived { episode });

        let episodes = &self.deep_mind.episodes;
        let vividness = |episode: &Episode| episode.pleasure.abs() + 0.005 * f64::from(episode.tick.0);
        let faintest = episodes[..episodes.len().saturating_sub(RECENT_EPISODES)]
            .iter()
            .min_by(|a, b| vividness(a).total_cmp(&vividness(b)));
        if let Some(faintest) = faintest.filter(|_| episodes.len() > self.settings().episodes as usize) {
            self.record_step(MindStep::Forgot { episode: faintest.tick });
        }
        self.retire_beliefs();
        Ok(())
    }

    /// Checked every year, so that a refuted belief does not wait for the next dream.
    fn retire_beliefs(&mut self) {
        for fact in self.deep_mind.clone().beliefs() {
            let against = self.latest_run(fact.belief, false, EPISODES_TO_RETIRE);
            if let Some(against) = against.filter(|against| against.first() > fact.sources.last()) {
                self.record_step(MindStep::Retired { belief: fact.belief, against });
            }
        }
    }

    /// Learns facts by counting which outcomes followed which causes. No model is asked, so every fact has
    /// real sources.
    pub(super) fn consolidate(&mut self) {
        let deep_mind = self.deep_mind.clone();
        for episode in deep_mind.episodes.iter().rev().take(RECENT_EPISODES) {
            let beliefs = episode.antecedents().flat_map(|cause| {
                episode.effects.iter().map(move |effect| CausalBelief { cause, effect: *effect })
            });
            for belief in beliefs {
                let has_room = self.deep_mind.beliefs().count() < FACTS_KEPT;
                let is_new = !self.deep_mind.beliefs().any(|fact| fact.belief == belief);
                if let Some(sources) =
                    self.latest_run(belief, true, EPISODES_TO_LEARN).filter(|_| is_new && has_room)
                {
                    self.record_step(MindStep::Learned {
                        fact: LearnedFact { belief, sources, retired: None },
                    });
                }
            }
        }
    }

    /// The years of the latest `length` episodes with the belief's cause. `None` unless the effect followed
    /// in all of them (if `held`) or in none (if not).
    fn latest_run(&self, belief: CausalBelief, held: bool, length: usize) -> Option<Vec<Tick>> {
        let relevant = self
            .deep_mind
            .episodes
            .iter()
            .rev()
            .filter(|episode| episode.antecedents().any(|cause| cause == belief.cause));
        let run =
            relevant.take(length).take_while(|episode| episode.effects.contains(&belief.effect) == held);
        let mut years: Vec<Tick> = run.map(|episode| episode.tick).collect();
        years.reverse();
        (years.len() == length).then_some(years)
    }
}
