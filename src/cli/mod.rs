//! Parses the command line and dispatches to each subcommand.

mod analyze;
mod architect_commands;
mod arena;
mod args;
mod audition;
mod bench;
#[cfg(feature = "window")]
mod chat;
mod chronicle_printer;
mod demo;
mod desktop;
mod doctor;
mod dot_env;
mod environment;
mod experiment;
mod export_verify_fork;
#[cfg(feature = "window")]
mod film;
#[cfg(feature = "window")]
mod film_process;
mod open_world;
mod progress;
#[cfg(feature = "window")]
mod record;
mod remote;
mod report;
mod run;
mod saved_waits;
mod score;
mod shutdown;
mod site;
mod study_jobs;
mod study_plan;
mod study_runs;
mod terminal_question;
#[cfg(feature = "window")]
mod watch;
#[cfg(feature = "window")]
mod world_folder;

#[cfg(test)]
mod docs_tests;

use std::io::{self, Write};
use std::process::ExitCode;

use gilded_void_core::history::deep_mind::GoalId;
use gilded_void_core::history::{CommandId, CommandKind, GoalVerdict};
use gilded_void_core::world::Tick;
use indicatif::{ProgressBar, ProgressStyle};

use self::args::{Args, CliCommand};

pub fn main() -> ExitCode {
    let args = Args::from_command_line().unwrap_or_else(|error| {
        if error.use_stderr() && Args::may_mean_a_window() {
            // A file that is dropped on the program arrives as an argument.
            desktop::show_error(&error.to_string());
        }
        error.exit()
    });
    let has_window = args.command.as_ref().is_none_or(CliCommand::has_window);
    match dispatch(args) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader closed the pipe, as `head` does. That is not a failure.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            note(&format!("error: {error:#}"));
            // A scheduled `run` has a console of its own too, and must not wait for a click.
            if has_window {
                desktop::show_error(&format!("{error:#}"));
            }
            ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
        }
    }
}

fn dispatch(args: Args) -> anyhow::Result<()> {
    let command = args.command.unwrap_or(CliCommand::Watch(args.run_args));
    environment::prepare(command.has_window())?;
    let world = open_world::world_path(args.world)?;
    let noise = args.control.as_deref().map(|control| analyze::noise_for(&world, control)).transpose()?;
    match command {
        #[cfg(feature = "window")]
        CliCommand::Watch(run_args) => watch::watch(&world, run_args, args.graphics.quality, noise),
        #[cfg(feature = "window")]
        CliCommand::Record(record) => record::record(&world, &record, args.graphics),
        #[cfg(feature = "window")]
        CliCommand::Bench(options) if options.uses_world() => {
            bench::bench_world(&world, args.graphics, &options)
        }
        #[cfg(feature = "window")]
        CliCommand::Demo { out: None } => watch::watch_recording(&world, args.graphics.quality),
        CliCommand::Demo { out: Some(out) } => demo::write(&out),
        CliCommand::Bench(options) => bench::bench(&options),
        CliCommand::Audition(options) => audition::audition(options),
        CliCommand::Doctor(options) => doctor::doctor(&world, &options),
        CliCommand::Completions { shell } => Ok(io::stdout().write_all(args::completions(shell).as_bytes())?),
        #[cfg(not(feature = "window"))]
        CliCommand::Watch(_) | CliCommand::Demo { out: None } => anyhow::bail!(
            "this build has no window. Use `gilded-void run`, or build with the default features"
        ),
        CliCommand::Run(run_args) => run::run(&world, run_args),
        CliCommand::Decree { to, text } => {
            architect_commands::queue(&world, &to, CommandKind::Decree(text.join(" ")))
        }
        CliCommand::Repeal { law } => {
            architect_commands::queue(&world, "all", CommandKind::Repeal(CommandId(law)))
        }
        CliCommand::Act { to, act } => architect_commands::queue(&world, &to, CommandKind::Act(act)),
        CliCommand::Say { to, text, wait } => architect_commands::say(&world, &to, text.join(" "), wait),
        CliCommand::Forge { from, to, proposal, text } => {
            architect_commands::forge(&world, &from, &to, proposal, text.join(" "))
        }
        CliCommand::Intercept { to } => architect_commands::queue(&world, &to, CommandKind::Intercept),
        CliCommand::Mind { json } => architect_commands::show_minds(&world, json),
        CliCommand::Approve { goal } => {
            architect_commands::queue(&world, "all", CommandKind::Judge(GoalId(goal), GoalVerdict::Approve))
        }
        CliCommand::Reject { goal } => {
            architect_commands::queue(&world, "all", CommandKind::Judge(GoalId(goal), GoalVerdict::Reject))
        }
        CliCommand::Export(export) => export_verify_fork::export(&world, &export, noise),
        CliCommand::Analyze(options) => analyze::analyze(&world, &options, noise),
        CliCommand::Score(options) => score::score(&options),
        CliCommand::Experiment(options) => experiment::experiment(&options),
        CliCommand::Arena(options) => arena::arena(&options),
        CliCommand::Report { studies, out } => report::report(&studies, &out),
        CliCommand::Fork { at, out } => export_verify_fork::fork(&world, Tick(at), &out),
        CliCommand::Verify => export_verify_fork::verify(&world),
    }
}

/// A mistake in the arguments that clap cannot detect, such as an unknown realm. It exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct UsageError(String);

impl From<gilded_void_core::history::CommandError> for UsageError {
    fn from(error: gilded_void_core::history::CommandError) -> Self {
        Self(error.to_string())
    }
}

/// A progress bar with the time left. It is drawn on standard error, and only if that is a terminal.
fn progress_bar(length: Option<u64>, count: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {count}, {{eta}} left"));
    let bar = length.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Writes a line to standard error. A failed write is ignored, because there is nowhere to report it.
fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{}", gilded_void_text::printable(line));
}
