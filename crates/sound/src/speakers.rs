//! Plays a [`Mixer`] on the system's sound device.

use std::path::Path;
use std::sync::mpsc::{self, SyncSender};

use maudio::audio::sample_rate::SampleRate;
use maudio::backend::Backend;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use super::{Mixer, MixerMessage};

/// About one frame of the window, so that an event is heard as it is seen.
const PERIOD_MILLISECONDS: u32 = 15;
const QUEUE_LENGTH: usize = 64;

/// A handle to the sound device, which closes when this is dropped. With no device it does nothing.
pub struct Speakers {
    messages: SyncSender<MixerMessage>,
    _keeps_open: SyncSender<()>,
}

impl Speakers {
    /// Returns at once. The device is opened on a thread of its own, because that can take seconds.
    pub fn open(seed: u64) -> Self {
        let ((messages, inbox), (_keeps_open, closed)) =
            (mpsc::sync_channel(QUEUE_LENGTH), mpsc::sync_channel(0));
        let mut mixer = Mixer::new(seed);
        std::thread::spawn(move || -> maudio::MaResult<()> {
            let backends = backends();
            let mut device = DeviceBuilder::playback()
                .f32()
                .backends(&backends)
                .playback_channels(2)
                .sample_rate(SampleRate::Sr48000)
                .period_size_millis(PERIOD_MILLISECONDS)
                .with_callback(move |_, samples| {
                    inbox.try_iter().for_each(|message| mixer.apply(message));
                    mixer.render(samples);
                })?;
            device.device_start()?;
            let _ = closed.recv();
            Ok(())
        });
        Self { messages, _keeps_open }
    }

    pub fn send(&self, message: MixerMessage) {
        let _ = self.messages.try_send(message);
    }
}

/// ALSA prints errors if it finds no card, so it is tried only where there is a card or a configuration.
fn backends() -> Vec<Backend> {
    let has_alsa = Path::new("/dev/snd/controlC0").exists()
        || gilded_void_platform::env::variable("ALSA_CONFIG_PATH").is_some();
    let usual = [Backend::Wasapi, Backend::CoreAudio, Backend::PulseAudio];
    usual.into_iter().chain(has_alsa.then_some(Backend::Alsa)).collect()
}
