//! Sharing the processor among the models in this process.

use candle_core::utils::with_threadpool;
use tokio::sync::RwLock;
use tokio::task::spawn_blocking;

/// It is fair, so a language model's steps and the meters' work take turns.
static PROCESSOR: RwLock<()> = RwLock::const_new(());

/// Runs tensor work off the async threads, inside candle's pool so that each of its many small
/// parallel steps starts without a hand-over.
pub async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    spawn_blocking(|| {
        let _shared = PROCESSOR.blocking_read();
        with_threadpool(work)
    })
    .await?
}

/// For a language model, on a thread of its own. Its workers spin at every step for the slowest of
/// them, so any other work beside it costs more than that work's own time.
pub(super) fn alone<T>(work: impl FnOnce() -> T) -> T {
    let _alone = PROCESSOR.blocking_write();
    work()
}
