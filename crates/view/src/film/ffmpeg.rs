//! Runs `ffmpeg`.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use anyhow::{anyhow, ensure};
use gilded_void_platform::files::PartialFile;
use gilded_void_platform::programs;
use gilded_void_text::{clip, one_line};

const INSTALL_HINT: &str =
    "Install it with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`";

/// Without the prefix, ffmpeg reads a name with a colon as a protocol, and one with a dash as an option.
pub fn file_arg(partial: &PartialFile) -> OsString {
    ["file:".as_ref(), partial.path().as_os_str()].into_iter().collect()
}

pub fn ffmpeg(options: &str) -> Command {
    let mut command = Command::new(programs::find("ffmpeg").unwrap_or("ffmpeg".into()));
    command.args("-hide_banner -loglevel error -xerror -y".split(' ')).args(options.split_whitespace());
    command
}

pub fn check_codec(codec: &str) -> anyhow::Result<()> {
    let listing = ffmpeg("-encoders").stdin(Stdio::null()).output();
    let listing = listing.map_err(|error| {
        anyhow!("video needs ffmpeg, which cannot be started ({error}). {INSTALL_HINT}. A .png needs none")
    })?;
    ensure!(
        String::from_utf8_lossy(&listing.stdout).split_whitespace().any(|word| word == codec),
        "this ffmpeg lacks the {codec} encoder. Choose another kind of file, or a full build. {INSTALL_HINT}"
    );
    Ok(())
}

/// A running `ffmpeg`, which is killed if it is dropped.
pub struct FfmpegProcess {
    child: Child,
    stderr_reader: Option<JoinHandle<String>>,
}

impl FfmpegProcess {
    pub fn spawn(command: &mut Command) -> anyhow::Result<Self> {
        // Keep Ctrl-C from reaching ffmpeg. We handle it, so that a recording in the window ends complete.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        // CREATE_NEW_PROCESS_GROUP.
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(command, 0x200);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        // Read to the end, or a full pipe would stall it.
        let stderr_reader = child.stderr.take().map(|mut stderr| {
            std::thread::spawn(move || {
                let mut first = Vec::new();
                let _ = (&mut stderr).take(4_096).read_to_end(&mut first);
                let _ = io::copy(&mut stderr, &mut io::sink());
                clip(&one_line(&String::from_utf8_lossy(&first)), 300)
            })
        });
        Ok(Self { child, stderr_reader })
    }

    /// Returns whether it took the bytes.
    pub fn feed(&mut self, bytes: &[u8]) -> bool {
        self.child.stdin.as_mut().is_some_and(|pipe| pipe.write_all(bytes).is_ok())
    }

    /// Some versions exit with 0 after failing to write, so any output on stderr is a failure.
    pub fn wait(&mut self) -> anyhow::Result<()> {
        let status = self.child.wait()?;
        let stderr = self.stderr_reader.take().and_then(|reader| reader.join().ok()).unwrap_or_default();
        ensure!(status.success() && stderr.is_empty(), "ffmpeg failed ({status}). {stderr}");
        Ok(())
    }
}

impl Drop for FfmpegProcess {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
