//! Ancestral recall among more memories than any world has yet had.

use std::collections::BTreeSet;
use std::time::Instant;

use super::{Figure, Workshop, seated};
use crate::history::{Event, Timeline};
use crate::memory::{Index, Vector};
use crate::store::Reader;
use crate::world::scenario::{BackendKind, LeanMeter};
use crate::world::{CivId, Dice, Purpose, Tick};

const MEMORIES: usize = 100_000;
const QUERIES: usize = 300;
const RECALLED: usize = 2;

pub async fn recall(workshop: &Workshop) -> anyhow::Result<Vec<Figure>> {
    let (deaths, mut dice) = (deaths(workshop).await?, Dice::new(1, Tick(0), CivId::FIRST, Purpose::Script));
    let mut index = Index::default();
    (0..MEMORIES).for_each(|_| index.push(blend(&deaths, &mut dice)));
    let queries: Vec<Vector> = (0..QUERIES).map(|_| blend(&deaths, &mut dice)).collect();
    let started = Instant::now();
    index.settle();
    let building = started.elapsed();

    let timed = |search: &mut dyn FnMut(&Vector) -> Vec<(usize, f32)>| {
        let started = Instant::now();
        let found: Vec<_> = queries.iter().map(search).collect();
        (found, started.elapsed().as_secs_f64() * 1e3 / QUERIES as f64)
    };
    let (exact, scan_ms) = timed(&mut |query| index.nearest_by_scan(query, RECALLED));
    let (found, ms) = timed(&mut |query| index.nearest(query, RECALLED));
    let hits: usize = found
        .iter()
        .zip(&exact)
        .map(|(found, exact)| found.iter().filter(|hit| exact.contains(hit)).count())
        .sum();
    let share = hits as f64 / (QUERIES * RECALLED) as f64;
    Ok(vec![Figure {
        what: "Ancestral recall among 100,000 memories".into(),
        measured: format!("{ms:.2} ms, with recall@2 of {share:.3}; the graph takes {building:.0?} to build"),
        baseline: format!("{scan_ms:.1} ms for an exact scan"),
        target: "under 2 ms, and at least 0.98",
        is_met: ms < 2.0 && share >= 0.98,
    }])
}

/// The vectors of the different deaths that random rulers come to.
async fn deaths(workshop: &Workshop) -> anyhow::Result<Vec<Vector>> {
    let (file, _) = workshop.live("deaths", seated(BackendKind::Scripted, None, "random"), 5_000).await?;
    let mut texts = BTreeSet::new();
    Reader::open(&file)?.walk(0, &mut |_, event| {
        let Event::Year(year) = event else { return Ok(()) };
        texts.extend(
            year.realms
                .iter()
                .filter_map(|record| Some(crate::mind::remembered_as(&record.fall.as_ref()?.ancestor))),
        );
        Ok(())
    })?;
    let (meaning, mut vectors) = (workshop.services.meaning(LeanMeter::Quick).await?, Vec::new());
    for text in texts {
        vectors.push(meaning.embed(&text).await?);
    }
    Ok(vectors)
}

/// Embedding so many would take hours, so each is a random mix of three real ones.
fn blend(real: &[Vector], dice: &mut Dice) -> Vector {
    let mut mix = vec![0.0; real.first().map_or(0, |vector| vector.len())];
    for _ in 0..3 {
        let weight = dice.unit() as f32;
        mix.iter_mut()
            .zip(dice.pick(real).into_iter().flat_map(|vector| vector.iter()))
            .for_each(|(sum, value)| *sum += weight * value);
    }
    let length = mix.iter().map(|value| value * value).sum::<f32>().sqrt();
    mix.iter().map(|value| value / length).collect()
}
