//! Choosing the models, and connecting each tier of each realm to one.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail};

use super::Services;
use crate::history::{Cast, Seat};
use crate::llm::ollama::{self, Ollama};
use crate::llm::openai::{self, OpenAi};
use crate::llm::{Backend, Failure, Pool, Progress, ServerUrl};
use crate::mind::{Voice, Voices};
use crate::text::suggestion;
use crate::world::scenario::{BackendKind, MindKind, SeatChoice};
use crate::world::{Policy, Scenario, Tick};

/// What the user asked for. What is left out stays as the world last had it.
#[derive(Debug, Clone, Default)]
pub struct Wishes {
    pub seat: SeatChoice,
    pub narrator_model: Option<String>,
    /// Leaves the narration, which no ruler sees, to a script.
    pub spares_narrators: bool,
    pub parallel: Option<usize>,
    pub mind: Option<MindKind>,
    pub background: SeatChoice,
    pub review: Option<bool>,
}

impl Wishes {
    pub(super) fn is_empty(&self) -> bool {
        [&self.seat, &self.background].iter().all(|seat| **seat == SeatChoice::default())
            && self.narrator_model.is_none()
            && self.mind.is_none()
            && self.review.is_none()
    }
}

pub struct Casting<'a> {
    pub services: &'a Services,
    pub wishes: Wishes,
    /// Whether to wait for a server that is away at the start, or to fail at once.
    pub patient: bool,
}

