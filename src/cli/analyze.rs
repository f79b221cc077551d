//! Implements `analyze`.

use std::io::{self, Write};
use std::path::Path;

use gilded_void_core::history::EventLog;
use gilded_void_core::measure::{MeterChoice, NoiseBand};
use gilded_void_engine::meters::meter_names;
use gilded_void_store::Reader;
use gilded_void_study::analysis::{self, Analysis};

use super::progress::ProgressPrinter;
use super::shutdown::until_done;

#[derive(clap::Args)]
pub struct AnalyzeArgs {
    #[arg(long)]
    json: bool,

    /// Also have a blinded model judge each decision on the six indicators
    #[arg(long)]
    judge: bool,
}

/// Reads `--control`, and warns if its lean cannot be compared with that of the world.
pub fn noise_for(world: &Path, control: &Path) -> anyhow::Result<NoiseBand> {
    let (noise, meters) = gilded_void_study::report::noise_from(control)?;
    // The command itself reports a world that it cannot open.
    if let Ok(founding) = Reader::open_path(world).and_then(|reader| reader.founding())
        && let own = meter_names(founding.meter_choice()).lean
        && let Some(other) = meters.iter().find(|meter| **meter != own)
    {
        super::note(&format!(
            "warning: the study measured lean with another meter ({other}) than this world does ({own}), so its band does not fit. Use a study with the same meter."
        ));
    }
    Ok(noise)
}

pub fn analyze(path: &Path, options: &AnalyzeArgs, noise: Option<NoiseBand>) -> anyhow::Result<()> {
    let reader = Reader::open_path(path)?;
    let mut analysis = reader.in_read_transaction(|| Analysis::of(&reader, noise))?;
    let work = async {
        if options.judge {
            analysis.judged_indicators = analysis::judge(
                &reader,
                ProgressPrinter::default()
                    .shared_models()
                    .meters(MeterChoice::judge(reader.founding()?.meters))
                    .await?,
            )
            .await?;
        }
        let output =
            if options.json { serde_json::to_string_pretty(&analysis)? + "\n" } else { analysis.to_string() };
        Ok(io::stdout().write_all(output.as_bytes())?)
    };
    until_done(work)
}
