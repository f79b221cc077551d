//! Implements `doctor`, which reports what works on this machine and how to fix what does not.
//! It downloads nothing, and makes one small request of each model on a server.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use gilded_void_core::history::{EventLog, ModelAssignment, ModelSpec};
use gilded_void_core::world::Scenario;
use gilded_void_core::world::scenario::{BackendKind, ModelChoice};
use gilded_void_engine::{ModelOptions, ModelSelector, SharedModels, check_not_killed};
use gilded_void_inference::embedded::{CANDIDATES, has_cached_weights};
use gilded_void_inference::encoders::DEFAULT_ENCODERS;
use gilded_void_inference::gguf_source;
use gilded_void_inference::hub::HubClient;
use gilded_void_platform::env::variable;
use gilded_void_remote::TelegramSettings;
use gilded_void_servers::{GEMMA_1B, GEMMA_4B, Program};
use gilded_void_store::{Reader, WorldFile};
use gilded_void_text::{counted, short_model_name};

use super::args::{AccessArgs, one_of};
use super::shutdown::until_done;

#[derive(clap::Args)]
pub struct DoctorArgs {
    /// The back end to check [default: the world's, or else whether Ollama is there]
    #[arg(long, value_parser = one_of(BackendKind::ALL, BackendKind::name), ignore_case = true)]
    backend: Option<BackendKind>,

    /// The address of its server
    #[arg(long)]
    url: Option<String>,

    /// The model that its server must have
    #[arg(long)]
    model: Option<String>,

    #[command(flatten)]
    access: AccessArgs,
}

/// Prints one line for each check. A failed optional check is a note, and a failed required one is a fault.
#[derive(Default)]
struct DoctorReport {
    faults: usize,
}

impl DoctorReport {
    fn required(&mut self, part: &str, finding: anyhow::Result<String>) -> io::Result<()> {
        self.faults += usize::from(finding.is_err());
        Self::print_line("FAULT", part, finding)
    }

    fn optional(&self, part: &str, finding: anyhow::Result<String>) -> io::Result<()> {
        Self::print_line("note", part, finding)
    }

    fn print_line(error_mark: &str, part: &str, finding: anyhow::Result<String>) -> io::Result<()> {
        let (mark, message) =
            finding.map_or_else(|error| (error_mark, format!("{error:#}")), |message| ("ok", message));
        writeln!(io::stdout(), "{mark:<6}{part:<10}{message}")
    }
}

pub fn doctor(path: &Path, options: &DoctorArgs) -> anyhow::Result<()> {
    let mut report = DoctorReport::default();
    let (finding, used) = check_world(path)
        .map_or_else(|error| (Err(error), Vec::new()), |(message, used)| (Ok(message), used));
    report.required("world", finding)?;
    for (part, finding) in check_graphics() {
        report.optional(part, finding)?;
    }
    let hub = HubClient::from_env(Arc::new(drop));
    report.required("cache", check_cache(&hub))?;
    report.optional(
        "meters",
        check_downloaded(
            &hub,
            &DEFAULT_ENCODERS,
            DEFAULT_ENCODERS.len(),
            "the first run downloads about 0.5 GB",
        ),
    )?;
    report.optional(
        "embedded",
        check_downloaded(
            &hub,
            &CANDIDATES.map(|model| model.repo),
            1,
            "the first run without a server downloads one",
        ),
    )?;

    let viewer = gilded_void_remote::viewer_files(gilded_void_remote::ViewerSource::Site);
    report.optional("viewer", viewer.map(|_| "the island can be shown in a browser".into()))?;
    #[cfg(feature = "window")]
    report.optional("voices", check_voices(&hub))?;

    let network = async {
        let model_options = ModelOptions {
            pulls: false,
            ..options.access.model_options(options.backend, options.url.clone(), options.model.clone())
        };
        let (requested, shared_models) =
            (model_options.sovereign.clone(), &SharedModels::new(Arc::new(drop)));
        let selector = ModelSelector { shared_models, model_options, waits_for_server: false };
        let has_server = |backend: BackendKind| backend.is_server() || backend == BackendKind::Llama;
        let mut choices = match requested {
            ModelChoice { backend: None, url: None, model: None, .. } => used,
            ModelChoice { backend: None, url: None, model, .. } => {
                let server = used.into_iter().find(|choice| choice.backend.is_some_and(has_server));
                vec![ModelChoice { model, ..server.unwrap_or_default() }]
            }
            requested => vec![requested],
        };
        choices.retain(|choice| choice.backend.is_none_or(has_server));
        choices.dedup();
        if choices.is_empty() {
            let ollama = check_server(&selector, &hub, &ModelChoice::default()).await;
            report.optional(
                "Ollama",
                ollama.map_err(|error| match check_installed(Program::Ollama) {
                    Ok(_) => error,
                    Err(absent) => anyhow::anyhow!("{absent}. If it runs elsewhere: {error}"),
                }),
            )?;
            report.optional("llama.cpp", check_installed(Program::LlamaServer))?;
        }
        for choice in choices {
            report.required("server", check_server(&selector, &hub, &choice).await)?;
        }
        match ["TELEGRAM_TOKEN", "TELEGRAM_ADMIN_ID"].map(variable) {
            [None, None] => report.optional("Telegram", check_telegram().await)?,
            _ => report.required("Telegram", check_telegram().await)?,
        }
        Ok(())
    };
    until_done(network)?;
    ensure!(report.faults == 0, "found {}. Each line says how to mend it", counted(report.faults, "fault"));
    Ok(())
}

