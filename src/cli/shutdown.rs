//! Runs async work so that Ctrl-C can end it cleanly.

#[cfg(feature = "window")]
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
    mpsc,
};

use tokio::sync::Notify;

#[derive(PartialEq)]
pub enum WorkOutcome {
    Finished,
    Stopped,
    Interrupted,
}

/// Runs `work` until it finishes, a signal arrives or `stop` is notified.
pub fn until_stopped(
    work: impl Future<Output = anyhow::Result<()>>,
    stop: &Notify,
) -> anyhow::Result<WorkOutcome> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let reason = runtime.block_on(async {
        tokio::select! {
            biased;
            () = interrupted() => Ok(WorkOutcome::Interrupted),
            () = stop.notified() => Ok(WorkOutcome::Stopped),
            outcome = work => outcome.map(|()| WorkOutcome::Finished),
        }
    });
    // Do not wait for blocking tasks: one may still be loading a model that is no longer needed.
    runtime.shutdown_background();
    reason
}

/// Runs `work` and treats an interruption as an error, for commands whose partial output is useless.
pub fn until_done(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    anyhow::ensure!(until_stopped(work, &Notify::new())? == WorkOutcome::Finished, "stopped before the end");
    Ok(())
}

/// Returns a flag that a signal sets instead of ending the process, for work that is not async.
#[cfg(feature = "window")]
pub fn flag_on_signal() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let (thread_flag, (ready_sender, ready)) = (flag.clone(), mpsc::channel::<()>());
    // The signal handlers are installed before this future is first polled.
    let wait = async {
        drop(ready_sender);
        std::future::pending().await
    };
    std::thread::spawn(move || {
        thread_flag.store(until_stopped(wait, &Notify::new()).is_ok(), Ordering::Relaxed)
    });
    let _ = ready.recv();
    flag
}

/// Waits for Ctrl-C, or for a service manager's SIGTERM.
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
