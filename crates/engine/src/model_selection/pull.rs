//! Downloads the models that Ollama lacks, once the user agrees, and newer versions on request.

use anyhow::ensure;
use gilded_void_core::history::{ModelSpec, SetupOption};
use gilded_void_core::world::scenario::BackendKind;
use gilded_void_inference::gguf_source::HubName;
use gilded_void_llm::ollama::Ollama;
use gilded_void_servers::{GEMMA_1B, GEMMA_4B};
use gilded_void_text::gigabytes;

use super::ModelSelector;

impl ModelSelector<'_> {
    /// A model that is still missing afterwards is reported when it is prepared.
    pub(super) async fn pull(&self, specs: Vec<&ModelSpec>) -> anyhow::Result<()> {
        let (pulls, mut wanted) = (self.model_options.pulls, Vec::<&ModelSpec>::new());
        if !pulls && !self.model_options.may_ask {
            return Ok(());
        }
        for (nth, spec) in specs.iter().enumerate() {
            match spec.backend {
                _ if specs[..nth].contains(spec) => {}
                BackendKind::Ollama => {
                    let missing = self.ollama(spec).await?.missing_models(&[&spec.model]).await;
                    wanted.extend(missing.is_ok_and(|missing| !missing.is_empty()).then_some(*spec));
                }
                BackendKind::Embedded | BackendKind::Llama if pulls => {
                    if let Ok(name) = HubName::parse(&spec.model) {
                        self.shared_models.hub.unpin_if_outdated(name.repo).await?;
                    }
                }
                _ => {}
            }
        }
        let names: Vec<&str> = wanted.iter().map(|spec| spec.model.as_str()).collect();
        if !pulls && !names.is_empty() {
            let no =
                SetupOption { label: "Do not download".into(), detail: "The world stops, unharmed.".into() };
            let yes = SetupOption { label: "Download".into(), detail: download_size(&names) };
            let listed = names.join(" and ");
            ensure!(
                self.shared_models.ask(format!("Ollama does not have {listed}."), vec![yes, no]).await
                    == Some(0),
                "Ollama does not have {listed}. Add --pull to download, or choose another with --model"
            );
        }
        for spec in wanted {
            self.ollama(spec).await?.pull(&spec.model, &self.shared_models.on_progress).await?;
        }
        Ok(())
    }

    async fn ollama(&self, spec: &ModelSpec) -> anyhow::Result<Ollama> {
        if spec.url.is_none() {
            self.shared_models.local_ollama(self.model_options.parallel)?.started().await?;
        }
        Ok(Ollama::new(spec.url.as_deref())?)
    }
}

/// Ollama tells a size only once the download has begun.
pub(super) fn download_size(names: &[&str]) -> String {
    let size =
        |name: &&str| Some([GEMMA_4B, GEMMA_1B].iter().find(|it| it.ollama_name == *name)?.ollama_bytes);
    match names.iter().map(size).sum() {
        Some(bytes) => format!("Downloads {}.", gigabytes(bytes)),
        None => "The size shows when the download begins.".into(),
    }
}
