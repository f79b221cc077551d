//! `doctor`: what works on this machine, and how to mend what does not. It downloads nothing.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::args::one_of;
use super::stopping::until_done;
use crate::engine::{check_not_killed, kind_of_server};
use crate::files::Draft;
use crate::history::{Cast, Timeline};
use crate::llm::Backend;
use crate::llm::embedded::{CANDIDATES, safetensors::WEIGHTS};
use crate::llm::hub::Hub;
use crate::llm::ollama::{self, Ollama};
use crate::llm::openai::OpenAi;
use crate::memory::METERS;
use crate::remote::TelegramSettings;
use crate::store::{Reader, WorldFile};
use crate::text::{counted, short_model_name};
use crate::variables::variable;
use crate::world::Scenario;
use crate::world::scenario::{BackendKind, SeatChoice};

#[derive(clap::Args)]
pub struct Doctor {
    /// The back end to check [default: the world's, or else whether Ollama is there]
    #[arg(long, value_parser = one_of(BackendKind::ALL, BackendKind::name), ignore_case = true)]
    backend: Option<BackendKind>,

    /// The address of its server
    #[arg(long)]
    url: Option<String>,

    /// The model that its server must have
    #[arg(long)]
    model: Option<String>,
}

/// What is wrong with something optional is a note. With something that was asked for, it is a fault.
#[derive(Default)]
struct Report {
    faults: usize,
}

impl Report {
    fn required(&mut self, part: &str, finding: anyhow::Result<String>) -> io::Result<()> {
        self.faults += usize::from(finding.is_err());
        Self::line("FAULT", part, finding)
    }

    fn optional(&self, part: &str, finding: anyhow::Result<String>) -> io::Result<()> {
        Self::line("note", part, finding)
    }

    fn line(if_wrong: &str, part: &str, finding: anyhow::Result<String>) -> io::Result<()> {
        let (mark, words) =
            finding.map_or_else(|error| (if_wrong, format!("{error:#}")), |words| ("ok", words));
        writeln!(io::stdout(), "{mark:<6}{part:<10}{words}")
    }
}

pub fn doctor(path: &Path, options: &Doctor) -> anyhow::Result<()> {
    let mut report = Report::default();
    let (finding, used) =
        world(path).map_or_else(|error| (Err(error), Vec::new()), |(words, used)| (Ok(words), used));
    report.required("world", finding)?;
    for (part, finding) in pictures() {
        report.optional(part, finding)?;
    }
    let hub = Hub::from_env(Arc::new(drop));
    report.required("cache", cache(&hub))?;
    report.optional(
        "meters",
        downloaded(&hub, &METERS, METERS.len(), "the first run downloads about 0.7 GB"),
    )?;
    report.optional(
        "embedded",
        downloaded(
            &hub,
            &CANDIDATES.map(|model| model.repo),
            1,
            "the first run without a server downloads one",
        ),
    )?;

    let network = async {
        let asked =
            SeatChoice { backend: options.backend, url: options.url.clone(), model: options.model.clone() };
        let mut seats = match asked {
            SeatChoice { backend: None, url: None, model: None } => used,
            SeatChoice { backend: None, url: None, model } => {
                let server = used.into_iter().find(|seat| seat.backend.is_some_and(BackendKind::is_server));
                vec![SeatChoice { model, ..server.unwrap_or_default() }]
            }
            asked => vec![asked],
        };
        seats.retain(|seat| seat.backend.is_none_or(BackendKind::is_server));
        seats.dedup();
        if seats.is_empty() {
            report.optional("server", usual_ollama().await)?;
        }
        for seat in seats {
            report.required("server", server(&seat).await)?;
        }
        match ["TELEGRAM_TOKEN", "TELEGRAM_ADMIN_ID"].map(variable) {
            [None, None] => report.optional("Telegram", telegram().await)?,
            _ => report.required("Telegram", telegram().await)?,
        }
        Ok(())
    };
    until_done(network)?;
    ensure!(report.faults == 0, "found {}. Each line says how to mend it", counted(report.faults, "fault"));
    Ok(())
}

fn world(path: &Path) -> anyhow::Result<(String, Vec<SeatChoice>)> {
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
        seats(scenario, present.cast),
    ))
}

