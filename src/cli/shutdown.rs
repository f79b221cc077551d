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

/// Waits for Ctrl-C, for a service manager's SIGTERM, or for the terminal to close.
#[cfg(unix)]
async fn interrupted() {
    use tokio::signal::unix::{SignalKind, signal};
    let hangup = (!is_hangup_ignored()).then(SignalKind::hangup);
    let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup);
    let mut signals: Vec<_> = kinds.filter_map(|kind| signal(kind).ok()).collect();
    std::future::poll_fn(|context| {
        let has_arrived = signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready());
        if has_arrived { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
    })
    .await
}

/// `nohup` asks for a run to go on after the terminal closes, and a handler would undo that.
#[cfg(unix)]
#[expect(unsafe_code)]
fn is_hangup_ignored() -> bool {
    // SAFETY: a zeroed `sigaction` is valid, and with no new action the call only writes to it.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Waits for Ctrl-C, or for the console or the session to close.
#[cfg(windows)]
async fn interrupted() {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_logoff, ctrl_shutdown};
    let (Ok(mut c), Ok(mut pause), Ok(mut close), Ok(mut logoff), Ok(mut shutdown)) =
        (ctrl_c(), ctrl_break(), ctrl_close(), ctrl_logoff(), ctrl_shutdown())
    else {
        return std::future::pending().await;
    };
    tokio::select! {
        _ = c.recv() => (),
        _ = pause.recv() => (),
        _ = close.recv() => (),
        _ = logoff.recv() => (),
        _ = shutdown.recv() => (),
    }
}
