//! The models and servers that a process holds. Worlds that run side by side share one of these.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::OnceCell;

use super::Observer;
use crate::history::{Phase, Update};
use crate::llm::embedded::Embedded;
use crate::llm::hub::Hub;
use crate::llm::{Backend, Pool, Progress, Reporter};
use crate::memory::Meaning;
use crate::sync::lock;
use crate::world::scenario::LeanMeter;

pub struct Services {
    pub(super) embedded: Arc<Embedded>,
    pub(super) report: Reporter,
    hub: Hub,
    /// One for each back end and address.
    pools: Mutex<BTreeMap<String, Arc<Pool>>>,
    /// One for each meter.
    meanings: [OnceCell<Meaning>; 2],
}

impl Services {
    /// `observer` is told of downloads, loading and outages.
    pub fn new(observer: Observer) -> Self {
        let report: Reporter = Arc::new(move |progress| {
            observer(match progress {
                Progress::Downloading { what, done, total } => {
                    Update::Phase(Phase::Downloading { what, done, total })
                }
                Progress::Loading { what } => Update::Phase(Phase::Loading { what }),
                Progress::Outage { server, reason } => Update::Outage { server, reason },
                Progress::Notice(notice) => Update::Notice(notice),
            });
        });
        let hub = Hub::from_env(report.clone());
        let embedded = Arc::new(Embedded::new(hub.clone(), report.clone()));
        Self { embedded, report, hub, pools: Mutex::default(), meanings: Default::default() }
    }

    pub async fn meaning(&self, meter: LeanMeter) -> anyhow::Result<&Meaning> {
        self.meanings[meter as usize].get_or_try_init(|| Meaning::load(&self.hub, &self.report, meter)).await
    }

    pub fn time_in_embedded_models(&self) -> Duration {
        self.embedded.busy()
    }

    pub(super) fn pool(&self, backend: Arc<dyn Backend>, slots: Option<usize>) -> Arc<Pool> {
        let mut pools = lock(&self.pools);
        pools
            .entry(backend.name())
            .or_insert_with(|| Arc::new(Pool::new(backend, slots, self.report.clone())))
            .clone()
    }
}
