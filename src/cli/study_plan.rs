//! Implements `experiment --plan`.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use gilded_void_engine::mind::PromptTemplates;
use gilded_void_engine::probe::{ProbeArm, Prober};
use gilded_void_engine::{ModelOptions, SharedModels};
use gilded_void_study::protocol::StudyDesign;
use gilded_void_study::report::Forecast;
use gilded_void_text::{grouped, percent};
use indicatif::HumanDuration;

use super::note;
use super::progress::ProgressPrinter;
use super::shutdown::until_done;

const TIMED_DECISIONS: u32 = 3;

pub fn print(
    prompts: &PromptTemplates,
    plan: impl AsyncFnOnce(&SharedModels) -> anyhow::Result<(StudyDesign, Vec<ModelOptions>)>,
) -> anyhow::Result<()> {
    let work = async {
        let shared_models = ProgressPrinter::default().shared_models();
        let (design, servers) = plan(&shared_models).await?;
        note("Timing a few decisions.");
        let prober = Prober::new(
            &shared_models,
            servers[0].clone(),
            prompts,
            design.meter_choice(&design.conditions[0]),
        )
        .await?;
        // The first one loads the models.
        prober.ask(0, ProbeArm::Plenty).await?;
        let started = Instant::now();
        for seed in 1..=TIMED_DECISIONS {
            prober.ask(seed.into(), ProbeArm::Want).await?;
        }
        let each = started.elapsed() / TIMED_DECISIONS;
        Ok(write_forecast(&Forecast::of(&design), each)?)
    };
    until_done(work)
}

fn write_forecast(forecast: &Forecast, each: Duration) -> io::Result<()> {
    let (mut out, decisions) = (io::stdout().lock(), forecast.history_decisions + forecast.probe_decisions);
    let [histories, probes] = [forecast.history_decisions, forecast.probe_decisions].map(grouped);
    writeln!(
        out,
        "Decisions: about {histories} in histories, and {probes} in probes. Each decree adds up to 33 years."
    )?;
    let total = HumanDuration(each.mul_f64(decisions as f64));
    writeln!(out, "Time: about {total} for one job, at {:.1} s a decision.", each.as_secs_f64())?;
    if !forecast.smallest_effects.is_empty() {
        writeln!(out, "The smallest rise in the share of contrary creeds that is found 4 times in 5:")?;
    }
    for (question, effect) in &forecast.smallest_effects {
        let effect = effect.map_or("none, with so few seeds".into(), |effect| percent(Some(effect)));
        writeln!(out, "  {question:<22} {effect}")?;
    }
    if forecast.is_upper_bound {
        writeln!(out, "The design is larger than the one simulated, so it finds smaller rises too.")?;
    }
    Ok(())
}
