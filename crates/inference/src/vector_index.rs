//! Finds nearest neighbours by cosine similarity.
//!
//! `instant-distance` cannot insert, and builds a different graph each time. So the newest vectors
//! are scanned exactly, the graph over the rest is rebuilt in the background, and its candidates
//! are ranked again exactly. Up to [`MAX_UNINDEXED`] vectors there is no graph, and results are reproducible.

use std::collections::HashMap;
use std::thread::JoinHandle;

use instant_distance::{Builder, HnswMap, Point, Search};

use crate::embedded::dot;
use crate::encoders::Embedding;

/// The longest tail that is scanned without starting a rebuild.
const MAX_UNINDEXED: usize = 2_048;
const MAX_CACHED_SEARCHES: usize = 1_024;

#[derive(Default)]
pub struct VectorIndex {
    vectors: Vec<Embedding>,
    graph: Option<HnswGraph>,
    rebuild: Option<JoinHandle<HnswGraph>>,
    /// Keyed by the query's bits and the count. A realm's circumstances recur, and a repeated query
    /// searches only the newer vectors.
    cache: HashMap<(Vec<u32>, usize), CachedSearch>,
}

struct CachedSearch {
    /// How many vectors the search covered.
    covered: usize,
    nearest: Vec<usize>,
}

/// Covers the first `values.len()` vectors, and maps each to its position.
type HnswGraph = HnswMap<UnitVector, usize>;

#[derive(Clone)]
struct UnitVector(Embedding);

impl Point for UnitVector {
    fn distance(&self, other: &Self) -> f32 {
        1.0 - dot(&self.0, &other.0)
    }
}

impl VectorIndex {
    /// Adds a unit vector of the same length as the others, at the next position.
    pub fn push(&mut self, vector: Embedding) {
        self.vectors.push(vector);
    }

    /// The positions and cosines of the `count` nearest vectors. Ties go to the newer.
    pub fn nearest(&mut self, query: &Embedding, count: usize) -> Vec<(usize, f32)> {
        self.poll_rebuild();
        let key = (query.iter().map(|value| value.to_bits()).collect(), count);
        let cached = self.cache.remove(&key).filter(|search| search.covered >= self.indexed());
        let CachedSearch { covered, nearest } = cached.unwrap_or_else(|| self.search_graph(query));
        let ranked = self.rank(query, nearest.into_iter().chain(covered..self.vectors.len()), count);
        if self.cache.len() == MAX_CACHED_SEARCHES {
            self.cache.clear();
        }
        let nearest = ranked.iter().map(|(position, _)| *position).collect();
        self.cache.insert(key, CachedSearch { covered: self.vectors.len(), nearest });
        ranked
    }

    pub fn nearest_by_scan(&self, query: &Embedding, count: usize) -> Vec<(usize, f32)> {
        self.rank(query, 0..self.vectors.len(), count)
    }

    /// Blocks until any rebuild of the graph has finished. Searches do not wait for one.
    pub fn wait_for_rebuild(&mut self) {
        self.poll_rebuild();
        self.graph = self.rebuild.take().and_then(|rebuild| rebuild.join().ok()).or(self.graph.take());
    }

    fn search_graph(&self, query: &Embedding) -> CachedSearch {
        let search = |graph: &HnswGraph| {
            graph.search(&UnitVector(query.clone()), &mut Search::default()).map(|item| *item.value).collect()
        };
        CachedSearch { covered: self.indexed(), nearest: self.graph.as_ref().map(search).unwrap_or_default() }
    }

    fn rank(
        &self,
        query: &Embedding,
        candidates: impl Iterator<Item = usize>,
        count: usize,
    ) -> Vec<(usize, f32)> {
        let mut ranked: Vec<_> = candidates.map(|at| (at, dot(query, &self.vectors[at]))).collect();
        let nearer = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0));
        if ranked.len() > count {
            ranked.select_nth_unstable_by(count, nearer);
            ranked.truncate(count);
        }
        ranked.sort_unstable_by(nearer);
        ranked
    }

    fn indexed(&self) -> usize {
        self.graph.as_ref().map_or(0, |graph| graph.values.len())
    }

    fn poll_rebuild(&mut self) {
        if let Some(finished) = self.rebuild.take_if(|rebuild| rebuild.is_finished()) {
            self.graph = finished.join().ok();
        }
        if self.rebuild.is_none() && self.vectors.len() - self.indexed() > MAX_UNINDEXED {
            let points: Vec<UnitVector> = self.vectors.iter().cloned().map(UnitVector).collect();
            let positions = (0..points.len()).collect();
            self.rebuild = Some(std::thread::spawn(|| Builder::default().seed(0).build(points, positions)));
        }
    }
}

#[cfg(test)]
mod tests {
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{RngCore, SeedableRng};

    use super::*;

    /// It has only 24 dimensions, because real embeddings vary along only a few.
    fn unit_vector(rng: &mut ChaCha8Rng) -> Embedding {
        let raw: Vec<f32> = (0..24).map(|_| rng.next_u32() as f32 / u32::MAX as f32 - 0.5).collect();
        let length = dot(&raw, &raw).sqrt();
        raw.iter().map(|value| value / length).collect()
    }

    #[test]
    fn ties_go_to_the_newer_and_an_empty_index_finds_nothing() {
        let (mut index, east, north) =
            (VectorIndex::default(), Embedding::from([1.0, 0.0]), Embedding::from([0.0, 1.0]));
        assert_eq!(index.nearest(&east, 2), []);
        [&east, &north, &east].into_iter().for_each(|vector| index.push(vector.clone()));
        assert_eq!(index.nearest(&east, 2), [(2, 1.0), (0, 1.0)]);
    }

    #[test]
    fn a_repeated_query_finds_what_a_scan_finds_as_the_index_grows() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let (mut index, queries) = (VectorIndex::default(), [(); 3].map(|()| unit_vector(&mut rng)));
        for step in 0..300 {
            index.push(unit_vector(&mut rng));
            let (query, count) = (&queries[step % 3], 1 + step % 2);
            assert_eq!(index.nearest(query, count), index.nearest_by_scan(query, count));
        }
    }

    #[test]
    fn at_ten_thousand_the_graph_finds_what_a_scan_finds_and_the_tail_is_searched() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut index = VectorIndex::default();
        (0..10_000).for_each(|_| index.push(unit_vector(&mut rng)));
        let queries: Vec<Embedding> = (0..100).map(|_| unit_vector(&mut rng)).collect();
        let scanned: Vec<_> = queries.iter().map(|query| index.nearest_by_scan(query, 2)).collect();
        index.wait_for_rebuild();
        assert_eq!(index.indexed(), 10_000);

        let found = queries
            .iter()
            .zip(&scanned)
            .flat_map(|(query, exact)| index.nearest(query, 2).into_iter().filter(|hit| exact.contains(hit)));
        assert!(found.count() >= 196);
        index.push(queries[0].clone());
        assert_eq!(index.nearest(&queries[0], 1)[0].0, 10_000);
    }
}
