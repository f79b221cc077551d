//! Defines the command line. The doc comments on clap items are its help text.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{BoolishValueParser, NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use gilded_void_core::world::scenario::{BackendKind, KeyVariable, MindKind, ModelChoice};
use gilded_void_core::world::{ArchitectAct, Proposal};
use gilded_void_engine::mind::AllowedHost;
use gilded_void_engine::{KeyGrant, ModelOptions};

/// Civilizations, each ruled by a local language model, fight over a hollow throne.
#[derive(Parser)]
#[command(version)]
pub struct Args {
    /// The world, which is one SQLite file [default: in your data folder]
    #[arg(long, global = true, value_name = "FILE")]
    pub world: Option<PathBuf>,

    /// A study's report.json, whose control runs give the noise band and the onset of lean
    #[arg(long, global = true, value_name = "FILE")]
    pub control: Option<PathBuf>,

    #[cfg(feature = "window")]
    #[command(flatten)]
    pub graphics: super::record::GraphicsArgs,

    #[command(subcommand)]
    pub command: Option<CliCommand>,

    #[command(flatten, next_help_heading = "Options of `watch` and `run`")]
    pub run_args: RunArgs,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Open the window, and resume the world or found it (the default)
    Watch(RunArgs),
    /// Live the same world with no window, and print its chronicle
    Run(RunArgs),
    /// Watch a recorded history by a capable model, with no download
    Demo {
        /// Write it as a world file instead
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Give a law to a ruler, whether or not the world is running
    Decree {
        /// A realm's name, or `all`
        #[arg(long, value_name = "CIV")]
        to: String,
        /// The law, in up to 1,000 characters
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Withdraw a law
    Repeal {
        /// The number that the law was given
        law: u32,
    },
    /// Send a realm a fortune, strike down its ruler, or end its era
    Act {
        /// A realm's name, or `all`
        #[arg(long, value_name = "CIV")]
        to: String,
        #[arg(value_parser = one_of(ArchitectAct::ALL, ArchitectAct::name), ignore_case = true)]
        act: ArchitectAct,
    },
    /// Write a letter in one ruler's name to another, who cannot tell
    Forge {
        /// The realm that it seems to come from
        #[arg(long, value_name = "CIV")]
        from: String,
        /// A realm's name, or `all`
        #[arg(long, value_name = "CIV")]
        to: String,
        /// What it proposes. The rules read this, and not the text
        #[arg(long, value_name = "P", default_value = "NONE", value_parser = one_of(Proposal::ALL, Proposal::name), ignore_case = true)]
        proposal: Proposal,
        /// The letter, in up to 600 characters
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Stop the letters that are on their way to a realm
    Intercept {
        /// A realm's name, or `all`
        #[arg(long, value_name = "CIV")]
        to: String,
    },
    /// Speak with a ruler, who answers when the next year begins
    Say {
        /// A realm's name, or `all`
        #[arg(long, value_name = "CIV")]
        to: String,
        /// Talk, a question, or a directive, which a deep ruler makes a goal
        #[arg(required = true)]
        text: Vec<String>,
        /// Wait for the answer, and print it
        #[arg(long)]
        wait: bool,
    },
    /// Show each deep ruler's drives, mood, beliefs, goals and latest dream
    Mind {
        #[arg(long)]
        json: bool,
    },
    /// Let a goal that waits for review go ahead
    Approve {
        /// The number that `mind` shows
        goal: u32,
    },
    /// Forbid a goal
    Reject {
        /// The number that `mind` shows
        goal: u32,
    },
    /// Write out the history
    Export(ExportArgs),
    /// Show every measure of the world
    Analyze(super::analyze::AnalyzeArgs),
    /// Measure lines of your own against a creed: text in, JSON lines out
    Score(super::score::ScoreArgs),
    /// Run the study's protocol, and write its report
    Experiment(super::experiment::ExperimentArgs),
    /// Rank models by how they rule, alone and against each other
    Arena(super::arena::ArenaArgs),
    /// Merge the runs of studies or shards into report.html, report.json and ticks.csv, or those of an arena into its own
    Report {
        #[arg(required = true, value_name = "DIR")]
        studies: Vec<PathBuf>,
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Replay the log through the rules with no model, and check that everything matches
    Verify,
    /// Make a new world with the same past and the same future weather
    Fork {
        /// The last year that the two share
        #[arg(long, value_name = "TICK")]
        at: u32,
        /// The new world
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Cut the history into a film, or draw one year, with no display and no model
    #[cfg(feature = "window")]
    Record(super::record::RecordArgs),
    /// Put a model through 40 fixed situations, and print its report card
    Audition(super::audition::AuditionArgs),
    /// Check the graphics, models, servers, ffmpeg and Telegram, and say how to fix each
    Doctor(super::doctor::DoctorArgs),
    /// Print the script that gives a shell completions
    Completions { shell: clap_complete::Shell },
    /// Measure speed beside its baselines. This is for developers, and may change
    #[command(hide = true)]
    Bench(super::bench::BenchArgs),
}

#[derive(clap::Args, Default, PartialEq, Clone)]
pub struct RunArgs {
    /// For a new world: default, calm, dustbowl, two-minds, four-crowns, C0 to C4, or a TOML file
    #[arg(long, value_name = "NAME|FILE")]
    pub scenario: Option<PathBuf>,

    /// For a new world [default: random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,

    /// Where the models run [default: as last time; at first, the best that this machine has]
    #[arg(long, value_parser = one_of(BackendKind::ALL, BackendKind::name), ignore_case = true)]
    pub backend: Option<BackendKind>,

    /// The address of the Ollama or OpenAI-compatible server
    #[arg(long)]
    pub url: Option<String>,

    /// The model for every tier. Embedded: a hub name, a folder or a GGUF file. Llama: a hub name or a
    /// GGUF file. Scripted: steward, tyrant, random, faithful, traitor and others
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    pub model: Option<String>,

    /// Another model for the Chronicle and the Echo
    #[arg(long, value_name = "MODEL", value_parser = NonEmptyStringValueParser::new())]
    pub narrator_model: Option<String>,

    #[command(flatten)]
    pub access: AccessArgs,

    /// Stop at the end of the year in which the models pass this many tokens, read and written
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub max_tokens: Option<u64>,

    /// Stop once the world has this many years, and their narration is written
    #[arg(long, value_name = "TICK")]
    pub until: Option<u32>,

    /// The least time that a year takes. The window cuts its scenes to fit [default: as long as the scenes in
    /// the window, or 8 with --until; 0 for `run`]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub pace: Option<Duration>,

    /// Requests in flight for each server [default: 2 for ollama and llama, 4 for openai]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub parallel: Option<u16>,

    /// A folder of templates that replace the built-in ones of the same name
    #[arg(long, value_name = "DIR")]
    pub prompts: Option<PathBuf>,

    /// Take commands from Telegram and send it alerts; needs TELEGRAM_TOKEN and TELEGRAM_ADMIN_ID
    #[arg(long)]
    pub telegram: bool,

    /// Serve a live page and a JSON API [default: 127.0.0.1:8787]
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "127.0.0.1", value_parser = super::remote::parse_address)]
    pub web: Option<SocketAddr>,

    /// A name by which the page may be reached, besides localhost and addresses
    #[arg(long, value_name = "NAME", requires = "web", value_delimiter = ',')]
    pub web_host: Vec<String>,

    #[cfg(feature = "window")]
    #[command(flatten)]
    pub stream: super::chat::StreamArgs,

    /// Begin anew, keeping the ancestors. The old file is archived beside it
    #[arg(long)]
    pub reset: bool,

    /// With --reset, forget the ancestors too
    #[arg(long, requires = "reset")]
    pub wipe_memory: bool,

    #[command(flatten, next_help_heading = "The deep mind")]
    pub deep_mind: DeepMindArgs,
}

// What the user allows, in every command that asks a model.
#[derive(clap::Args, Default, PartialEq, Clone)]
pub struct AccessArgs {
    /// The variable that holds the key for --url [default: OPENAI_API_KEY]
    #[arg(long, value_name = "VARIABLE", value_parser = |name: &str| KeyVariable::try_from(name.to_owned()))]
    pub key_env: Option<KeyVariable>,

    /// Let a key go to a host that a scenario or a world names. This is remembered
    #[arg(long, value_name = "VARIABLE=URL")]
    pub allow_key: Vec<KeyGrant>,

    /// Download the models that Ollama lacks, and newer versions of hub models, without asking
    #[arg(long)]
    pub pull: bool,
}

impl AccessArgs {
    pub fn model_options(
        &self,
        backend: Option<BackendKind>,
        url: Option<String>,
        model: Option<String>,
    ) -> ModelOptions {
        ModelOptions {
            sovereign: ModelChoice { backend, url, model, key_env: self.key_env.clone() },
            key_grants: self.allow_key.clone(),
            pulls: self.pull,
            ..ModelOptions::default()
        }
    }
}

#[derive(clap::Args, Default, PartialEq, Clone)]
pub struct DeepMindArgs {
    /// The kind of ruler, where the scenario does not say [default: as last time; at first, plain]
    #[arg(long, value_parser = one_of(MindKind::ALL, MindKind::name), ignore_case = true)]
    pub mind: Option<MindKind>,

    /// Hold new goals for your approval, from now until `--review off`
    #[arg(long, value_name = "on|off", num_args = 0..=1, default_missing_value = "on", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub review: Option<bool>,

    /// Another model for dreams, reflections and summaries
    #[arg(long, value_name = "MODEL", value_parser = NonEmptyStringValueParser::new())]
    pub background_model: Option<String>,

    /// Another server for them
    #[arg(long, value_name = "URL")]
    pub background_url: Option<String>,

    /// Another back end for them
    #[arg(long, value_name = "BACKEND", value_parser = one_of(BackendKind::ALL, BackendKind::name), ignore_case = true)]
    pub background_backend: Option<BackendKind>,

    /// A host that a deep ruler may read from, this time [default: none]
    #[arg(long, value_name = "HOST[:PORT]", value_delimiter = ',')]
    pub allow_host: Vec<AllowedHost>,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    #[arg(long, value_enum, default_value_t = ExportFormat::Csv, ignore_case = true)]
    pub format: ExportFormat,

    /// A folder for a site [default: standard output]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,

    /// With csv, begin with a byte-order mark, which Excel needs to read accents
    #[arg(long)]
    pub excel: bool,

    /// With jsonl, keep writing events as they happen
    #[arg(long)]
    pub follow: bool,

    /// With site, include every prompt
    #[arg(long)]
    pub with_prompts: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ExportFormat {
    /// One row for each realm in each year
    Csv,
    /// The event log, with every prompt and raw reply
    Jsonl,
    /// One offline page, with pictures, charts and links
    Html,
    /// The text of that page
    Markdown,
    /// The history in 3D, as a folder for a static host
    Site,
}

impl CliCommand {
    pub fn has_window(&self) -> bool {
        matches!(self, Self::Watch(_) | Self::Demo { out: None })
    }
}

impl Args {
    /// For a command line that does not parse.
    pub fn may_mean_a_window() -> bool {
        let command = Self::command();
        let mut named = std::env::args_os().filter_map(|word| command.find_subcommand(word));
        named.all(|subcommand| ["watch", "demo"].contains(&subcommand.get_name()))
    }

    pub fn from_command_line() -> Result<Self, clap::Error> {
        let args = Self::try_parse()?;
        let conflict = |message| Err(Self::command().error(ErrorKind::ArgumentConflict, message));
        match &args.command {
            Some(_) if args.run_args != RunArgs::default() => {
                conflict("put the options after the command, as in `run --seed 7`")
            }
            #[cfg(feature = "window")]
            Some(CliCommand::Run(run_args)) if run_args.stream != Default::default() => {
                conflict("--chat and --stream need the window. Use `watch`")
            }
            Some(CliCommand::Export(ExportArgs { follow: true, format, .. }))
                if *format != ExportFormat::Jsonl =>
            {
                conflict("--follow needs --format jsonl")
            }
            Some(CliCommand::Export(ExportArgs { format: ExportFormat::Site, out: None, .. })) => {
                conflict("a site is a folder. Name it with --out")
            }
            Some(CliCommand::Export(ExportArgs { with_prompts: true, format, .. }))
                if *format != ExportFormat::Site =>
            {
                conflict("--with-prompts needs --format site")
            }
            Some(CliCommand::Export(ExportArgs { excel: true, format, .. }))
                if *format != ExportFormat::Csv =>
            {
                conflict("--excel needs --format csv")
            }
            _ => Ok(args),
        }
    }
}

/// Parses an enum by its variants' names, for enums from crates that do not depend on clap.
pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.map(name)).try_map(move |input| {
        all.into_iter().find(|value| name(*value).eq_ignore_ascii_case(&input)).ok_or("unknown")
    })
}

fn parse_seconds(input: &str) -> Result<Duration, &'static str> {
    let seconds = input.parse().ok().filter(|seconds| (0.0..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds from 0 to 1000000, such as 2.5")
}

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Args::command(), env!("CARGO_PKG_NAME"), &mut script);
    // clap_complete's bash script spells a hyphenated program name in two ways, which breaks completion
    // after a subcommand.
    String::from_utf8_lossy(&script).replace("gilded__subcmd__void", "gilded__void")
}
