//! Records the window in real time, however unevenly its frames arrive.

use std::path::Path;
use std::time::{Duration, Instant};

use bevy::image::Image;
use crossbeam_channel::Receiver;
use gilded_void_sound::{Mixer, MixerMessage, SAMPLE_RATE};

use super::{VideoEncoder, VideoSettings};

pub const FPS: u32 = 30;
/// A hidden window draws nothing. Such a gap is shortened to this in the video.
const MAX_FREEZE: Duration = Duration::from_secs(2);

/// Encodes frames until they stop coming. A resized window is scaled to the size that it began with.
///
/// The sound comes from a mixer of its own, so it does not depend on the speakers or their volume.
pub fn record(
    frames: &Receiver<(Instant, Image)>,
    sounds: &Receiver<(Instant, MixerMessage)>,
    seed: u64,
    out: &Path,
) -> anyhow::Result<()> {
    let (mut last, first) =
        frames.recv().map_err(|_| anyhow::anyhow!("the recording ended before its first frame"))?;
    let (width, height) = first.size().into();
    let mut encoder =
        VideoEncoder::start(out, VideoSettings { size: (width, height), fps: FPS, has_sound: true })?;
    let (mut mixer, mut waiting) = (Mixer::new(seed), std::collections::VecDeque::new());
    let mut add = |rgba: &[u8], now: Instant| {
        waiting.extend(sounds.try_iter());
        while let Some((_, message)) = waiting.pop_front_if(|(sent, _)| *sent <= now) {
            mixer.apply(message);
        }
        encoder.add(rgba)?;
        encoder.add_sound(|| {
            let mut samples = vec![0.0; 2 * (SAMPLE_RATE / FPS) as usize];
            mixer.render(&mut samples);
            samples
        })
    };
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
            add(&shown, last - rest)?;
            unwritten = rest;
        }
        shown = rgba(image)?;
    }
    add(&shown, last)?;
    encoder.finish()
}
