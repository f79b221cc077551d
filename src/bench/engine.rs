//! The engine, store and measures under scripted rulers, over a long history.

use std::time::Instant;

use anyhow::Context;
use sysinfo::{ProcessesToUpdate, System};

use super::{Figure, Workshop, scripted, seconds_a_year};
use crate::history::{Moment, Timeline};
use crate::store::Reader;
use crate::world::Tick;

const SHORT: u32 = 10_000;
const LONG: u32 = 100_000;

struct Length {
    seconds: f64,
    megabytes: f64,
    opening_seconds: f64,
}

pub async fn engine(workshop: &Workshop) -> anyhow::Result<Vec<Figure>> {
    let cold = seconds_a_year(&workshop.live("cold", scripted(), SHORT).await?.1);
    // Later years meet texts that the first did not, and both lengths must find theirs cached.
    workshop.live("cold", scripted(), LONG).await?;
    let (short, long) = (length(workshop, SHORT).await?, length(workshop, LONG).await?);
    let (pace, time, memory) =
        (f64::from(SHORT) / short.seconds, long.seconds / short.seconds, long.megabytes / short.megabytes);
    let speed = Figure {
        what: "Engine, store and measures, with scripted rulers".into(),
        measured: format!("{pace:.0} years a second with embeddings cached"),
        baseline: format!("{:.0} with an empty cache", 1.0 / cold),
        target: "at least 1,000",
        is_met: pace >= 1_000.0,
    };
    let growth = Figure {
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

async fn length(workshop: &Workshop, years: u32) -> anyhow::Result<Length> {
    let name = format!("{years} years");
    let seconds = seconds_a_year(&workshop.live(&name, scripted(), years).await?.1) * f64::from(years);
    let megabytes = resident_megabytes()?;

    // Opening is reading the latest year as the window does, and living one more.
    let started = Instant::now();
    let reader = Reader::at(&workshop.path(&name))?;
    Moment::at(&reader, &reader.founding()?.scenario, Tick::LAST)?;
    workshop.live(&name, scripted(), years + 1).await?;
    Ok(Length { seconds, megabytes, opening_seconds: started.elapsed().as_secs_f64() })
}

fn resident_megabytes() -> anyhow::Result<f64> {
    let (mut system, own) = (System::new(), sysinfo::get_current_pid().map_err(anyhow::Error::msg)?);
    system.refresh_processes(ProcessesToUpdate::Some(&[own]), false);
    Ok(system.process(own).context("this system does not tell a process its memory")?.memory() as f64 / 1e6)
}
