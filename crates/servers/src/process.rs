//! Runs a server as a child process that cannot outlive this one, however this one ends.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::bail;
use gilded_void_text::{clip, one_line};

/// Enough to read a large model from a slow disk.
const START_TIMEOUT: Duration = Duration::from_secs(600);
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const LOG_TAIL_BYTES: u64 = 4_000;

pub struct ServerProcess {
    child: Child,
    /// The server's standard error, in a file with no name.
    log: File,
    _tether: Tether,
}

impl ServerProcess {
    /// Returns once `is_ready` says so.
    pub async fn start<F: Future<Output = bool>>(
        mut command: Command,
        is_ready: impl Fn() -> F,
    ) -> anyhow::Result<Self> {
        let log = tempfile::tempfile()?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.try_clone()?);
        let (child, tether) = Tether::spawn(command)?;
        let (mut process, started) = (Self { child, log, _tether: tether }, Instant::now());
        while !is_ready().await {
            if let Some(last_words) = process.exit_message() {
                bail!(last_words);
            }
            if started.elapsed() > START_TIMEOUT {
                bail!("it was not ready after ten minutes");
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        Ok(process)
    }

    /// How the server ended, with the last errors that it printed, or `None` while it runs.
    pub fn exit_message(&mut self) -> Option<String> {
        let status = self.child.try_wait().ok()??;
        let log = self.log_tail().unwrap_or_default();
        let errors = log.lines().filter(|line| line.to_lowercase().contains("error"));
        let parts: Vec<String> = [status.to_string()].into_iter().chain(errors.map(one_line)).collect();
        Some(clip(&parts.join("; "), 400))
    }

    fn log_tail(&mut self) -> io::Result<String> {
        self.log.seek(SeekFrom::Start(self.log.metadata()?.len().saturating_sub(LOG_TAIL_BYTES)))?;
        let mut tail = Vec::new();
        self.log.read_to_end(&mut tail)?;
        Ok(String::from_utf8_lossy(&tail).into())
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A shell that leads the server's process group, and kills the group when its input closes. The system closes
/// that pipe even if this process is killed. The group includes the runners that Ollama starts.
#[cfg(unix)]
struct Tether(Child);

#[cfg(unix)]
impl Tether {
    fn spawn(mut command: Command) -> anyhow::Result<(Child, Self)> {
        use std::os::unix::process::CommandExt;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"]).process_group(0);
        let tether = Self(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
        Ok((command.process_group(tether.0.id().cast_signed()).spawn()?, tether))
    }
}

#[cfg(unix)]
impl Drop for Tether {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.0.wait();
    }
}

/// A job object, whose processes Windows kills when its last handle closes.
#[cfg(windows)]
struct Tether {
    _job: win32job::Job,
}

#[cfg(windows)]
impl Tether {
    fn spawn(mut command: Command) -> anyhow::Result<(Child, Self)> {
        use std::os::windows::io::AsRawHandle;
        use std::os::windows::process::CommandExt;
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        let job = win32job::Job::create_with_limit_info(
            win32job::ExtendedLimitInfo::new().limit_kill_on_job_close(),
        )?;
        let mut child = command.creation_flags(CREATE_NO_WINDOW).spawn()?;
        job.assign_process(child.as_raw_handle() as isize).inspect_err(|_| drop(child.kill()))?;
        Ok((child, Self { _job: job }))
    }
}
