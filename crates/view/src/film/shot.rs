//! Defines a shot as it is planned: one view of one year, with at most one line of words.

use gilded_void_core::world::{CivId, Tick};
use gilded_void_speech::Voice;
use serde::{Deserialize, Serialize};

use crate::stage::SceneKind;

#[derive(Debug, Clone, PartialEq)]
pub struct Shot {
    pub tick: Tick,
    pub civ: CivId,
    pub view: ShotView,
    pub speaker: Speaker,
    pub voice: Voice,
    /// The words that are shown and spoken.
    pub caption: String,
    /// A smaller line above them, which is not spoken.
    pub label: String,
    pub card: Option<Card>,
    /// The name of a chapter that begins here.
    pub chapter: Option<String>,
    pub seconds: f32,
}

/// What the camera looks at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum ShotView {
    Island,
    Town,
    /// A close-up.
    Ruler,
    /// The stele of the newest law.
    Law,
    /// Only in a year that has such a scene.
    Scene(SceneKind),
}

impl From<ShotView> for &'static str {
    fn from(view: ShotView) -> Self {
        match view {
            ShotView::Island => "island",
            ShotView::Town => "town",
            ShotView::Ruler => "ruler",
            ShotView::Law => "law",
            ShotView::Scene(scene) => scene.name(),
        }
    }
}

impl TryFrom<String> for ShotView {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let all = || {
            [Self::Island, Self::Town, Self::Ruler, Self::Law]
                .into_iter()
                .chain(SceneKind::ALL.map(Self::Scene))
        };
        all().find(|view| name.eq_ignore_ascii_case((*view).into())).ok_or_else(|| {
            let names: Vec<&str> = all().map(Into::into).collect();
            format!(
                "no scene is called `{}`. Choose from {}",
                gilded_void_text::clip(&name, 40),
                names.join(", ")
            )
        })
    }
}

/// Whose words a caption is. A ruler's and the Architect's are checked against the log.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    #[default]
    Narrator,
    Ruler,
    Architect,
}

/// Large words over a shot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Card {
    /// The film's title.
    Title,
    /// The program's name.
    End,
}
