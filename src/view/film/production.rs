//! Rendering a cut, frame by frame, on a fixed clock: a slow machine makes the same film as a fast one.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::director::{Brief, Material, cut};
use super::motion::frame_at;
use super::shot::{Caption, Shot, Subject};
use super::subtitles;
use crate::view::camera::Directed;
use crate::view::offscreen::Canvas;
use crate::view::panels::Desk;
use crate::view::stage::Clock;
use crate::view::{Link, Quality};
use crate::world::Tick;

/// What is written over one frame.
pub struct Slide {
    pub subject: Subject,
    pub caption: Option<Caption>,
    pub opacity: f32,
    /// The years that the chart spans.
    pub years: RangeInclusive<Tick>,
}

pub struct Production {
    canvas: Canvas,
    shots: Vec<Shot>,
    brief: Brief,
    fps: u32,
    /// An upright screen looks closer, or the island would be a strip across it.
    closeness: f32,
}

impl Production {
    pub fn new(
        link: Link,
        brief: Brief,
        (size, fps): ((u32, u32), u32),
        has_panels: bool,
        quality: Option<Quality>,
    ) -> anyhow::Result<Self> {
        let shots = cut(Material::gather(link.timeline.as_ref(), &link.founding.scenario, brief)?, brief);
        let mut canvas = Canvas::new(link, size, quality, Desk::for_a_picture(has_panels))?;
        canvas.seek(shots[0].tick)?;
        let closeness = (size.0 as f32 / size.1 as f32).clamp(0.78, 1.0);
        let mut production = Self { canvas, shots, brief, fps, closeness };
        production.stage(0)?;
        production.canvas.settle()?;
        Ok(production)
    }

    pub fn frames(&self) -> u32 {
        ((self.brief.seconds * self.fps as f32).round() as u32).max(1)
    }

    pub fn subtitles(&self) -> String {
        subtitles::srt(&self.shots)
    }

    /// Frames must be drawn in order, because the island eases from one to the next.
    pub fn draw(&mut self, frame: u32) -> anyhow::Result<()> {
        self.stage(frame)?;
        self.canvas.draw(Duration::from_secs(1) / self.fps)
    }

    /// The last frame drawn, as RGBA.
    pub fn pixels(&self) -> anyhow::Result<Vec<u8>> {
        self.canvas.pixels()
    }

    fn stage(&mut self, frame: u32) -> anyhow::Result<()> {
        let now = frame as f32 / self.fps as f32;
        let mut frame = frame_at(&self.shots, now);
        frame.orbit.zoom *= self.closeness;
        self.canvas.seek(frame.tick)?;
        let world = self.canvas.world();
        world.insert_resource(Directed(Some(frame.orbit)));
        world.insert_resource(Clock { seconds: 20.0 + now, hour: frame.hour });
        world.resource_mut::<Desk>().slide = Some(Slide {
            subject: frame.shot.subject,
            caption: frame.shot.caption.clone(),
            opacity: frame.opacity,
            years: self.brief.first..=self.brief.last,
        });
        Ok(())
    }
}
