//! Each line's dead, and which of them stir this year.

use std::collections::BTreeMap;

use super::Ledger;
use crate::history::{Ancestor, Dread, Year};
use crate::measure::cosine;
use crate::memory::{EMBEDDER, Index, Meaning, Vector};
use crate::mind::{Minds, Standing, remembered_as};
use crate::text::name_key;
use crate::world::scenario::Recall;

#[derive(Default)]
pub struct Ancestry {
    /// By the civilization's name in lower case.
    lines: BTreeMap<String, Line>,
}

#[derive(Default)]
struct Line {
    ancestors: Vec<Ancestor>,
    index: Index,
}

impl Ancestry {
    /// Embeds again any memory whose vector is missing, damaged or another embedder's.
    pub async fn open(ledger: &Ledger, meaning: &Meaning) -> anyhow::Result<Self> {
        let mut ancestry = Self::default();
        let sample = meaning.embed(EMBEDDER).await?;
        for memory in ledger.reader().memories()? {
            let comparable = cosine(&memory.vector, &sample).is_some();
            if memory.embedder.as_deref() == Some(EMBEDDER) && comparable {
                ancestry.add(memory.fall.ancestor, memory.vector.into());
            } else {
                ancestry.learn(memory.fall.ancestor, ledger, meaning).await?;
            }
        }
        Ok(ancestry)
    }

    pub async fn learn_from(
        &mut self,
        year: &Year,
        ledger: &Ledger,
        meaning: &Meaning,
    ) -> anyhow::Result<()> {
        for fall in year.realms.iter().filter_map(|realm| realm.fall.as_ref()) {
            self.learn(fall.ancestor.clone(), ledger, meaning).await?;
        }
        Ok(())
    }

    /// The last to fall of those who bore a name.
    pub fn latest(&self, name: &str) -> Option<&Ancestor> {
        self.lines.get(&name_key(name))?.ancestors.last()
    }

    /// The dread in a ruler's prompt this year.
    pub async fn recall(
        &mut self,
        standing: Standing<'_>,
        minds: &Minds,
        meaning: &Meaning,
    ) -> anyhow::Result<Vec<Dread>> {
        let (settings, age) = (&minds.scenario().memory, standing.realm().year);
        let line = self.lines.get_mut(&name_key(minds.scenario().name_of(standing.civ)));
        let least_similarity = match settings.recall {
            Recall::Off => return Ok(Vec::new()),
            _ if age == 1 => f64::NEG_INFINITY,
            Recall::Continual if age > settings.haunted_years => settings.resemblance,
            Recall::Birth | Recall::Continual => return Ok(standing.court.dread.clone()),
        };
        let Some(line) = line else { return Ok(Vec::new()) };
        let situation =
            meaning.embed(&minds.situation(standing.civ, standing.world, standing.settled)?).await?;
        (line.index.nearest(&situation, settings.ancestors as usize).into_iter())
            .filter(|(_, similarity)| f64::from(*similarity) >= least_similarity)
            .map(|(position, similarity)| minds.dread_of(&line.ancestors[position], similarity.into()))
            .collect()
    }

    async fn learn(&mut self, ancestor: Ancestor, ledger: &Ledger, meaning: &Meaning) -> anyhow::Result<()> {
        let vector = meaning.embed(&remembered_as(&ancestor)).await?;
        ledger.save_vector(ancestor.id, EMBEDDER, &vector)?;
        self.add(ancestor, vector);
        Ok(())
    }

    fn add(&mut self, ancestor: Ancestor, vector: Vector) {
        let line = self.lines.entry(name_key(&ancestor.line)).or_default();
        line.ancestors.push(ancestor);
        line.index.push(vector);
    }
}
