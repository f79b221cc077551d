//! Encodes frames to a video file through `ffmpeg`. Memory use is constant, and the file gets its final name
//! only once it is complete.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use anyhow::{Context, anyhow, ensure};
use gilded_void_platform::files::PartialFile;
use gilded_void_text::{clip, one_line};

const INSTALL_HINT: &str =
    "Install it with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`";
/// Players assume this colour space, and phones need this pixel format.
const COLOUR_OPTIONS: &str = "-pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc bt709";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VideoFormat {
    Mp4,
    Webm,
    Gif,
}

impl VideoFormat {
    /// Whether there is an ffmpeg that can write it.
    pub fn check(self) -> anyhow::Result<()> {
        check_codec(self.codec().0)
    }

    pub fn of(file: &Path) -> Option<Self> {
        let extension = file.extension()?.to_ascii_lowercase();
        [("mp4", Self::Mp4), ("webm", Self::Webm), ("gif", Self::Gif)]
            .into_iter()
            .find_map(|(name, video_format)| (extension == name).then_some(video_format))
    }

    /// The codec that frames are piped to, and its options.
    fn codec(self) -> (&'static str, String) {
        match self {
            Self::Mp4 => (
                "libx264",
                // H.264 has no odd sizes, so those gain a line.
                format!(
                    "-vf scale=ceil(iw/2)*2:ceil(ih/2)*2:flags=neighbor:out_color_matrix=bt709 {COLOUR_OPTIONS} \
                     -preset veryfast -crf 20 -movflags +faststart -f mp4"
                ),
            ),
            Self::Webm => (
                "libvpx-vp9",
                format!(
                    "-vf scale=out_color_matrix=bt709 {COLOUR_OPTIONS} -deadline realtime -cpu-used 7 -crf 30 -b:v 0 -f webm"
                ),
            ),
            // One palette for the whole film takes two passes, over a lossless copy on disk.
            Self::Gif => ("ffv1", "-f nut".into()),
        }
    }
}

pub struct VideoEncoder {
    ffmpeg: FfmpegProcess,
    frame_bytes: usize,
    frames: u32,
    out: PathBuf,
    partial: PartialFile,
    /// The lossless copy from which a GIF is made.
    lossless: Option<PartialFile>,
}

impl VideoEncoder {
    /// Fails at once if there is no encoder, or no place for the file.
    pub fn start(out: &Path, (width, height): (u32, u32), fps: u32) -> anyhow::Result<Self> {
        let video_format = VideoFormat::of(out).context("a video's name must end in .mp4, .webm or .gif")?;
        let (codec, options) = video_format.codec();
        check_codec(codec)?;
        let partial = PartialFile::begin(out)?.0;
        let lossless = (video_format == VideoFormat::Gif).then(|| scratch(out, "frames")).transpose()?;
        let mut command = ffmpeg(&format!(
            "-f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {fps} -i - -c:v {codec} {options}"
        ));
        let ffmpeg = FfmpegProcess::spawn(command.arg(file_arg(lossless.as_ref().unwrap_or(&partial))))?;
        let frame_bytes = width as usize * height as usize * 4;
        Ok(Self { ffmpeg, frame_bytes, frames: 0, out: out.to_owned(), partial, lossless })
    }

    /// Waits while the encoder is behind.
    pub fn add(&mut self, rgba: &[u8]) -> anyhow::Result<()> {
        ensure!(rgba.len() == self.frame_bytes, "a frame is not of the video's size");
        self.frames += 1;
        if self.ffmpeg.child.stdin.as_mut().is_some_and(|pipe| pipe.write_all(rgba).is_ok()) {
            return Ok(());
        }
        let cause = self.ffmpeg.wait().err().unwrap_or_else(|| anyhow!("ffmpeg stopped early"));
        Err(cause.context(not_written(&self.out)))
    }

    pub fn finish(self) -> anyhow::Result<()> {
        self.finish_if(|| Ok(()))
    }

    /// `check` runs just before the file gets its final name, and an error from it discards the file.
    pub fn finish_if(mut self, check: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<()> {
        self.complete().context(not_written(&self.out))?;
        check()?;
        self.partial.publish().context(not_written(&self.out))
    }

    fn complete(&mut self) -> anyhow::Result<()> {
        ensure!(self.frames > 0, "no frame was drawn");
        self.ffmpeg.wait()?;
        if let Some(frames) = &self.lossless {
            let palette = scratch(&self.out, "palette")?;
            let mut palettegen = ffmpeg("-i");
            palettegen.arg(file_arg(frames)).args("-vf palettegen -c:v png -f nut".split(' '));
            FfmpegProcess::spawn(palettegen.arg(file_arg(&palette)))?.wait()?;
            let mut paletteuse = ffmpeg("-i");
            paletteuse.arg(file_arg(frames)).arg("-i").arg(file_arg(&palette));
            paletteuse.args("-lavfi paletteuse=dither=none:diff_mode=rectangle -f gif".split(' '));
            FfmpegProcess::spawn(paletteuse.arg(file_arg(&self.partial)))?.wait()?;
        }
        ensure!(self.partial.path().metadata()?.len() > 0, "ffmpeg wrote nothing");
        Ok(())
    }
}

fn not_written(out: &Path) -> String {
    format!("{} was not written; check that the disk has room", out.display())
}

fn scratch(out: &Path, name: &str) -> anyhow::Result<PartialFile> {
    Ok(PartialFile::begin(&out.with_added_extension(name))?.0)
}

/// Without the prefix, ffmpeg reads a name with a colon as a protocol, and one with a dash as an option.
fn file_arg(partial: &PartialFile) -> OsString {
    ["file:".as_ref(), partial.path().as_os_str()].into_iter().collect()
}

fn ffmpeg(options: &str) -> Command {
    let mut command = Command::new("ffmpeg");
    command.args("-hide_banner -loglevel error -xerror -y".split(' ')).args(options.split_whitespace());
    command
}

fn check_codec(codec: &str) -> anyhow::Result<()> {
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
struct FfmpegProcess {
    child: Child,
    stderr_reader: Option<JoinHandle<String>>,
}

impl FfmpegProcess {
    fn spawn(command: &mut Command) -> anyhow::Result<Self> {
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

    /// Some versions exit with 0 after failing to write, so any output on stderr is a failure.
    fn wait(&mut self) -> anyhow::Result<()> {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// ffmpeg itself exits with 0 for both.
    #[test]
    fn a_short_frame_is_refused_and_no_frames_leave_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let mut encoder = VideoEncoder::start(&folder.path().join("film.mp4"), (16, 16), 10).unwrap();
        assert!(encoder.add(&[0; 100]).is_err() && encoder.finish().is_err());
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
