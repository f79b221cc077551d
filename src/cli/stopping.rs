//! Running async work that Ctrl-C can end cleanly.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use tokio::sync::Notify;

#[derive(PartialEq)]
pub enum Ending {
    Finished,
    Stopped,
    Interrupted,
}

/// Does some work, unless a signal or `stop` comes first.
pub fn until_stopped(
    work: impl Future<Output = anyhow::Result<()>>,
    stop: &Notify,
) -> anyhow::Result<Ending> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let ending = runtime.block_on(async {
        tokio::select! {
            biased;
            () = interrupted() => Ok(Ending::Interrupted),
            () = stop.notified() => Ok(Ending::Stopped),
            outcome = work => outcome.map(|()| Ending::Finished),
        }
    });
    // A model may be in the middle of loading, and nothing that it is doing is worth waiting for.
    runtime.shutdown_background();
    ending
}

/// For work whose output is no good unless it is whole.
pub fn until_done(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    anyhow::ensure!(until_stopped(work, &Notify::new())? == Ending::Finished, "stopped before the end");
    Ok(())
}

/// For work that is not async: a flag that a signal raises, in place of ending the process.
pub fn flag_on_signal() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let (raised, (listening, is_listening)) = (flag.clone(), mpsc::channel::<()>());
    // The handlers are in place by the time that the work is first polled.
    let wait = async {
        drop(listening);
        std::future::pending().await
    };
    std::thread::spawn(move || raised.store(until_stopped(wait, &Notify::new()).is_ok(), Ordering::Relaxed));
    let _ = is_listening.recv();
    flag
}

/// Ctrl-C, or a service manager's request to stop.
async fn interrupted() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! {
            Ok(()) = tokio::signal::ctrl_c() => (),
            _ = terminate.recv() => (),
        };
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}
