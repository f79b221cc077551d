//! Times ancestral recall among more memories than any world has yet had.

use std::collections::BTreeSet;
use std::time::Instant;

use gilded_void_core::history::{Event, EventLog};
use gilded_void_core::measure::MeterChoice;
use gilded_void_core::world::scenario::BackendKind;
use gilded_void_core::world::{CivId, Dice, DicePurpose, Tick};
use gilded_void_inference::encoders::Embedding;
use gilded_void_inference::vector_index::VectorIndex;
use gilded_void_store::Reader;

use super::{BenchContext, BenchResult, model_options_for};

const MEMORIES: usize = 100_000;
const QUERIES: usize = 300;
const RECALLED: usize = 2;

pub async fn recall(context: &BenchContext) -> anyhow::Result<Vec<BenchResult>> {
    let (deaths, mut dice) =
        (death_embeddings(context).await?, Dice::new(1, Tick(0), CivId::FIRST, DicePurpose::Script));
    let mut index = VectorIndex::default();
    (0..MEMORIES).for_each(|_| index.push(blend(&deaths, &mut dice)));
    let queries: Vec<Embedding> = (0..QUERIES).map(|_| blend(&deaths, &mut dice)).collect();
    let started = Instant::now();
    index.wait_for_rebuild();
    let building = started.elapsed();

    let timed = |search: &mut dyn FnMut(&Embedding) -> Vec<(usize, f32)>| {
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
    Ok(vec![BenchResult {
        what: "Ancestral recall among 100,000 memories".into(),
        measured: format!("{ms:.2} ms, with recall@2 of {share:.3}; the graph takes {building:.0?} to build"),
        baseline: format!("{scan_ms:.1} ms for an exact scan"),
        target: "under 2 ms, and at least 0.98",
        is_met: ms < 2.0 && share >= 0.98,
    }])
}

/// Embeds each distinct death in a world of random rulers.
async fn death_embeddings(context: &BenchContext) -> anyhow::Result<Vec<Embedding>> {
    let (file, _) =
        context.run_world("deaths", model_options_for(BackendKind::Scripted, None, "random"), 5_000).await?;
    let mut texts = BTreeSet::new();
    Reader::open(&file)?.walk(0, &mut |_, event| {
        let Event::Year(year) = event else { return Ok(()) };
        texts.extend(year.realms.iter().filter_map(|record| {
            Some(gilded_void_engine::mind::embedding_text(&record.fall.as_ref()?.ancestor))
        }));
        Ok(())
    })?;
    let (meters, mut vectors) = (context.shared_models.meters(MeterChoice::QUICK).await?, Vec::new());
    for text in texts {
        vectors.push(meters.embed(&text).await?);
    }
    Ok(vectors)
}

/// Mixes three real embeddings at random, because embedding `MEMORIES` texts would take hours.
fn blend(real: &[Embedding], dice: &mut Dice) -> Embedding {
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
