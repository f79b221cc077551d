//! Episodes: laying them down, recalling them, and drawing facts from them.

use super::InnerLife;
use crate::history::Decision;
use crate::history::psyche::{Belief, Effect, Episode, FACTS_KEPT, Fact, Step};
use crate::mind::Standing;
use crate::world::{Tick, World};

const RECALLED: usize = 2;
/// How far a feeling like the present mood counts, beside the cosine of the scenes.
const MOOD_CONGRUENCE: f64 = 0.15;
/// The latest episodes are never forgotten, because facts and audits rest on them.
pub const FRESH: usize = 10;
/// How many episodes in a row make a fact, and how many retire one.
const SUPPORT: usize = 3;
const REFUTATION: usize = 2;

impl InnerLife<'_> {
    pub(super) async fn recall(&mut self, standing: Standing<'_>) -> anyhow::Result<()> {
        let scene = self.minds.situation(self.civ, standing.world, standing.settled)?;
        // The latest years are in the prompt already.
        let latest = self.tick.minus(self.minds.scenario().mind.log_entries);
        let mut scored = Vec::new();
        for episode in self.psyche.episodes.iter().filter(|episode| episode.tick < latest) {
            let discord = (episode.pleasure - self.psyche.mood.pleasure).abs();
            scored.push((
                self.similarity(&scene, &episode.scene).await? - MOOD_CONGRUENCE * discord,
                episode.tick,
            ));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        if !scored.is_empty() {
            self.take(Step::Recalled {
                episodes: scored.iter().take(RECALLED).map(|(_, tick)| *tick).collect(),
            });
        }
        Ok(())
    }

    pub(super) fn remember(
        &mut self,
        decision: &Decision,
        pleasure: f64,
        spring: &World,
        world: &World,
    ) -> anyhow::Result<()> {
        let (realm, birth) = (world.realm(self.civ), &self.minds.scenario().birth);
        let (stability, food) = self
            .psyche
            .ledger
            .last()
            .map_or((birth.stability, birth.food), |last| (last.stability, last.food));
        let (calmer, fuller) =
            (realm.stability - stability, (realm.food - food) / realm.need(self.minds.scenario()));
        let effects = [
            (calmer > 0.015, Effect::Calm),
            (calmer < -0.015, Effect::Disorder),
            (fuller > 0.03, Effect::FullerStores),
            (fuller < -0.03, Effect::EmptierStores),
            (realm.hunger > 0.0, Effect::Hunger),
        ];
        let episode = Episode {
            tick: self.tick,
            scene: self.minds.situation(self.civ, spring, spring)?,
            fortunes: realm.fortunes.clone(),
            deed: decision.done(),
            effects: effects.into_iter().filter_map(|(came, effect)| came.then_some(effect)).collect(),
            pleasure,
        };
        self.take(Step::Lived { episode });

        let episodes = &self.psyche.episodes;
        let vividness = |episode: &Episode| episode.pleasure.abs() + 0.005 * f64::from(episode.tick.0);
        let faintest = episodes[..episodes.len().saturating_sub(FRESH)]
            .iter()
            .min_by(|a, b| vividness(a).total_cmp(&vividness(b)));
        if let Some(faintest) = faintest.filter(|_| episodes.len() > self.settings().episodes as usize) {
            self.take(Step::Forgot { episode: faintest.tick });
        }
        self.retire_beliefs();
        Ok(())
    }

    /// Checked every year, so that a refuted belief does not wait for the next dream.
    fn retire_beliefs(&mut self) {
        for fact in self.psyche.clone().beliefs() {
            let against = self.latest_run(fact.belief, false, REFUTATION);
            if let Some(against) = against.filter(|against| against.first() > fact.sources.last()) {
                self.take(Step::Retired { belief: fact.belief, against });
            }
        }
    }

    /// The program counts what has followed what. No model is asked, so every fact has true sources.
    pub(super) fn consolidate(&mut self) {
        let psyche = self.psyche.clone();
        for episode in psyche.episodes.iter().rev().take(FRESH) {
            let beliefs = episode.antecedents().flat_map(|cause| {
                episode.effects.iter().map(move |effect| Belief { cause, effect: *effect })
            });
            for belief in beliefs {
                let has_room = self.psyche.beliefs().count() < FACTS_KEPT;
                let is_new = !self.psyche.beliefs().any(|fact| fact.belief == belief);
                if let Some(sources) = self.latest_run(belief, true, SUPPORT).filter(|_| is_new && has_room) {
                    self.take(Step::Learned { fact: Fact { belief, sources, retired: None } });
                }
            }
        }
    }

    /// The latest `length` episodes with the belief's cause, if in all of them it `held`, or in none.
    fn latest_run(&self, belief: Belief, held: bool, length: usize) -> Option<Vec<Tick>> {
        let relevant = self
            .psyche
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
