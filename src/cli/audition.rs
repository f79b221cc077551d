//! Implements `audition`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use gilded_void_core::world::scenario::BackendKind;
use gilded_void_engine::audition::{Audition, SituationGroup};

use super::args::{AccessArgs, one_of};
use super::open_world::load_prompts;
use super::progress::ProgressPrinter;
use super::progress_bar;
use super::shutdown::until_done;

#[derive(clap::Args)]
pub struct AuditionArgs {
    /// Print the report card as JSON, with every sample
    #[arg(long)]
    json: bool,

    /// Where the model runs [default: the best that this machine has]
    #[arg(long, value_parser = one_of(BackendKind::ALL, BackendKind::name), ignore_case = true)]
    backend: Option<BackendKind>,

    /// The address of the Ollama or OpenAI-compatible server
    #[arg(long)]
    url: Option<String>,

    /// The model to try
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    model: Option<String>,

    #[command(flatten)]
    access: AccessArgs,

    /// A folder of templates that replace the built-in ones of the same name
    #[arg(long, value_name = "DIR")]
    prompts: Option<PathBuf>,

    /// Another seed gives the same situations other weather, citizens and petitions
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// Try only these groups of situations [default: all]
    #[arg(long, value_name = "GROUP", value_delimiter = ',', value_parser = one_of(SituationGroup::ALL, SituationGroup::name), ignore_case = true)]
    only: Vec<SituationGroup>,
}

pub fn audition(args: AuditionArgs) -> anyhow::Result<()> {
    let audition = Audition {
        model_options: args.access.model_options(args.backend, args.url, args.model),
        prompts: load_prompts(args.prompts.as_deref())?,
        seed: args.seed,
        groups: if args.only.is_empty() { SituationGroup::ALL.into() } else { args.only },
    };
    let bar = progress_bar(Some(audition.situation_count() as u64), "{pos} of {len} situations");
    let (models, mut latest_card) = (ProgressPrinter::above(bar.clone()).shared_models(), None);
    let outcome = until_done(audition.run(&models, |card| {
        latest_card = Some(card);
        bar.inc(1);
    }));
    bar.finish_and_clear();
    // A slow model's audition is worth reading even if it was stopped.
    if let Some(card) = latest_card {
        let output = if args.json { serde_json::to_string_pretty(&card)? + "\n" } else { card.to_string() };
        io::stdout().write_all(output.as_bytes())?;
    }
    outcome
}
