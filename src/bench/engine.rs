//! Times the engine, store and measures over a long history with scripted rulers.

use std::time::Instant;

use anyhow::Context;
use gilded_void_core::history::{EventLog, YearView};
use gilded_void_core::world::Tick;
use gilded_void_store::Reader;
use sysinfo::{ProcessesToUpdate, System};

use super::{BenchContext, BenchResult, scripted, seconds_per_year};

const SHORT_YEARS: u32 = 10_000;
const LONG_YEARS: u32 = 100_000;

struct LongRunCost {
    seconds: f64,
    megabytes: f64,
    opening_seconds: f64,
}

pub async fn engine(context: &BenchContext) -> anyhow::Result<Vec<BenchResult>> {
    let cold = seconds_per_year(&context.run_world("cold", scripted(), SHORT_YEARS).await?.1);
    // Later years produce new texts, and both timed runs must find all their embeddings cached.
    context.run_world("cold", scripted(), LONG_YEARS).await?;
    let (short, long) = (measure_run(context, SHORT_YEARS).await?, measure_run(context, LONG_YEARS).await?);
    let (pace, time, memory) = (
        f64::from(SHORT_YEARS) / short.seconds,
        long.seconds / short.seconds,
        long.megabytes / short.megabytes,
    );
    let speed = BenchResult {
        what: "Engine, store and measures, with scripted rulers".into(),
        measured: format!("{pace:.0} years a second with embeddings cached"),
        baseline: format!("{:.0} with an empty cache", 1.0 / cold),
        target: "at least 1,000",
        is_met: pace >= 1_000.0,
    };
    let growth = BenchResult {
        what: "100,000 years against 10,000".into(),
        measured: format!(
            "{time:.1} times the time and {memory:.2} times the memory; it opens in {:.2} s",
            long.opening_seconds
        ),
        baseline: format!(
            "{:.1} s and {:.0} MB; it opens in {:.2} s",
            short.seconds, short.megabytes, short.opening_seconds
        ),
        target: "at most 11 times and 1.2 times, and under 1 s",
        is_met: time <= 11.0 && memory <= 1.2 && long.opening_seconds < 1.0,
    };
    Ok(vec![speed, growth])
}

async fn measure_run(context: &BenchContext, years: u32) -> anyhow::Result<LongRunCost> {
    let name = format!("{years} years");
    let seconds = seconds_per_year(&context.run_world(&name, scripted(), years).await?.1) * f64::from(years);
    let megabytes = resident_megabytes()?;

    // Opening means reading the latest year as the window does, and running one more.
    let started = Instant::now();
    let reader = Reader::open_path(&context.path(&name))?;
    YearView::at(&reader, &reader.founding()?.scenario, Tick::LAST)?;
    context.run_world(&name, scripted(), years + 1).await?;
    Ok(LongRunCost { seconds, megabytes, opening_seconds: started.elapsed().as_secs_f64() })
}

fn resident_megabytes() -> anyhow::Result<f64> {
    let (mut system, pid) = (System::new(), sysinfo::get_current_pid().map_err(anyhow::Error::msg)?);
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), false);
    Ok(system.process(pid).context("this system does not tell a process its memory")?.memory() as f64 / 1e6)
}
