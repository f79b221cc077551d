//! Renders a film frame by frame on a fixed clock, so a slow machine makes the same film as a fast one.

use std::time::Duration;

use gilded_void_sound::SAMPLE_RATE;

use super::Film;
use super::shot::{Card, ShotView};
use super::soundtrack::Soundtrack;
use super::take::Take;
use super::voices::SPEECH_DELAY_SECONDS;
use crate::camera::{DirectorOrbit, EASING_SECONDS, Orbit, Transition};
use crate::diorama::DioramaClock;
use crate::figure::Pose;
use crate::offscreen::{OffscreenRenderer, png};
use crate::panels::{CaptionStyle, FilmOverlay, UiState};
use crate::stage::{BeatKind, SceneKind, Stage, camera, framing};
use crate::world_view::{Playback, WorldView};
use crate::{Quality, WorldLink};

/// How long the banner says who rules.
const BANNER_SECONDS: f32 = 5.0;
const PROGRAM_NAME: &str = "The Gilded Void";
/// The mouth is open while this many samples of speech have a mean size above `MOUTH_LEVEL`.
const MOUTH_SAMPLES: usize = 1_500;
const MOUTH_LEVEL: f32 = 0.07;

#[derive(Clone, Copy)]
pub struct FilmStyle {
    pub size: (u32, u32),
    pub fps: u32,
    pub has_panels: bool,
    pub has_captions: bool,
    pub quality: Option<Quality>,
}

pub struct FilmRenderer {
    offscreen: OffscreenRenderer,
    film: Film,
    style: FilmStyle,
    soundtrack: Soundtrack,
    /// The take of the last frame drawn.
    take: Option<usize>,
}

impl FilmRenderer {
    pub fn new(link: WorldLink, film: Film, style: FilmStyle) -> anyhow::Result<Self> {
        let soundtrack = Soundtrack::new(link.founding.seed);
        let ui_state = UiState::for_offscreen(style.has_panels);
        let offscreen = OffscreenRenderer::new(link, style.size, style.quality, ui_state)?;
        let mut renderer = Self { offscreen, film, style, soundtrack, take: None };
        renderer.prepare(0.0)?;
        renderer.offscreen.settle()?;
        Ok(renderer)
    }

    pub fn frames(&self) -> u32 {
        ((self.film.seconds() * self.style.fps as f32).round() as u32).max(1)
    }

    /// Frames must be drawn in order, because the island eases from one to the next.
    pub fn draw(&mut self, frame: u32) -> anyhow::Result<()> {
        // The middle of the frame, so that a cut falls on the nearest frame and not on the next.
        self.prepare((frame as f32 + 0.5) / self.style.fps as f32)?;
        self.offscreen.draw(Duration::from_secs(1) / self.style.fps)
    }

    /// The last frame drawn, as RGBA.
    pub fn pixels(&self) -> anyhow::Result<Vec<u8>> {
        self.offscreen.pixels()
    }

    /// The sound that goes with a frame. Frames must be asked for in order.
    pub fn sound(&mut self, frame: u32) -> Vec<f32> {
        self.soundtrack
            .play_until(&self.film, u64::from(frame + 1) * u64::from(SAMPLE_RATE) / u64::from(self.style.fps))
    }

    /// The first shot under the film's title, as a PNG file.
    pub fn thumbnail(&mut self) -> anyhow::Result<Vec<u8>> {
        self.take = None;
        self.prepare(self.film.takes[0].seconds / 2.0)?;
        let mut ui_state = self.offscreen.world().resource_mut::<UiState>();
        ui_state.overlay = ui_state.overlay.take().map(|overlay| FilmOverlay {
            banner: Some(self.film.banner),
            heading: Some(self.film.title.clone()),
            civ: overlay.civ,
            is_thumbnail: true,
            ..FilmOverlay::default()
        });
        self.offscreen.draw(Duration::from_secs(1) / self.style.fps)?;
        png(self.offscreen.image()?)
    }

