//! Gives each speaker a voice, and works out how long a line needs on screen.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use gilded_void_core::history::{Founding, YearView};
use gilded_void_core::world::{CivId, MAX_REALMS};
use gilded_void_sound::SAMPLE_RATE;
use gilded_void_speech::{FetchFile, Synthesizer, Voice, VoiceModel};
use gilded_void_text::reading_seconds;

use crate::figure::Likeness;

/// It also reads the Architect's words.
pub const NARRATOR: Voice = Voice { model: VoiceModel::LjSpeech, cents: 0 };
/// A line begins this long after its shot and its caption.
pub const SPEECH_DELAY_SECONDS: f32 = 0.04;
const PAUSE_SECONDS: f32 = 0.44;
/// Time for the eye to find a caption that nobody reads aloud.
const GLANCE_SECONDS: f32 = 0.8;
const SHORTEST_SHOT_SECONDS: f32 = 2.0;
const REALM_CENTS: [i16; MAX_REALMS] = [-60, 140, -260, 300, -160, 40];
const HEIR_CENTS: [i16; 3] = [-80, 0, 80];

/// Its pitch tells it from the other realms' rulers, and from the one before it.
pub fn ruler_voice(founding: &Founding, year_view: &YearView, civ: CivId) -> Voice {
    let realm = year_view.present.world.realm(civ);
    let likeness = Likeness::of_ruler(&founding.scenario, founding.seed, civ, realm, year_view.tick());
    let reign = realm.reign.as_ref().map_or(realm.era, |reign| reign.number);
    Voice {
        model: if likeness.is_king() { VoiceModel::John } else { VoiceModel::Cori },
        cents: REALM_CENTS[civ.index()] + HEIR_CENTS[reign as usize % HEIR_CENTS.len()],
    }
}

/// Speaks a film's lines. Nothing is loaded or downloaded until one is spoken.
pub struct Voices {
    fetch: Option<FetchFile>,
    synthesizer: Option<Synthesizer>,
    interrupted: Arc<AtomicBool>,
}

impl Voices {
    pub fn new(fetch: FetchFile, interrupted: Arc<AtomicBool>) -> Self {
        Self { fetch: Some(fetch), synthesizer: None, interrupted }
    }

    /// A line that is mostly in another script is left unspoken.
    pub(super) fn speak(&mut self, voice: Voice, text: &str) -> anyhow::Result<Arc<[f32]>> {
        anyhow::ensure!(!self.interrupted.load(Ordering::Relaxed), "stopped; nothing was written");
        if let Some(fetch) = self.fetch.take() {
            self.synthesizer = Some(Synthesizer::new(fetch, SAMPLE_RATE)?);
        }
        let letters = || text.chars().filter(|letter| letter.is_alphabetic());
        let is_latin = 2 * letters().filter(char::is_ascii).count() >= letters().count();
        let synthesizer = self.synthesizer.as_mut().filter(|_| is_latin);
        synthesizer.map_or(Ok(Arc::default()), |synthesizer| synthesizer.speak(voice, text))
    }
}

pub fn seconds_of(speech: &[f32]) -> f32 {
    speech.len() as f32 / SAMPLE_RATE as f32
}

/// The least length of a shot, in whole hundredths of a second. `speech` is empty if the caption is not spoken.
pub fn seconds_needed(caption: &str, speech: &[f32]) -> f32 {
    let seconds = match speech.is_empty() {
        true => GLANCE_SECONDS + reading_seconds(caption),
        false => SPEECH_DELAY_SECONDS + seconds_of(speech) + PAUSE_SECONDS,
    };
    (seconds.max(SHORTEST_SHOT_SECONDS) * 100.0).ceil() / 100.0
}
