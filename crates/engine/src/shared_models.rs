//! Holds the loaded models and the request pools, which worlds that run side by side can share.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use gilded_void_core::history::{EnginePhase, EngineUpdate};
use gilded_void_core::world::scenario::LeanMeter;
use gilded_void_inference::embedded::EmbeddedBackend;
use gilded_void_inference::hub::HubClient;
use gilded_void_llm::{Backend, Progress, ProgressCallback, RequestPool};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::Observer;
use crate::meters::Meters;

pub struct SharedModels {
    pub(super) embedded: Arc<EmbeddedBackend>,
    pub(super) on_progress: ProgressCallback,
    hub: HubClient,
    /// One for each back end and address.
    pools: Mutex<BTreeMap<String, Arc<RequestPool>>>,
    /// Indexed by [`LeanMeter`].
    meters: [OnceCell<Meters>; 2],
}

impl SharedModels {
    /// `observer` receives updates about downloads, loading and outages.
    pub fn new(observer: Observer) -> Self {
        let on_progress: ProgressCallback = Arc::new(move |progress| {
            observer(match progress {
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
        Self { embedded, on_progress, hub, pools: Mutex::default(), meters: Default::default() }
    }

    pub async fn meters(&self, meter: LeanMeter) -> anyhow::Result<&Meters> {
        self.meters[meter as usize]
            .get_or_try_init(|| Meters::load(&self.hub, &self.on_progress, meter))
            .await
    }

    pub fn time_in_embedded_models(&self) -> Duration {
        self.embedded.busy_time()
    }

    pub(super) fn pool(&self, backend: Arc<dyn Backend>, slots: Option<usize>) -> Arc<RequestPool> {
        let mut pools = self.pools.lock();
        pools
            .entry(backend.name())
            .or_insert_with(|| Arc::new(RequestPool::new(backend, slots, self.on_progress.clone())))
            .clone()
    }
}
