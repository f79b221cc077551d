//! Chooses the models of a new world for which the user named none, from what this machine has.

use std::time::Duration;

use gilded_void_core::history::SetupOption;
use gilded_void_core::world::scenario::BackendKind;
use gilded_void_inference::embedded::{CANDIDATES, CandidateModel};
use gilded_void_inference::gguf_source;
use gilded_void_llm::{Backend, Progress};
use gilded_void_servers::{FreeMemory, GEMMA_1B, GEMMA_4B, Program, RecommendedModel};
use gilded_void_text::{gigabytes, short_model_name};

use super::ModelSelector;
use super::connection::MIN_FREE_PARAMETERS;
use super::pull::download_size;

/// A back end, and its model if that is not its default.
type FirstChoice = (BackendKind, Option<String>);

impl ModelSelector<'_> {
    pub(super) async fn first_backend(&self) -> anyhow::Result<FirstChoice> {
        let (ollama, report) =
            (self.shared_models.local_ollama(self.model_options.parallel)?, &self.shared_models.on_progress);
        let narrator = self.model_options.narrator_model.as_deref().unwrap_or(GEMMA_1B.ollama_name);
        let missing = match ollama.started().await {
            Ok(client) => client.missing_models(&[GEMMA_4B.ollama_name, narrator]).await.ok(),
            Err(error) => {
                report(Progress::Notice(format!("{error}.")));
                None
            }
        };
        if missing.as_ref().is_some_and(|missing| missing.is_empty() || self.model_options.pulls) {
            return Ok((BackendKind::Ollama, None));
        }
        let on_llama = match Program::LlamaServer.find() {
            Some(_) => Some(FreeMemory::measure().await.recommended()),
            None => None,
        };
        if self.model_options.may_ask
            && let Some(choice) = self.ask_first_choice(missing.as_deref(), on_llama).await?
        {
            for model in missing.iter().flatten().filter(|_| choice.0 == BackendKind::Ollama) {
                ollama.client().pull(model, report).await?;
            }
            return Ok(choice);
        }
        if let Some(models) = on_llama {
            let fetch =
                |model: &RecommendedModel| gguf_source::locate(&self.shared_models.hub, model.hub_name);
            match async { anyhow::Ok([fetch(models[0]).await?, fetch(models[1]).await?]) }.await {
                Ok(_) => return Ok((BackendKind::Llama, None)),
                Err(error) => report(Progress::Notice(format!("Stepping down from llama-server: {error}."))),
            }
        }
        report(Progress::Notice(match missing {
            Some(missing) => {
                let pulls: Vec<_> = missing.iter().map(|model| format!("`ollama pull {model}`")).collect();
                format!(
                    "{} lacks the recommended models, so a smaller one runs in process. For better rulers start again with --backend ollama --pull, or run {}.",
                    ollama.name(),
                    pulls.join(" and ")
                )
            }
            None => format!("The rulers run in process. {}", install_advice()),
        }));
        Ok((BackendKind::Embedded, None))
    }

    /// `missing` are the models that Ollama lacks, if it is there at all.
    async fn ask_first_choice(
        &self,
        missing: Option<&[&str]>,
        on_llama: Option<[&RecommendedModel; 2]>,
    ) -> anyhow::Result<Option<FirstChoice>> {
        let hub = &self.shared_models.hub;
        (self.shared_models.on_progress)(Progress::Loading { what: "a speed trial".into() });
        let mut timed = Vec::new();
        for candidate in CANDIDATES.iter().filter(|candidate| candidate.fits_in_memory()) {
            timed.push((candidate, candidate.time_a_year().await?));
        }
        // A server's speed is unknown before its model is there, so the largest trial is scaled to it.
        let on_server = |model: &RecommendedModel, download: String| {
            let scaled = |(tried, year): &(&CandidateModel, Duration)| {
                year.mul_f64(model.parameters as f64 / tried.parameters() as f64)
            };
            let year = seconds(timed.first().map(scaled).unwrap_or_default());
            format!("{download} On the processor alone a year takes {year} or more. A GPU is faster.")
        };
        let mut offers = Vec::new();
        if let Some(missing) = missing {
            let label = format!("{} on Ollama", GEMMA_4B.title);
            offers.push((label, on_server(&GEMMA_4B, download_size(missing)), (BackendKind::Ollama, None)));
        }
        if let Some([ruler, narrator]) = on_llama {
            let both = if ruler.hub_name == narrator.hub_name { &[ruler][..] } else { &[ruler, narrator] };
            let absent = both.iter().filter(|model| !gguf_source::is_on_disk(hub, model.hub_name));
            let detail = on_server(ruler, download(absent.map(|model| model.gguf_bytes).sum()));
            offers.push((format!("{} on llama-server", ruler.title), detail, (BackendKind::Llama, None)));
        }
        let advice = if offers.is_empty() { format!(" {}", install_advice()) } else { String::new() };
        for (candidate, year) in &timed {
            // The weights are published with 16 bits each.
            let bytes = if candidate.is_cached(hub) { 0 } else { 2 * candidate.parameters() };
            let quality =
                if candidate.parameters() < MIN_FREE_PARAMETERS { " It writes poorly." } else { "" };
            offers.push((
                format!("{} in this program", short_model_name(candidate.repo).trim_end_matches("-Instruct")),
                format!("{} A year takes about {}.{quality}", download(bytes), seconds(*year)),
                (BackendKind::Embedded, Some(candidate.repo.into())),
            ));
        }
        let (options, mut choices): (Vec<_>, Vec<_>) =
            offers.into_iter().map(|(label, detail, choice)| (SetupOption { label, detail }, choice)).unzip();
        let text = format!("Who shall rule? This machine can run these, and the first writes best.{advice}");
        Ok(self.shared_models.ask(text, options).await.map(|chosen| choices.swap_remove(chosen)))
    }
}

fn install_advice() -> String {
    format!("For better rulers, install Ollama with `{}`.", Program::Ollama.install_command())
}

fn download(bytes: u64) -> String {
    if bytes == 0 { "Already downloaded.".into() } else { format!("Downloads {}.", gigabytes(bytes)) }
}

fn seconds(duration: Duration) -> String {
    format!("{} s", duration.as_secs_f64().ceil())
}
