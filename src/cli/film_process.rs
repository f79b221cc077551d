//! Draws a film in a child process, which reports its progress through a pipe.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{bail, ensure};
use gilded_void_view::FilmProgress;

const PLANNING_REPORT_INTERVAL: Duration = Duration::from_millis(300);

/// Reports no progress until the sender is dropped. The window cancels a film by closing the pipe, and must not
/// have to wait for a download to do so.
pub fn report_while_planning() -> mpsc::Sender<()> {
    let (planning, over) = mpsc::channel();
    std::thread::spawn(move || {
        while over.recv_timeout(PLANNING_REPORT_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
            if writeln!(io::stdout(), "0 -").is_err() {
                std::process::exit(1);
            }
        }
    });
    planning
}

/// Runs `record` as a child process, because a process can have only one Bevy app and the window has it.
pub fn record(
    world: &Path,
    out: &Path,
    options: &[&str],
    report: &dyn Fn(FilmProgress) -> bool,
) -> anyhow::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["record", "--report", "--world"]).arg(world).arg("--out").arg(out).args(options);
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let lines =
        child.stdout.take().into_iter().flat_map(|out| BufReader::new(out).lines().map_while(Result::ok));
    let progress = |line: String| {
        let (share, left) = line.split_once(' ')?;
        Some(FilmProgress { share: share.parse().ok()?, left: left.parse().ok().map(Duration::from_secs) })
    };
    let is_wanted = lines.filter_map(progress).all(report);
    let output = child.wait_with_output()?;
    ensure!(is_wanted, "the film was cancelled");
    match String::from_utf8_lossy(&output.stderr).rsplit_once("error: ") {
        _ if output.status.success() => Ok(()),
        Some((_, message)) => bail!("{}", message.trim()),
        None => bail!(
            "the program that draws the film stopped ({}). Try again, at a lower quality",
            output.status
        ),
    }
}
