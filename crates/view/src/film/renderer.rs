//! Renders shots frame by frame on a fixed clock, so a slow machine makes the same film as a fast one.

use std::ops::RangeInclusive;
use std::time::Duration;

use gilded_void_core::world::Tick;

use super::camera_path::frame_at;
use super::director::{FilmRequest, FilmSource, plan_shots};
use super::shot::{Shot, ShotCaption, ShotSubject};
use super::subtitles;
use crate::camera::DirectorOrbit;
use crate::diorama::DioramaClock;
use crate::offscreen::OffscreenRenderer;
use crate::panels::UiState;
use crate::world_view::Playback;
use crate::{Quality, WorldLink};

/// What is drawn over the island in one frame.
pub struct FilmOverlay {
    pub subject: ShotSubject,
    pub caption: Option<ShotCaption>,
    pub opacity: f32,
    /// The years that the chart spans.
    pub years: RangeInclusive<Tick>,
}

pub struct FilmRenderer {
    offscreen: OffscreenRenderer,
    shots: Vec<Shot>,
    request: FilmRequest,
    fps: u32,
    /// A zoom factor. A portrait frame zooms in, or the island would be a thin strip across it.
    closeness: f32,
}

impl FilmRenderer {
    pub fn new(
        link: WorldLink,
        request: FilmRequest,
        (size, fps): ((u32, u32), u32),
        has_panels: bool,
        quality: Option<Quality>,
    ) -> anyhow::Result<Self> {
        let shots = plan_shots(
            FilmSource::gather(link.event_log.as_ref(), &link.founding.scenario, request)?,
            request,
        );
        let mut offscreen = OffscreenRenderer::new(link, size, quality, UiState::for_offscreen(has_panels))?;
        offscreen.seek(shots[0].tick)?;
        let closeness = (size.0 as f32 / size.1 as f32).clamp(0.78, 1.0);
        let mut renderer = Self { offscreen, shots, request, fps, closeness };
        renderer.prepare_frame(0)?;
        renderer.offscreen.settle()?;
        Ok(renderer)
    }

    pub fn frames(&self) -> u32 {
        ((self.request.seconds * self.fps as f32).round() as u32).max(1)
    }

    pub fn subtitles(&self) -> String {
        subtitles::srt(&self.shots)
    }

    /// Frames must be drawn in order, because the island eases from one to the next.
    pub fn draw(&mut self, frame: u32) -> anyhow::Result<()> {
        self.prepare_frame(frame)?;
        self.offscreen.draw(Duration::from_secs(1) / self.fps)
    }

    /// The last frame drawn, as RGBA.
    pub fn pixels(&self) -> anyhow::Result<Vec<u8>> {
        self.offscreen.pixels()
    }

    fn prepare_frame(&mut self, frame: u32) -> anyhow::Result<()> {
        let now = frame as f32 / self.fps as f32;
        let layout = self.offscreen.world().resource::<Playback>().main.layout();
        let mut frame = frame_at(layout, &self.shots, now);
        frame.orbit.zoom *= self.closeness;
        self.offscreen.seek(frame.tick)?;
        let world = self.offscreen.world();
        world.insert_resource(DirectorOrbit(Some(frame.orbit)));
        world.insert_resource(DioramaClock { seconds: 20.0 + now, hour: frame.hour, season: 0.0 });
        world.resource_mut::<UiState>().overlay = Some(FilmOverlay {
            subject: frame.shot.subject,
            caption: frame.shot.caption.clone(),
            opacity: frame.opacity,
            years: self.request.first..=self.request.last,
        });
        Ok(())
    }
}
