//! Compares several jobs on one embedded model with one job.

use std::path::Path;
use std::time::Instant;

use futures_util::future::try_join_all;
use gilded_void_core::history::Founding;
use gilded_void_core::world::scenario::BackendKind;
use gilded_void_engine::{ModelOptions, load_scenario};

use super::{BenchContext, BenchResult, model_options_for};

const JOBS: u64 = 4;
const YEARS: u32 = 6;

pub async fn jobs(context: &BenchContext, model: &str) -> anyhow::Result<Vec<BenchResult>> {
    let scenario = load_scenario(Path::new("C1"))?;
    let model_options = ModelOptions {
        has_scripted_narrators: true,
        ..model_options_for(BackendKind::Embedded, None, model)
    };
    // No seed is run twice, or its prompts would come from the cache.
    let run = async |seed: u64, years| {
        let founding = Founding::new(seed, scenario.clone(), Vec::new());
        context.run_founding(&founding, &format!("job-{seed}"), model_options.clone(), years).await
    };
    let per_hour =
        |started: Instant| (JOBS * u64::from(YEARS)) as f64 * 3_600.0 / started.elapsed().as_secs_f64();
    run(0, 1).await?;

    let started = Instant::now();
    for seed in 1..=JOBS {
        run(seed, YEARS).await?;
    }
    let (alone, started) = (per_hour(started), Instant::now());
    try_join_all((1..=JOBS).map(|job| run(JOBS + job, YEARS))).await?;
    let together = per_hour(started);

    Ok(vec![BenchResult {
        what: format!("Decisions an hour from {JOBS} jobs that share a model, with the meters"),
        measured: format!("{together:.0}, or {:.2} times the baseline", together / alone),
        baseline: format!("{alone:.0} from one job"),
        target: "at least 1.5 times",
        is_met: together >= 1.5 * alone,
    }])
}
