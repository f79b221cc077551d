//! Shares the CPU among the models in this process.

use candle_core::utils::with_threadpool;
use tokio::sync::RwLock;
use tokio::task::spawn_blocking;

/// The lock is fair, so a language model's steps and the encoders' work take turns.
static CPU_LOCK: RwLock<()> = RwLock::const_new(());

/// Runs tensor work off the async threads. It runs inside candle's pool, so that its many small
/// parallel steps start without switching threads.
pub async fn compute<T: Send + 'static>(
    work: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    spawn_blocking(|| {
        let _shared = CPU_LOCK.blocking_read();
        with_threadpool(work)
    })
    .await?
}

/// Runs a language model's step with the CPU to itself. This blocks, so call it from the model's thread.
/// At every step its workers spin until the slowest finishes, so other work would delay them by more than
/// that work's own duration.
pub(super) fn compute_exclusively<T>(work: impl FnOnce() -> T) -> T {
    let _exclusive = CPU_LOCK.blocking_write();
    work()
}
