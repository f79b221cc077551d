//! Checks a cut against the log, and works out all that its frames and its sound will need.

use std::sync::Arc;

use anyhow::ensure;
use gilded_void_core::history::{EventLog, Founding, Quote, Year, YearView, realm_named};
use gilded_void_core::world::{CivId, Tick};
use gilded_void_sound::{Cue, Soundscape};
use gilded_void_text::one_line;

use super::casting::Casting;
use super::cut::{Cut, CutShot, mistake};
use super::quotation::{WordsKind, architect_words, is_quoted_from, ruler_words};
use super::shot::{Card, ShotView, Speaker};
use super::voices::{NARRATOR, SPEECH_DELAY_SECONDS, Voices, ruler_voice, seconds_needed, seconds_of};
use crate::diorama::{gauges_for_year, withhold};
use crate::panels::{Caption, CaptionStyle};
use crate::sound::{cue, soundscape};
use crate::stage::{SceneKind, Stage};

const SHOT_SECONDS: std::ops::RangeInclusive<f32> = 0.2..=600.0;
const MAX_FILM_SECONDS: f32 = 4_000.0;
const MAX_CAPTION_CHARS: usize = 300;
/// A spoken caption stays this long after its last word.
const LINGER_SECONDS: f32 = 0.03;
const EDITED: &str = " [edited]";

pub struct Film {
    pub title: String,
    pub is_upright: bool,
    /// Says who rules.
    pub(super) banner: &'static str,
    /// There is at least one.
    pub(super) takes: Vec<Take>,
}

/// A shot that is ready to be drawn and heard.
pub struct Take {
    pub tick: Tick,
    pub civ: CivId,
    pub view: ShotView,
    /// The index of the year's beat during which it is taken, or `None` for after them all.
    pub beat: Option<usize>,
    pub caption: Caption,
    pub label: String,
    pub card: Option<Card>,
    pub chapter: Option<String>,
    /// In seconds from the start of the film.
    pub starts: f32,
    pub seconds: f32,
    /// Empty if nothing is spoken.
    pub speech: Arc<[f32]>,
    pub soundscape: Soundscape,
    /// With the share of the shot at which it sounds.
    pub cue: Option<(Cue, f32)>,
}

impl Take {
    pub fn caption_seconds(&self) -> f32 {
        match self.speech.is_empty() {
            true => self.seconds,
            false => SPEECH_DELAY_SECONDS + seconds_of(&self.speech) + LINGER_SECONDS,
        }
    }
}

impl Film {
    /// Every shot is checked before any voice is loaded. `has_voice` overrides what the cut says.
    pub fn read(
        text: &str,
        event_log: &dyn EventLog,
        voices: &mut Voices,
        has_voice: Option<bool>,
    ) -> anyhow::Result<Self> {
        let (cut, founding, mut casting) = (Cut::parse(text)?, event_log.founding()?, Casting::default());
        ensure!(!cut.shots.is_empty(), "it has no [[shot]]. Write a cut to begin from with --plan");
        let mut checked = Vec::new();
        for shot in &cut.shots {
            let year_view = YearView::at(event_log, &founding.scenario, Tick(*shot.year.get_ref()))?;
            let Some(year) = year_view.year.as_ref().filter(|year| year.tick.0 == *shot.year.get_ref())
            else {
                let last = event_log.present()?.world.tick;
                return Err(mistake(
                    text,
                    shot.year.span().start,
                    &format!("the world has years 1 to {last}"),
                ));
            };
            casting.count(&year_view);
            let take = take_of(shot, &founding, &year_view, year)
                .map_err(|(at, reason)| mistake(text, at, &reason))?;
            let voice = if shot.speaker == Some(Speaker::Ruler) {
                ruler_voice(&founding, &year_view, take.civ)
            } else {
                NARRATOR
            };
            checked.push((take, voice));
        }
        let (mut takes, mut now) = (Vec::new(), 0.0);
        for (mut take, voice) in checked {
            if has_voice.unwrap_or(cut.voice) {
                take.speech = voices.speak(voice, &take.caption.text)?;
            }
            let needed = seconds_needed(&take.caption.text, &take.speech);
            if take.seconds == 0.0 || take.caption_seconds() > take.seconds {
                take.seconds = needed;
            }
            (take.starts, now) = (now, now + take.seconds);
            ensure!(
                now <= MAX_FILM_SECONDS,
                "it is longer than {MAX_FILM_SECONDS} seconds. Delete some shots"
            );
            takes.push(take);
        }
        Ok(Self { title: one_line(&cut.title), is_upright: cut.upright, banner: casting.banner(), takes })
    }

    pub fn seconds(&self) -> f32 {
        self.takes.last().map_or(0.0, |take| take.starts + take.seconds)
    }

