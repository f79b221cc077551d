//! Holds the loaded models and the request pools, which worlds that run side by side can share.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use gilded_void_core::history::{EnginePhase, EngineUpdate, SetupOption, SetupQuestion};
use gilded_void_core::measure::MeterChoice;
use gilded_void_inference::embedded::EmbeddedBackend;
use gilded_void_inference::hub::HubClient;
use gilded_void_llm::{Backend, BackendError, Progress, ProgressCallback, RequestPool};
use gilded_void_servers::LocalOllama;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::Observer;
use crate::meters::Meters;

/// After this, a world that was started and left alone goes on as if nobody had been asked.
const QUESTION_WAIT: Duration = Duration::from_secs(120);
const ANSWER_POLL_INTERVAL: Duration = Duration::from_millis(50);

pub struct SharedModels {
    pub(super) embedded: Arc<EmbeddedBackend>,
    pub(super) on_progress: ProgressCallback,
    pub(super) hub: HubClient,
    observer: Observer,
    local_ollama: Result<Arc<LocalOllama>, BackendError>,
    /// One for each back end, address and key.
    pools: Mutex<BTreeMap<(String, String), Arc<RequestPool>>>,
    /// Indexed by version, and then by lean meter.
    meters: [[OnceCell<Meters>; 2]; 2],
}

impl SharedModels {
    /// `observer` receives updates about downloads, loading and outages.
    pub fn new(observer: Observer) -> Self {
        let report = observer.clone();
        let on_progress: ProgressCallback = Arc::new(move |progress| {
            report(match progress {
                Progress::Downloading { what, done, total } => {
                    EngineUpdate::Phase(EnginePhase::Downloading { what, done, total })
                }
                Progress::Loading { what } => EngineUpdate::Phase(EnginePhase::Loading { what }),
                Progress::Outage { server, reason } => EngineUpdate::Outage { server, reason },
                Progress::Notice(notice) => EngineUpdate::Notice(notice),
            });
        });
        let hub = HubClient::from_env(on_progress.clone());
        let embedded = Arc::new(EmbeddedBackend::new(hub.clone(), on_progress.clone()));
        let local_ollama = LocalOllama::new(on_progress.clone()).map(Arc::new);
        Self {
            embedded,
            on_progress,
            hub,
            observer,
            local_ollama,
            pools: Mutex::default(),
            meters: Default::default(),
        }
    }

    pub async fn meters(&self, choice: MeterChoice) -> anyhow::Result<&Meters> {
        let cell = &self.meters[choice.version as usize][choice.lean as usize];
        cell.get_or_try_init(|| Meters::fetch(&self.hub, choice)).await
    }

    pub fn hub(&self) -> &HubClient {
        &self.hub
    }

    pub fn time_in_embedded_models(&self) -> Duration {
        self.embedded.busy_time()
    }

    /// The tokens that all models have read and written.
    pub fn tokens_used(&self) -> u64 {
        self.pools.lock().values().map(|pool| pool.tokens_used()).sum()
    }

    /// Fails if `OLLAMA_HOST` is not an address, which matters only to a world that uses it.
    pub(super) fn local_ollama(&self, slots: Option<usize>) -> Result<Arc<LocalOllama>, BackendError> {
        let ollama = self.local_ollama.clone()?;
        slots.into_iter().for_each(|slots| ollama.set_slots(slots));
        Ok(ollama)
    }

    /// Returns the index of the option that the user chose, if any.
    pub(super) async fn ask(&self, text: String, options: Vec<SetupOption>) -> Option<usize> {
        let ((answer, answers), count, until) =
            (mpsc::channel(), options.len(), Instant::now() + QUESTION_WAIT);
        (self.observer)(EngineUpdate::Question(SetupQuestion { text, options, until, answer }));
        let chosen = loop {
            match answers.try_recv() {
                Err(mpsc::TryRecvError::Empty) if Instant::now() < until => {}
                answer => break answer.ok().filter(|chosen| *chosen < count),
            }
            tokio::time::sleep(ANSWER_POLL_INTERVAL).await;
        };
        (self.on_progress)(Progress::Loading { what: "the rulers".into() });
        chosen
    }

    /// The first back end with this name and `distinction` is kept, and any later one is dropped unused.
    pub(super) fn pool(
        &self,
        backend: Arc<dyn Backend>,
        distinction: &str,
        slots: Option<usize>,
    ) -> Arc<RequestPool> {
        let mut pools = self.pools.lock();
        pools
            .entry((backend.name(), distinction.into()))
            .or_insert_with(|| Arc::new(RequestPool::new(backend, slots, self.on_progress.clone())))
            .clone()
    }
}
