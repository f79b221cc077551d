//! Records the window in real time, however unevenly its frames arrive.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::image::Image;
use crossbeam_channel::Receiver;

use super::VideoEncoder;

pub const FPS: u32 = 30;
/// A hidden window draws nothing. Such a gap is shortened to this in the video.
const MAX_FREEZE: Duration = Duration::from_secs(2);

/// Encodes frames until they stop coming. A resized window is scaled to the size that it began with.
pub fn record(frames: &Receiver<(Instant, Image)>, out: &Path) -> anyhow::Result<()> {
    let (mut last, first) =
        frames.recv().map_err(|_| anyhow::anyhow!("the recording ended before its first frame"))?;
    let (width, height) = first.size().into();
    let mut encoder = VideoEncoder::start(out, (width, height), FPS)?;
    let rgba = |image: Image| {
        let picture = image.try_into_dynamic()?;
        let is_resized = (picture.width(), picture.height()) != (width, height);
        anyhow::Ok(if is_resized { picture.thumbnail_exact(width, height) } else { picture }.into_rgba8())
    };
    let (mut shown, mut unwritten) = (rgba(first)?, Duration::ZERO);
    for (taken, image) in frames {
        unwritten += taken.saturating_duration_since(last).min(MAX_FREEZE);
        last = last.max(taken);
        while let Some(rest) = unwritten.checked_sub(Duration::from_secs(1) / FPS) {
            encoder.add(&shown)?;
            unwritten = rest;
        }
        shown = rgba(image)?;
    }
    encoder.add(&shown)?;
    encoder.finish()
}
