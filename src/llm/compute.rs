//! Sharing the processor among the models in this process.

use std::sync::RwLock;

use candle_core::utils::with_threadpool;
use tokio::task::spawn_blocking;

static PROCESSOR: RwLock<()> = RwLock::new(());

/// Runs tensor work off the async threads, inside candle's pool so that each of its many small
/// parallel steps starts without a hand-over.
pub async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    spawn_blocking(|| {
        let _shared = PROCESSOR.read();
        with_threadpool(work)
    })
    .await?
}

/// For a language model. Its threads spin at every step for the slowest of them, so any other work
/// beside it costs more than that work's own time.
pub(super) async fn compute_alone<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    spawn_blocking(|| {
        let _alone = PROCESSOR.write();
        with_threadpool(work)
    })
    .await?
}