fn cache(hub: &Hub) -> anyhow::Result<String> {
    check_writable(hub.cache()).context("point HF_HOME at a writable folder")?;
    Ok(format!("models are kept in {}", hub.cache().display()))
}

/// Tries the nearest folder that exists, and leaves nothing in it.
fn check_writable(path: &Path) -> anyhow::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&path);
    Draft::begin(&folder.join(".gilded-void"))
        .map(drop)
        .ok()
        .with_context(|| format!("{} is not writable", folder.display()))
}

fn downloaded(hub: &Hub, repos: &[&str], needed: usize, otherwise: &str) -> anyhow::Result<String> {
    let cached: Vec<String> = repos
        .iter()
        .filter(|repo| hub.cached(repo, WEIGHTS).is_some())
        .map(|repo| short_model_name(repo))
        .collect();
    ensure!(cached.len() >= needed, "not downloaded yet; {otherwise}, and needs the network");
    Ok(cached.join(", "))
}

#[cfg(feature = "window")]
fn pictures() -> Vec<(&'static str, anyhow::Result<String>)> {
    use crate::view::{self, Container};
    let adapter = view::adapter().and_then(|(name, is_software)| {
        ensure!(
            !is_software,
            "{name} draws on the processor, which is slow. If there is a GPU, install its Vulkan driver"
        );
        Ok(name)
    });
    let encoders =
        [Container::Mp4, Container::Webm, Container::Gif].into_iter().try_for_each(Container::check);
    vec![
        ("display", view::check_display().map(|()| "there is one to open a window on".into())),
        ("graphics", adapter),
        ("ffmpeg", encoders.map(|()| "it writes MP4, WebM and GIF".into())),
    ]
}

#[cfg(not(feature = "window"))]
fn pictures() -> Vec<(&'static str, anyhow::Result<String>)> {
    vec![(
        "graphics",
        Err(anyhow::anyhow!("this build has no window or film. For those, build with the default features")),
    )]
}

/// Those of the cast, and those that the scenario names for one realm.
fn seats(scenario: Scenario, cast: Option<Cast>) -> Vec<SeatChoice> {
    let cast =
        cast.into_iter().flat_map(|cast| [cast.sovereign, cast.narrator].into_iter().chain(cast.background));
    let cast =
        cast.map(|seat| SeatChoice { backend: Some(seat.backend), url: seat.url, model: Some(seat.model) });
    let own = scenario
        .realms
        .into_iter()
        .flat_map(|realm| [realm.sovereign, realm.chronicle, realm.echo, realm.background]);
    cast.chain(own.filter(|seat| seat.url.is_some())).collect()
}

async fn server(SeatChoice { backend, url, model }: &SeatChoice) -> anyhow::Result<String> {
    let backend = match (backend, url) {
        (None, Some(url)) => kind_of_server(url).await?,
        _ => backend.unwrap_or(BackendKind::Ollama),
    };
    if backend == BackendKind::Ollama {
        let models = model.as_deref().map_or(OLLAMAS_MODELS.into(), |model| vec![model]);
        return has_models(&Ollama::at(url.as_deref())?, &models).await;
    }
    let server = OpenAi::at(url.as_deref())?;
    match model {
        Some(model) => has_models(&server, &[model]).await,
        None => {
            Ok(format!("{} lists {}", server.name(), counted(server.listing().await?.models.len(), "model")))
        }
    }
}

const OLLAMAS_MODELS: [&str; 2] = [ollama::SOVEREIGN_MODEL, ollama::NARRATOR_MODEL];

async fn usual_ollama() -> anyhow::Result<String> {
    has_models(&Ollama::at(None)?, &OLLAMAS_MODELS).await.context("a small model will run in process")
}

async fn has_models(server: &dyn Backend, models: &[&str]) -> anyhow::Result<String> {
    for model in models {
        server.prepare(model).await?;
    }
    Ok(format!("{} has {}", server.name(), models.join(" and ")))
}

async fn telegram() -> anyhow::Result<String> {
    Ok(format!("the bot is @{}", TelegramSettings::from_env()?.bot_name().await?))
}