    /// The index of the take that is on screen.
    pub(super) fn take_at(&self, now: f32) -> usize {
        self.takes.partition_point(|take| take.starts <= now).saturating_sub(1)
    }

    /// A sentence for each quotation that is not in the log.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let edited = self.takes.iter().zip(1..).filter(|(take, _)| take.caption.tag.contains(EDITED));
        edited.map(|(take, number): (_, u32)| {
            format!(
                "The quotation in shot {number} is not in the log of year {}, so it is marked as edited.",
                take.tick
            )
        })
    }
}

/// An error is the byte at which the mistake lies, and what it is.
fn take_of(
    shot: &CutShot,
    founding: &Founding,
    year_view: &YearView,
    year: &Year,
) -> Result<Take, (usize, String)> {
    let scenario = &founding.scenario;
    let civ = realm_named(scenario, shot.realm.get_ref())
        .map_err(|error| (shot.realm.span().start, error.to_string()))?;
    if let Some(seconds) = shot.seconds.as_ref().filter(|seconds| !SHOT_SECONDS.contains(seconds.get_ref())) {
        let (least, most) = SHOT_SECONDS.into_inner();
        return Err((seconds.span().start, format!("give from {least} to {most} seconds")));
    }
    if let Some(caption) = shot.caption.as_ref().filter(|it| it.get_ref().chars().count() > MAX_CAPTION_CHARS)
    {
        let reason = format!("a caption holds up to {MAX_CAPTION_CHARS} characters. Split it over two shots");
        return Err((caption.span().start, reason));
    }
    // Under a ruler's name, the narrator's words would pass for a quotation.
    if let Some(caption) = shot.caption.as_ref().filter(|_| shot.speaker.is_none() && !shot.label.is_empty())
    {
        return Err((
            caption.span().start,
            "a caption with a label needs a speaker: narrator, ruler or architect".into(),
        ));
    }
    let (view, mut stage) = (*shot.scene.get_ref(), Stage::of(founding, year_view));
    let find = |scene| stage.find(scene, Some(civ));
    let beat = match view {
        ShotView::Island => None,
        ShotView::Town | ShotView::Ruler => find(SceneKind::Order).ok(),
        ShotView::Law => find(SceneKind::Decree).or(find(SceneKind::Order)).ok(),
        ShotView::Scene(scene) => Some(find(scene).map_err(|reason| {
            let remedy = "You can also choose island, town, ruler or law";
            (shot.scene.span().start, format!("in {}, {reason}. {remedy}", scenario.name_of(civ)))
        })?),
    };
    let mut gauges = gauges_for_year(scenario, year_view);
    beat.into_iter().for_each(|beat| stage.freeze_in_order(beat, 0.5));
    withhold(&mut gauges, scenario, year_view, &stage);
    let playing = stage.current().map(|(beat, _)| beat).filter(|_| matches!(view, ShotView::Scene(_)));
    let text = shot.caption.as_ref().map_or(String::new(), |caption| one_line(caption.get_ref()));
    Ok(Take {
        tick: year.tick,
        civ,
        view,
        beat,
        caption: caption_of(text, shot.speaker.unwrap_or_default(), year, civ),
        label: gilded_void_text::clip(&one_line(&shot.label), MAX_CAPTION_CHARS),
        card: shot.card,
        chapter: shot.chapter.as_deref().map(one_line),
        starts: 0.0,
        seconds: shot.seconds.as_ref().map_or(0.0, |seconds| *seconds.get_ref()),
        speech: Arc::default(),
        soundscape: soundscape(scenario, &stage, &gauges),
        cue: playing.and_then(|beat| Some((cue(beat.kind)?, beat.climax() / beat.seconds()))),
    })
}

fn caption_of(text: String, speaker: Speaker, year: &Year, civ: CivId) -> Caption {
    let plain = |style, tag: &str| Caption { text: text.clone(), style, quote: None, tag: tag.into() };
    match speaker {
        _ if text.is_empty() => plain(CaptionStyle::Narrator, ""),
        Speaker::Narrator => plain(CaptionStyle::Narrator, ""),
        Speaker::Architect if architect_words(year, civ).any(|source| is_quoted_from(&text, source)) => {
            plain(CaptionStyle::Architect, "")
        }
        Speaker::Architect => plain(CaptionStyle::Architect, EDITED),
        Speaker::Ruler => match ruler_words(year, civ).iter().find(|words| is_quoted_from(&text, words.text))
        {
            Some(words) => {
                let style = if words.kind == WordsKind::Thought {
                    CaptionStyle::Thought
                } else {
                    CaptionStyle::Speech
                };
                Caption {
                    quote: Some(Quote::of(Some(&text), words.provenance)),
                    ..plain(style, words.provenance.path.tag())
                }
            }
            None => plain(CaptionStyle::Speech, EDITED),
        },
    }
}
