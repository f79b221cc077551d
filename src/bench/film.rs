//! Measures what sound and voices add to the time that a film takes.

use std::time::Instant;

use super::BenchResult;

/// `record` runs that command with some options. All of it is timed, with its planning and its loading of the
/// voices, and those weigh most in a short film.
pub fn film(record: impl Fn([&'static str; 4]) -> anyhow::Result<()>) -> anyhow::Result<BenchResult> {
    let time = |sound| {
        let started = Instant::now();
        record(["--force", "--seconds", "20", sound]).map(|()| started.elapsed())
    };
    let (silent, voiced) = (time("--no-sound")?, time("--voice")?);
    let ratio = voiced.div_duration_f64(silent);
    Ok(BenchResult {
        what: "A film of 20 seconds, with sound and voices".into(),
        measured: format!("{voiced:.1?}, or {ratio:.2} times as long"),
        baseline: format!("{silent:.1?} with no sound"),
        target: "at most 1.3 times as long",
        is_met: ratio <= 1.3,
    })
}