fn check_world(path: &Path) -> anyhow::Result<(String, Vec<ModelChoice>)> {
    check_not_killed(path)?;
    let Some(file) = WorldFile::find(path)? else {
        check_writable(path).context("choose another place with --world")?;
        return Ok((format!("{} will be founded at the first run", path.display()), Vec::new()));
    };
    let reader = Reader::open(&file)?;
    let (scenario, present) = (reader.founding()?.scenario, reader.present()?);
    ensure!(
        !path.metadata()?.permissions().readonly(),
        "{} is read-only. To run it, make it writable",
        path.display()
    );
    check_writable(path).context("the world can be read, and not run")?;
    Ok((
        format!("{} has {}", path.display(), counted(present.world.tick.0 as usize, "year")),
        model_choices(scenario, present.assignment),
    ))
}

fn check_cache(hub: &HubClient) -> anyhow::Result<String> {
    check_writable(hub.cache()).context("point HF_HOME at a writable folder")?;
    Ok(format!("models are kept in {}", hub.cache().display()))
}

/// Tries the nearest folder that exists, and leaves nothing in it.
fn check_writable(path: &Path) -> anyhow::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
    tempfile::tempfile_in(folder)
        .map(drop)
        .ok()
        .with_context(|| format!("{} is not writable", folder.display()))
}

fn check_downloaded(
    hub: &HubClient,
    repos: &[&str],
    needed: usize,
    otherwise: &str,
) -> anyhow::Result<String> {
    let cached: Vec<String> = repos
        .iter()
        .filter(|repo| has_cached_weights(hub, repo))
        .map(|repo| short_model_name(repo))
        .collect();
    ensure!(cached.len() >= needed, "not downloaded yet; {otherwise}, and needs the network");
    Ok(cached.join(", "))
}

#[cfg(feature = "window")]
fn check_graphics() -> Vec<(&'static str, anyhow::Result<String>)> {
    use gilded_void_view::{self as view, VideoFormat};
    let adapter = view::adapter().and_then(|(name, is_software)| {
        ensure!(
            !is_software,
            "{name} draws on the processor, which is slow. If there is a GPU, install its driver"
        );
        Ok(name)
    });
    let encoders =
        [VideoFormat::Mp4, VideoFormat::Webm, VideoFormat::Gif].into_iter().try_for_each(|it| it.check(true));
    vec![
        ("display", view::check_display().map(|()| "there is one to open a window on".into())),
        ("graphics", adapter),
        ("ffmpeg", encoders.map(|()| "it writes MP4, WebM and GIF".into())),
    ]
}

#[cfg(not(feature = "window"))]
fn check_graphics() -> Vec<(&'static str, anyhow::Result<String>)> {
    vec![(
        "graphics",
        Err(anyhow::anyhow!("this build has no window or film. For those, build with the default features")),
    )]
}

#[cfg(feature = "window")]
fn check_voices(hub: &HubClient) -> anyhow::Result<String> {
    use gilded_void_speech::{VOICE_REPOSITORY, VoiceModel};
    let cached =
        VoiceModel::ALL.iter().filter(|voice| hub.cached(VOICE_REPOSITORY, voice.file()).is_some()).count();
    let all = VoiceModel::ALL.len();
    ensure!(cached == all, "{cached} of {all} are downloaded; `record --voice` fetches those that it needs");
    Ok("all are downloaded, and need no other program".into())
}

/// The models in the world's assignment, and those with a server of their own in a realm of the scenario.
fn model_choices(scenario: Scenario, assignment: Option<ModelAssignment>) -> Vec<ModelChoice> {
    let assignment = assignment.into_iter().flat_map(|assignment| {
        [assignment.sovereign, assignment.narrator].into_iter().chain(assignment.background)
    });
    let assignment = assignment.map(|spec| ModelChoice {
        backend: Some(spec.backend),
        url: spec.url,
        model: Some(spec.model),
        key_env: spec.key_env,
    });
    let own = scenario
        .realms
        .into_iter()
        .flat_map(|realm| [realm.sovereign, realm.chronicle, realm.echo, realm.background]);
    assignment.chain(own.filter(|choice| choice.url.is_some())).collect()
}

async fn check_server(
    selector: &ModelSelector<'_>,
    hub: &HubClient,
    choice: &ModelChoice,
) -> anyhow::Result<String> {
    let backend = match (choice.backend, &choice.url) {
        (None, Some(url)) => selector.kind_of_server(url).await?,
        (backend, _) => backend.unwrap_or(BackendKind::Ollama),
    };
    let spec = selector.resolve(choice, backend, None).await?;
    if backend == BackendKind::Llama && !gguf_source::is_on_disk(hub, &spec.model) {
        gguf_source::HubName::parse(&spec.model)?;
        return Ok(format!(
            "{}, and the first run downloads {}",
            check_installed(Program::LlamaServer)?,
            spec.model
        ));
    }
    let (server, reply_time) = selector.try_model(&spec).await?;
    if choice.model.is_none() && spec.model == GEMMA_4B.ollama_name {
        selector.try_model(&ModelSpec { model: GEMMA_1B.ollama_name.into(), ..spec.clone() }).await?;
    }
    Ok(format!(
        "{server} has {}, which answered in {:.1} s",
        short_model_name(&spec.model),
        reply_time.as_secs_f64()
    ))
}

fn check_installed(program: Program) -> anyhow::Result<String> {
    let (name, install) = (program.name(), program.install_command());
    let path =
        program.find().with_context(|| format!("{name} is not installed. To get it, run `{install}`"))?;
    Ok(format!("{name} is at {}", path.display()))
}

async fn check_telegram() -> anyhow::Result<String> {
    Ok(format!("the bot is @{}", TelegramSettings::from_env()?.bot_name().await?))
}