    fn prepare(&mut self, now: f32) -> anyhow::Result<()> {
        let index = self.film.take_at(now);
        let (take, is_cut) = (&self.film.takes[index], self.take.replace(index) != Some(index));
        let (elapsed, share) = (now - take.starts, ((now - take.starts) / take.seconds).min(0.999));
        self.offscreen.seek(take.tick)?;
        let world = self.offscreen.world();
        let playback = world.resource_mut::<Playback>().into_inner();
        if is_cut {
            playback.stage = Stage::of(&playback.main.founding, playback.main.shown());
        }
        // A cut lands just before its beat, so that the island is seen to change.
        take.beat
            .into_iter()
            .for_each(|beat| playback.stage.freeze_in_order(beat, if is_cut { -1e-4 } else { share }));
        playback.stage.pose = pose(take, elapsed);
        let mut orbit = orbit(&playback.main, &playback.stage, take, index, share);
        orbit.zoom *= closeness(self.style.size, orbit.zoom);

        world.insert_resource(DirectorOrbit(Some(orbit)));
        world.insert_resource(if is_cut { Transition::Cut } else { Transition::Ease });
        world.insert_resource(DioramaClock { seconds: 20.0 + now, hour: hour(take), season: 0.0 });
        let has_words = self.style.has_captions;
        let heading =
            take.card.map(|card| if card == Card::Title { self.film.title.as_str() } else { PROGRAM_NAME });
        world.resource_mut::<UiState>().overlay = Some(FilmOverlay {
            civ: (take.view != ShotView::Island).then_some(take.civ),
            banner: (has_words && now < BANNER_SECONDS && take.card.is_none()).then_some(self.film.banner),
            heading: heading.filter(|_| has_words).map(str::to_owned),
            label: if has_words { take.label.clone() } else { String::new() },
            caption: has_words.then(|| take.caption.clone()),
            is_caption_over: elapsed > take.caption_seconds(),
            // Words that are heard need their mark, even where they are not shown.
            mark: if has_words || take.speech.is_empty() { String::new() } else { take.caption.tag.clone() },
            is_thumbnail: false,
        });
        Ok(())
    }
}

fn pose(take: &Take, elapsed: f32) -> Option<Pose> {
    if take.view != ShotView::Ruler {
        return None;
    }
    Some(match take.caption.style {
        CaptionStyle::Thought => Pose::Thinking,
        CaptionStyle::Speech if take.speech.is_empty() && elapsed < 0.8 * take.seconds => {
            Pose::speaking(elapsed)
        }
        CaptionStyle::Speech => {
            let from = ((elapsed - SPEECH_DELAY_SECONDS) * SAMPLE_RATE as f32) as usize;
            let level: f32 =
                take.speech.iter().skip(from).take(MOUTH_SAMPLES).map(|sample| sample.abs()).sum();
            Pose::Speaking { is_mouth_open: level > MOUTH_LEVEL * MOUTH_SAMPLES as f32 }
        }
        CaptionStyle::Narrator | CaptionStyle::Architect => Pose::Standing,
    })
}

fn orbit(view: &WorldView, stage: &Stage, take: &Take, index: usize, share: f32) -> Orbit {
    let kind = match (take.view, stage.current()) {
        (ShotView::Island, _) | (_, None) => return framing::whole_island(share),
        (ShotView::Town, _) => BeatKind::Narration,
        (ShotView::Ruler, _) => BeatKind::Order,
        (ShotView::Law, _) => BeatKind::Verdict { is_kept: true },
        (ShotView::Scene(_), Some((beat, _))) => beat.kind,
    };
    let mut orbit = camera::framing(view, kind, take.civ, share, EASING_SECONDS / take.seconds);
    if take.caption.style == CaptionStyle::Thought && camera::is_close_up(kind) {
        (orbit.focus.y, orbit.zoom) = (orbit.focus.y + 0.35, orbit.zoom * 0.72);
    }
    // Close-ups that follow each other come from opposite sides, or the cut would look like a jump.
    if camera::is_close_up(kind) && index % 2 == 1 {
        (orbit.yaw, orbit.zoom) = (orbit.yaw - 0.42, orbit.zoom * 0.9);
    }
    orbit
}

/// An upright frame zooms in, or its subject would be a thin strip across it. The nearer the subject, the more.
fn closeness((width, height): (u32, u32), zoom: f32) -> f32 {
    (width as f32 / height as f32).clamp(0.5 + 0.3 * zoom.min(1.0), 1.0)
}

/// Lights look best at dusk, ghosts at night, and faces by day.
fn hour(take: &Take) -> f32 {
    match take.view {
        ShotView::Scene(SceneKind::Dread) => 21.0,
        ShotView::Scene(SceneKind::Fall | SceneKind::Death) => 19.4,
        ShotView::Scene(SceneKind::Decree | SceneKind::Prayer) | ShotView::Island => 18.4,
        _ => 16.5,
    }
}
