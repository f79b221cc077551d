//! Reads and writes the cut file, in which the user edits a film. `docs/film.md` describes it.

use anyhow::anyhow;
use gilded_void_core::world::Scenario;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::FilmRequest;
use super::shot::{Card, Shot, ShotView, Speaker};

const PREFACE: &str = "\
# A film of The Gilded Void. Edit, move, add or delete shots, and then run:
#     gilded-void record --world THE_WORLD --cut THIS_FILE --out film.mp4
#
# scene    island, town, ruler, law, or a scene that the year has, such as letter or battle
# speaker  narrator, ruler or architect. A quotation that is not in the log is marked as edited
# caption  is shown, and spoken if voice is true. Mark a cut in a quotation with ...
# label    is shown above it, and is not spoken
# seconds  grows if the speech needs more

";

/// What the log must bear out is `Spanned`, so that a mistake in it can be given its line.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cut {
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub upright: bool,
    #[serde(default)]
    pub voice: bool,
    #[serde(default, rename = "shot")]
    pub shots: Vec<CutShot>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CutShot {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chapter: Option<String>,
    pub year: Spanned<u32>,
    pub realm: Spanned<String>,
    pub scene: Spanned<ShotView>,
    /// Left out, it is what the caption needs.
    pub seconds: Option<Spanned<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<Card>,
    pub speaker: Option<Speaker>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub label: String,
    pub caption: Option<Spanned<String>>,
}

impl Cut {
    pub fn write(
        scenario: &Scenario,
        title: String,
        request: &FilmRequest,
        shots: &[Shot],
    ) -> anyhow::Result<String> {
        fn anywhere<T>(value: T) -> Spanned<T> {
            Spanned::new(0..0, value)
        }
        let shots = shots.iter().cloned().map(|shot| CutShot {
            chapter: shot.chapter,
            year: anywhere(shot.tick.0),
            realm: anywhere(scenario.name_of(shot.civ).into()),
            scene: anywhere(shot.view),
            seconds: Some(anywhere(shot.seconds)),
            card: shot.card,
            speaker: Some(shot.speaker),
            label: shot.label,
            caption: Some(anywhere(shot.caption)),
        });
        let cut =
            Self { title, upright: request.is_upright, voice: request.has_voice, shots: shots.collect() };
        Ok(format!("{PREFACE}{}", toml::to_string(&cut)?))
    }

    pub fn parse(text: &str) -> anyhow::Result<Self> {
        toml::from_str(text).map_err(|error| {
            let (at, reason) = (error.span().unwrap_or_default().start, error.message().trim());
            match text[at..].lines().next().is_some_and(|rest| rest.contains(['“', '”'])) {
                true => {
                    mistake(text, at, &format!("{reason}. Put text between straight quotation marks (\")"))
                }
                false => mistake(text, at, reason),
            }
        })
    }
}

/// An error that names the line of `text` in which the byte `at` lies.
pub fn mistake(text: &str, at: usize, reason: &str) -> anyhow::Error {
    anyhow!("line {}: {reason}", text.bytes().take(at).filter(|byte| *byte == b'\n').count() + 1)
}
