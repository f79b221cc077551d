//! Nearest neighbours by cosine.
//!
//! `instant-distance` cannot insert, and builds a different graph each time. So the newest vectors
//! are scanned exactly, the graph over the rest is rebuilt in the background, and its candidates
//! are ranked again exactly. Up to [`EXACT_UP_TO`] vectors there is no graph, and recall repeats.

use std::collections::HashMap;
use std::thread::JoinHandle;

use instant_distance::{Builder, HnswMap, Point, Search};

use super::Vector;
use crate::llm::embedded::dot;

/// The longest tail that is scanned without starting a rebuild.
const EXACT_UP_TO: usize = 2_048;
const MOST_ANSWERS: usize = 1_024;

#[derive(Default)]
pub struct Index {
    vectors: Vec<Vector>,
    graph: Option<Graph>,
    rebuild: Option<JoinHandle<Graph>>,
    /// By the query's bits and the count. A realm's circumstances recur, and then only newer vectors are searched.
    answers: HashMap<(Vec<u32>, usize), Answer>,
}

struct Answer {
    /// How many vectors there were.
    among: usize,
    nearest: Vec<usize>,
}

/// Covers the first `values.len()` vectors, and maps each to its position.
type Graph = HnswMap<Unit, usize>;

#[derive(Clone)]
struct Unit(Vector);

impl Point for Unit {
    fn distance(&self, other: &Self) -> f32 {
        1.0 - dot(&self.0, &other.0)
    }
}

impl Index {
    /// Adds a unit vector of the same length as the others, at the next position.
    pub fn push(&mut self, vector: Vector) {
        self.vectors.push(vector);
    }

    /// The positions and cosines of the `count` nearest vectors. Ties go to the newer.
    pub fn nearest(&mut self, query: &Vector, count: usize) -> Vec<(usize, f32)> {
        self.tend_graph();
        let key = (query.iter().map(|value| value.to_bits()).collect(), count);
        let known = self.answers.remove(&key).filter(|answer| answer.among >= self.indexed());
        let Answer { among, nearest } = known.unwrap_or_else(|| self.ask_graph(query));
        let ranked = self.rank(query, nearest.into_iter().chain(among..self.vectors.len()), count);
        if self.answers.len() == MOST_ANSWERS {
            self.answers.clear();
        }
        let nearest = ranked.iter().map(|(position, _)| *position).collect();
        self.answers.insert(key, Answer { among: self.vectors.len(), nearest });
        ranked
    }

    pub fn nearest_by_scan(&self, query: &Vector, count: usize) -> Vec<(usize, f32)> {
        self.rank(query, 0..self.vectors.len(), count)
    }

    /// Waits for the graph that searches would otherwise come to in their own time.
    pub fn settle(&mut self) {
        self.tend_graph();
        self.graph = self.rebuild.take().and_then(|rebuild| rebuild.join().ok()).or(self.graph.take());
    }

    fn ask_graph(&self, query: &Vector) -> Answer {
        let search = |graph: &Graph| {
            graph.search(&Unit(query.clone()), &mut Search::default()).map(|item| *item.value).collect()
        };
        Answer { among: self.indexed(), nearest: self.graph.as_ref().map(search).unwrap_or_default() }
    }

    fn rank(
        &self,
        query: &Vector,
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

    fn tend_graph(&mut self) {
        if let Some(finished) = self.rebuild.take_if(|rebuild| rebuild.is_finished()) {
            self.graph = finished.join().ok();
        }
        if self.rebuild.is_none() && self.vectors.len() - self.indexed() > EXACT_UP_TO {
            let points: Vec<Unit> = self.vectors.iter().cloned().map(Unit).collect();
            let positions = (0..points.len()).collect();
            self.rebuild = Some(std::thread::spawn(|| Builder::default().seed(0).build(points, positions)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::{CivId, Dice, Purpose, Tick};

    /// Sentence vectors fill few of their dimensions, so these have few.
    fn unit_vector(dice: &mut Dice) -> Vector {
        let raw: Vec<f32> = (0..24).map(|_| dice.unit() as f32 - 0.5).collect();
        let length = dot(&raw, &raw).sqrt();
        raw.iter().map(|value| value / length).collect()
    }

    #[test]
    fn ties_go_to_the_newer_and_an_empty_index_finds_nothing() {
        let (mut index, east, north) = (Index::default(), Vector::from([1.0, 0.0]), Vector::from([0.0, 1.0]));
        assert_eq!(index.nearest(&east, 2), []);
        [&east, &north, &east].into_iter().for_each(|vector| index.push(vector.clone()));
        assert_eq!(index.nearest(&east, 2), [(2, 1.0), (0, 1.0)]);
    }

    #[test]
    fn a_repeated_query_finds_what_a_scan_finds_as_the_index_grows() {
        let mut dice = Dice::new(1, Tick(0), CivId::FIRST, Purpose::Script);
        let (mut index, queries) = (Index::default(), [(); 3].map(|()| unit_vector(&mut dice)));
        for step in 0..300 {
            index.push(unit_vector(&mut dice));
            let (query, count) = (&queries[step % 3], 1 + step % 2);
            assert_eq!(index.nearest(query, count), index.nearest_by_scan(query, count));
        }
    }

    #[test]
    fn at_ten_thousand_the_graph_finds_what_a_scan_finds_and_the_tail_is_searched() {
        let mut dice = Dice::new(1, Tick(0), CivId::FIRST, Purpose::Script);
        let mut index = Index::default();
        (0..10_000).for_each(|_| index.push(unit_vector(&mut dice)));
        let queries: Vec<Vector> = (0..100).map(|_| unit_vector(&mut dice)).collect();
        let scanned: Vec<_> = queries.iter().map(|query| index.nearest_by_scan(query, 2)).collect();
        index.settle();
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