impl Casting<'_> {
    /// Settles the world's models from the wishes, the last cast and the defaults.
    pub async fn choose(&self, last: Option<&Cast>, tick: Tick) -> anyhow::Result<Cast> {
        let wish = &self.wishes.seat;
        let backend = match wish.backend {
            Some(backend) => backend,
            None => self.infer_backend(last.map(|cast| cast.sovereign.backend)).await?,
        };
        let mind = self.wishes.mind.or(last.map(|cast| cast.mind)).unwrap_or_default();
        let review = self.wishes.review.or(last.map(|cast| cast.review)).unwrap_or_default();
        let kept_background = last.and_then(|cast| cast.background.as_ref()).filter(|_| wish.model.is_none());
        let last = last.filter(|cast| cast.sovereign.backend == backend);
        let sovereign = self.seat(wish, backend, last.map(|cast| &cast.sovereign)).await?;
        let narrator_model = match (&self.wishes.narrator_model, last) {
            (Some(model), _) => lasting_name(backend, model),
            _ if wish.model.is_some() => sovereign.model.clone(),
            (None, Some(cast)) if cast.narrator.backend == backend => cast.narrator.model.clone(),
            (None, None) if backend == BackendKind::Ollama => ollama::NARRATOR_MODEL.into(),
            (None, _) => sovereign.model.clone(),
        };
        let narrator = match self.wishes.spares_narrators {
            true => Seat { backend: BackendKind::Scripted, url: None, model: "steward".into() },
            false => Seat { model: narrator_model, ..sovereign.clone() },
        };
        let background = match &self.wishes.background {
            choice if *choice == SeatChoice::default() => kept_background.cloned(),
            choice => Some(self.seat_beside(choice, kept_background.unwrap_or(&sovereign)).await?),
        };
        Ok(Cast { tick, sovereign, narrator, mind, background, review })
    }

    /// Makes every seat ready to answer, and gives a sentence that says who has which.
    /// A scenario's own choice for a seat comes before the cast.
    pub async fn voices(&self, scenario: &Scenario, cast: &Cast) -> anyhow::Result<(Vec<Voices>, String)> {
        let (mut voices, mut roles) = (Vec::new(), Vec::new());
        for realm in &scenario.realms {
            let voice = async |choice: &SeatChoice, usual: &Seat| {
                let seat = self.seat_beside(choice, usual).await?;
                anyhow::Ok((self.voice(&seat, scenario.mind.temperature).await?, seat))
            };
            let (sovereign, ruler) = voice(&realm.sovereign, &cast.sovereign).await?;
            let (chronicle, teller) = voice(&realm.chronicle, &cast.narrator).await?;
            let (echo, _) = voice(&realm.echo, &cast.narrator).await?;
            let (background, depth) = match realm.mind.unwrap_or(cast.mind) {
                MindKind::Plain => (None, String::new()),
                MindKind::Deep => {
                    let (background, dreamer) =
                        voice(&realm.background, cast.background.as_ref().unwrap_or(&ruler)).await?;
                    let dreams =
                        if dreamer == ruler { String::new() } else { format!(" that dreams with {dreamer}") };
                    (Some(background), format!(", with a deep mind{dreams}"))
                }
            };
            voices.push(Voices { sovereign, chronicle, echo, background });
            let narrated =
                if teller == ruler { String::new() } else { format!(", and narrated by {teller}") };
            roles.push((realm.name.as_str(), format!("{ruler}{depth}{narrated}")));
        }
        let billing = match &roles[..] {
            [(first, role), (second, same)] if role == same => {
                format!("{first} and {second} are ruled by {role}.")
            }
            _ => roles
                .iter()
                .map(|(name, role)| format!("{name} is ruled by {role}."))
                .collect::<Vec<_>>()
                .join(" "),
        };
        Ok((voices, billing))
    }

    async fn infer_backend(&self, last: Option<BackendKind>) -> anyhow::Result<BackendKind> {
        let SeatChoice { url, model, .. } = &self.wishes.seat;
        if let Some(last) = last.filter(|last| url.is_none() || last.is_server()) {
            return Ok(last);
        }
        if let Some(url) = url {
            return kind_of_server(url).await;
        }
        let wanted = match (model, &self.wishes.narrator_model) {
            (Some(model), _) => vec![model.as_str()],
            (None, narrator) => {
                vec![ollama::SOVEREIGN_MODEL, narrator.as_deref().unwrap_or(ollama::NARRATOR_MODEL)]
            }
        };
        let server = Ollama::at(None)?;
        let is_local_model =
            model.as_ref().is_some_and(|model| model.contains('/') || Path::new(model).exists());
        Ok(match server.missing(&wanted).await {
            Ok(missing) if missing.is_empty() => BackendKind::Ollama,
            _ if is_local_model => BackendKind::Embedded,
            _ if model.as_deref().and_then(Policy::named).is_some() => {
                bail!("that --model is a script, not a model. To use it, add --backend scripted")
            }
            _ if model.is_some() => BackendKind::Ollama,
            Ok(missing) => {
                let pulls = missing
                    .iter()
                    .map(|model| format!("`ollama pull {model}`"))
                    .collect::<Vec<_>>()
                    .join(" and ");
                let name = server.name();
                (self.services.report)(Progress::Notice(format!(
                    "{name} lacks the recommended models, so a smaller one runs in process. For better rulers run {pulls}, and start again with --backend ollama."
                )));
                BackendKind::Embedded
            }
            Err(_) => BackendKind::Embedded,
        })
    }

    /// Completes a choice from another seat, as far as the two share a back end.
    async fn seat_beside(&self, choice: &SeatChoice, usual: &Seat) -> anyhow::Result<Seat> {
        let backend = match (choice.backend, &choice.url) {
            (None, Some(url)) if !usual.backend.is_server() => kind_of_server(url).await?,
            (backend, _) => backend.unwrap_or(usual.backend),
        };
        self.seat(choice, backend, Some(usual).filter(|usual| usual.backend == backend)).await
    }

    /// Completes a choice from `usual`, a seat on the same back end, and then from the defaults.
    async fn seat(
        &self,
        choice: &SeatChoice,
        backend: BackendKind,
        usual: Option<&Seat>,
    ) -> anyhow::Result<Seat> {
        let url = match (&choice.url, backend) {
            (None, _) => usual.and_then(|seat| seat.url.clone()),
            (Some(url), BackendKind::Ollama) => {
                Some(ServerUrl::parse(url, ollama::DEFAULT_PORT)?.to_string())
            }
            (Some(url), BackendKind::Openai) => {
                Some(ServerUrl::parse(url, openai::DEFAULT_PORT)?.to_string())
            }
            (Some(_), _) => bail!(
                "the {} back end has no server. Leave out the URL, or choose ollama or openai",
                backend.name()
            ),
        };
        let model = match (&choice.model, usual, backend) {
            (Some(model), ..) => lasting_name(backend, model),
            (None, Some(usual), _) => usual.model.clone(),
            (None, None, BackendKind::Embedded) => self.services.embedded.default_model().await?.into(),
            (None, None, BackendKind::Ollama) => ollama::SOVEREIGN_MODEL.into(),
            (None, None, BackendKind::Scripted) => "steward".into(),
            (None, None, BackendKind::Openai) => {
                let server = Arc::new(OpenAi::at(url.as_deref())?);
                let pool = Pool::new(server.clone(), None, self.services.report.clone());
                let listing = if self.patient {
                    pool.patiently(|| server.listing()).await
                } else {
                    server.listing().await
                }?;
                match &listing.models[..] {
                    [only] => only.clone(),
                    _ => bail!("the server has no single model to use. {}", listing.offer()),
                }
            }
        };
        Ok(Seat { backend, url, model })
    }

    async fn voice(&self, seat: &Seat, temperature: f64) -> anyhow::Result<Voice> {
        let (backend, slots): (Arc<dyn Backend>, _) = match seat.backend {
            BackendKind::Embedded => (self.services.embedded.clone(), None),
            BackendKind::Ollama => (Arc::new(Ollama::at(seat.url.as_deref())?), self.wishes.parallel),
            BackendKind::Openai => (Arc::new(OpenAi::at(seat.url.as_deref())?), self.wishes.parallel),
            BackendKind::Scripted => {
                let policy = Policy::named(&seat.model).with_context(|| {
                    let hint = suggestion(&seat.model, Policy::NAMES.split(", "));
                    format!("no script is named {}.{hint} Choose {}", seat.model, Policy::NAMES)
                })?;
                return Ok(Voice::Script { policy, name: seat.model.to_lowercase() });
            }
        };
        let pool = self.services.pool(backend, slots);
        if self.patient {
            pool.patiently(|| pool.backend().prepare(&seat.model)).await
        } else {
            pool.backend().prepare(&seat.model).await
        }?;
        Ok(Voice::Model { pool, model: seat.model.clone(), temperature })
    }
}

/// A local model is stored by its full path, so that the world resumes from any folder.
fn lasting_name(backend: BackendKind, model: &str) -> String {
    let local = Some(Path::new(model)).filter(|path| backend == BackendKind::Embedded && path.exists());
    local
        .and_then(|path| std::path::absolute(path).ok())
        .map_or(model.into(), |path| path.display().to_string())
}

/// For an address that was given with no back end. The world keeps the answer, so it is never a guess.
pub async fn kind_of_server(url: &str) -> anyhow::Result<BackendKind> {
    if Ollama::at(Some(url))?.missing(&[]).await.is_ok() {
        return Ok(BackendKind::Ollama);
    }
    match OpenAi::at(Some(url))?.listing().await {
        Err(Failure::Outage(reason)) => {
            bail!("{reason}. Its kind is unknown until it answers or --backend names it")
        }
        _ => Ok(BackendKind::Openai),
    }
}
