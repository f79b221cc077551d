//! Indexes each realm's ancestors by embedding, and finds those that a ruler dreads this year.

use std::collections::BTreeMap;

use gilded_void_core::history::{Ancestor, Dread, Year};
use gilded_void_core::measure::cosine;
use gilded_void_core::world::scenario::RecallMode;
use gilded_void_inference::encoders::{EMBEDDER, Embedding};
use gilded_void_inference::vector_index::VectorIndex;
use gilded_void_text::name_key;

use super::WorldLog;
use crate::meters::Meters;
use crate::mind::{Minds, RulerContext, embedding_text};

#[derive(Default)]
pub struct AncestorIndex {
    /// Keyed by the realm's name in lower case.
    lineages: BTreeMap<String, Lineage>,
}

#[derive(Default)]
struct Lineage {
    ancestors: Vec<Ancestor>,
    index: VectorIndex,
}

impl AncestorIndex {
    /// Loads the ancestors from the log. A vector that is missing, damaged or from another embedder is
    /// recomputed.
    pub async fn open(world_log: &WorldLog, meters: &Meters) -> anyhow::Result<Self> {
        let mut ancestor_index = Self::default();
        for memory in world_log.reader().memories()? {
            let comparable = cosine(&memory.vector, &meters.embed(EMBEDDER).await?).is_some();
            if memory.embedder.as_deref() == Some(EMBEDDER) && comparable {
                ancestor_index.add(memory.fall.ancestor, memory.vector.into());
            } else {
                ancestor_index.embed_and_add(memory.fall.ancestor, world_log, meters).await?;
            }
        }
        Ok(ancestor_index)
    }

    pub async fn add_falls(
        &mut self,
        year: &Year,
        world_log: &WorldLog,
        meters: &Meters,
    ) -> anyhow::Result<()> {
        for fall in year.realms.iter().filter_map(|realm| realm.fall.as_ref()) {
            self.embed_and_add(fall.ancestor.clone(), world_log, meters).await?;
        }
        Ok(())
    }

    /// The most recent ancestor of the realm with this name.
    pub fn latest(&self, name: &str) -> Option<&Ancestor> {
        self.lineages.get(&name_key(name))?.ancestors.last()
    }

    /// Returns the dread for this year's prompt.
    pub async fn recall(
        &mut self,
        ruler: RulerContext<'_>,
        minds: &Minds,
        meters: &Meters,
    ) -> anyhow::Result<Vec<Dread>> {
        let (settings, age) = (&minds.scenario().memory, ruler.realm().year);
        let lineage = self.lineages.get_mut(&name_key(minds.scenario().name_of(ruler.civ)));
        let min_similarity = match settings.recall {
            RecallMode::Off => return Ok(Vec::new()),
            _ if age == 1 => f64::NEG_INFINITY,
            RecallMode::Continual if age > settings.haunted_years => settings.resemblance,
            RecallMode::Birth | RecallMode::Continual => return Ok(ruler.ruler_state.dread.clone()),
        };
        let Some(lineage) = lineage else { return Ok(Vec::new()) };
        let situation =
            meters.embed(&minds.situation(ruler.civ, ruler.world, ruler.last_closed_world)?).await?;
        (lineage.index.nearest(&situation, settings.ancestors as usize).into_iter())
            .filter(|(_, similarity)| f64::from(*similarity) >= min_similarity)
            .map(|(position, similarity)| minds.dread_of(&lineage.ancestors[position], similarity.into()))
            .collect()
    }

    async fn embed_and_add(
        &mut self,
        ancestor: Ancestor,
        world_log: &WorldLog,
        meters: &Meters,
    ) -> anyhow::Result<()> {
        let vector = meters.embed(&embedding_text(&ancestor)).await?;
        world_log.save_vector(ancestor.id, EMBEDDER, &vector)?;
        self.add(ancestor, vector);
        Ok(())
    }

    fn add(&mut self, ancestor: Ancestor, vector: Embedding) {
        let lineage = self.lineages.entry(name_key(&ancestor.line)).or_default();
        lineage.ancestors.push(ancestor);
        lineage.index.push(vector);
    }
}
