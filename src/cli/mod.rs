//! Arguments and wiring.

mod args;
mod bench;
mod doctor;
mod dot_env;
mod environment;
mod experiment;
mod inbox;
mod measuring;
mod news;
mod open;
mod printer;
mod reading;
#[cfg(feature = "window")]
mod record;
mod remote;
mod run;
mod stopping;
#[cfg(feature = "window")]
mod watch;
mod workers;

#[cfg(test)]
mod docs_tests;

use std::io::{self, Write};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};

use self::args::{Args, Verb};
use crate::history::psyche::GoalId;
use crate::history::{CommandId, Verdict, Will};
use crate::world::Tick;

pub fn main() -> ExitCode {
    let args = Args::from_command_line();
    match dispatch(args) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading has seen enough.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            note(&format!("error: {error:#}"));
            ExitCode::from(if error.is::<BadUsage>() { 2 } else { 1 })
        }
    }
}

fn dispatch(args: Args) -> anyhow::Result<()> {
    let verb = args.verb.unwrap_or(Verb::Watch(args.living));
    environment::prepare(matches!(verb, Verb::Watch(_)))?;
    let world = open::world_path(args.world)?;
    let noise = args.control.as_deref().map(crate::study::report::noise_from).transpose()?;
    match verb {
        #[cfg(feature = "window")]
        Verb::Watch(living) => watch::watch(&world, living, args.graphics.quality, noise),
        #[cfg(feature = "window")]
        Verb::Record(record) => record::record(&world, &record, args.graphics),
        #[cfg(feature = "window")]
        Verb::Bench(options) if options.is_of_a_world() => bench::of_a_world(&world, args.graphics, &options),
        Verb::Bench(options) => bench::bench(&options),
        Verb::Doctor(options) => doctor::doctor(&world, &options),
        Verb::Completions { shell } => Ok(io::stdout().write_all(args::completions(shell).as_bytes())?),
        #[cfg(not(feature = "window"))]
        Verb::Watch(_) => anyhow::bail!(
            "this build has no window. Use `gilded-void run`, or build with the default features"
        ),
        Verb::Run(living) => run::run(&world, living),
        Verb::Decree { to, text } => inbox::queue(&world, &to, Will::Decree(text.join(" "))),
        Verb::Repeal { law } => inbox::queue(&world, "all", Will::Repeal(CommandId(law))),
        Verb::Act { to, act } => inbox::queue(&world, &to, Will::Act(act)),
        Verb::Say { to, text, wait } => inbox::say(&world, &to, text.join(" "), wait),
        Verb::Mind { json } => inbox::show_minds(&world, json),
        Verb::Approve { goal } => inbox::queue(&world, "all", Will::Judge(GoalId(goal), Verdict::Approve)),
        Verb::Reject { goal } => inbox::queue(&world, "all", Will::Judge(GoalId(goal), Verdict::Reject)),
        Verb::Export(export) => reading::export(&world, &export, noise),
        Verb::Analyze(options) => measuring::analyze(&world, &options, noise),
        Verb::Score(options) => measuring::score(&options),
        Verb::Experiment(options) => experiment::experiment(&options),
        Verb::Report { studies, out } => experiment::report(&studies, &out),
        Verb::Fork { at, out } => reading::fork(&world, Tick(at), &out),
        Verb::Verify => reading::verify(&world),
    }
}

/// A mistake in the arguments that only shows once the world is known.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct BadUsage(String);

impl From<crate::history::Refusal> for BadUsage {
    fn from(refusal: crate::history::Refusal) -> Self {
        Self(refusal.to_string())
    }
}

/// A bar on standard error with the time left, which hides itself when that is not a terminal.
fn progress_bar(length: Option<u64>, count: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {count}, {{eta}} left"));
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Writes a line to standard error, where a failure to write has nowhere to be reported.
fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}
