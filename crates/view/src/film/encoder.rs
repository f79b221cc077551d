//! Encodes frames and sound to a video file. Memory use is constant, and the file gets its final name only once
//! it is complete.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use gilded_void_platform::files::PartialFile;
use gilded_void_sound::{LoudnessMeter, SAMPLE_RATE};

use super::ffmpeg::{FfmpegProcess, check_codec, ffmpeg, file_arg};

/// What video sites turn everything to.
const TARGET_LUFS: f64 = -14.0;
/// The limiter that follows the gain takes about this much off again.
const LIMITER_LOSS: f64 = 0.4;
/// Near-silence is not turned up into noise.
const MAX_GAIN_DB: f64 = 30.0;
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
    pub fn check(self, has_sound: bool) -> anyhow::Result<()> {
        check_codec(self.codec().0)?;
        self.sound_codec().filter(|_| has_sound).map_or(Ok(()), |(codec, _)| check_codec(codec))
    }

    pub fn holds_sound(self) -> bool {
        self.sound_codec().is_some()
    }

    /// The codec of the sound, and the options of the file that holds it with the picture.
    fn sound_codec(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Mp4 => Some(("aac", "-b:a 192k -movflags +faststart -f mp4")),
            Self::Webm => Some(("libopus", "-b:a 128k -f webm")),
            Self::Gif => None,
        }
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

#[derive(Clone, Copy)]
pub struct VideoSettings {
    pub size: (u32, u32),
    pub fps: u32,
    /// A GIF has none, whatever this says.
    pub has_sound: bool,
}

pub struct VideoEncoder {
    ffmpeg: FfmpegProcess,
    frame_bytes: usize,
    frames: u32,
    out: PathBuf,
    partial: PartialFile,
    /// Where the frames go, if the file needs a second pass for its palette or its sound.
    picture: Option<PartialFile>,
    sound: Option<SoundFile>,
}

/// Raw samples, which wait on disk until their loudness is known.
struct SoundFile {
    scratch: PartialFile,
    file: File,
    meter: LoudnessMeter,
    codec: (&'static str, &'static str),
}

impl VideoEncoder {
    /// Fails at once if there is no encoder, or no place for the file.
    pub fn start(
        out: &Path,
        VideoSettings { size: (width, height), fps, has_sound }: VideoSettings,
    ) -> anyhow::Result<Self> {
        let video_format = VideoFormat::of(out).context("a video's name must end in .mp4, .webm or .gif")?;
        let ((codec, options), sound_codec) =
            (video_format.codec(), video_format.sound_codec().filter(|_| has_sound));
        video_format.check(has_sound)?;
        let partial = PartialFile::begin(out)?.0;
        let has_two_passes = video_format == VideoFormat::Gif || sound_codec.is_some();
        let picture = has_two_passes.then(|| scratch(out, "frames")).transpose()?;
        let sound = sound_codec.map(|codec| {
            let (scratch, file) = PartialFile::begin(&out.with_added_extension("sound"))?;
            anyhow::Ok(SoundFile { scratch, file, meter: LoudnessMeter::new()?, codec })
        });
        let mut command = ffmpeg(&format!(
            "-f rawvideo -pix_fmt rgba -s {width}x{height} -framerate {fps} -i - -c:v {codec} {options}"
        ));
        let ffmpeg = FfmpegProcess::spawn(command.arg(file_arg(picture.as_ref().unwrap_or(&partial))))?;
        let (frame_bytes, sound) = (width as usize * height as usize * 4, sound.transpose()?);
        Ok(Self { ffmpeg, frame_bytes, frames: 0, out: out.to_owned(), partial, picture, sound })
    }

    /// `play` gives interleaved stereo samples. It is not called if the file has no sound.
    pub fn add_sound(&mut self, play: impl FnOnce() -> Vec<f32>) -> anyhow::Result<()> {
        let Some(sound) = &mut self.sound else { return Ok(()) };
        let samples = play();
        sound.meter.add(&samples)?;
        let bytes: Vec<u8> = samples.into_iter().flat_map(f32::to_le_bytes).collect();
        sound.file.write_all(&bytes).with_context(|| not_written(&self.out))
    }

    /// Waits while the encoder is behind.
    pub fn add(&mut self, rgba: &[u8]) -> anyhow::Result<()> {
        ensure!(rgba.len() == self.frame_bytes, "a frame is not of the video's size");
        self.frames += 1;
        if self.ffmpeg.feed(rgba) {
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
        self.partial.publish()
    }

    fn complete(&mut self) -> anyhow::Result<()> {
        ensure!(self.frames > 0, "no frame was drawn");
        self.ffmpeg.wait()?;
        if let (Some(frames), Some(SoundFile { scratch, meter, codec: (codec, options), .. })) =
            (&self.picture, &self.sound)
        {
            let gain = meter.lufs().map_or(0.0, |lufs| (TARGET_LUFS + LIMITER_LOSS - lufs).min(MAX_GAIN_DB));
            let mut mux = ffmpeg("-i");
            mux.arg(file_arg(frames))
                .args(format!("-f f32le -ar {SAMPLE_RATE} -ac 2 -i").split(' '))
                .arg(file_arg(scratch));
            let filters = format!("-af volume={gain:.2}dB,alimiter=limit=0.8:level=false");
            mux.args(format!("{filters} -c:v copy -c:a {codec} {options}").split(' '));
            FfmpegProcess::spawn(mux.arg(file_arg(&self.partial)))?.wait()?;
        } else if let Some(frames) = &self.picture {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// ffmpeg itself exits with 0 for both.
    #[test]
    fn a_short_frame_is_refused_and_no_frames_leave_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let settings = VideoSettings { size: (16, 16), fps: 10, has_sound: true };
        let mut encoder = VideoEncoder::start(&folder.path().join("film.mp4"), settings).unwrap();
        assert!(encoder.add(&[0; 100]).is_err() && encoder.finish().is_err());
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }
}
