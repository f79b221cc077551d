//! Building the diorama out of pieces. A piece is a few flat-shaded shapes that appear, move and
//! vanish together, by a rule that is baked into its vertices. Pieces that share a dial share a
//! mesh, so the number of entities never depends on the history.

use std::collections::BTreeMap;

use bevy::math::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::material::{Layer, Vertex};
use super::{Dial, Gauge};
use crate::view::island::Land;
use crate::view::palette::Paint;
use crate::world::{CivId, Dice, Purpose, Tick};

/// The readings over which a piece grows from nothing, once its dial passes its mark.
const GROWTH_SPAN: f32 = 0.025;

/// How a piece moves. The numbers are repeated in `diorama.wgsl`.
#[derive(Debug, Clone, Copy)]
pub enum Motion {
    Still = 0,
    /// There and back, resting at each end.
    Pace = 1,
    /// One way, over and over.
    March = 2,
    /// One way, swelling and fading.
    Drift = 3,
    Flicker = 4,
    Flutter = 5,
    /// In a level circle, whose centre is `travel` away.
    Spin = 6,
    /// Outward from nothing, fading.
    Ripple = 7,
}

pub struct Sculpture<'a> {
    pub land: &'a Land,
    /// Whose dials and colours new pieces follow.
    pub side: CivId,
    dice: Dice,
    parts: BTreeMap<(Layer, Dial), Vec<Vertex>>,
}

/// A piece being carved. Shapes are placed relative to its anchor, before its turn and scale.
pub struct Piece<'s, 'a> {
    pub(super) sculpture: &'s mut Sculpture<'a>,
    pub(super) anchor: Vec3,
    turn: Quat,
    pub(super) scale: f32,
    shown_by: (Gauge, f32),
    hidden_by: (Gauge, f32),
    span: f32,
    motion: Motion,
    travel: Vec3,
    period: f32,
    phase: f32,
    sunlit: f32,
}

impl<'a> Sculpture<'a> {
    pub fn new(land: &'a Land) -> Self {
        let dice = Dice::new(land.seed(), Tick(0), CivId::FIRST, Purpose::Scenery);
        Self { land, side: CivId::FIRST, dice, parts: BTreeMap::new() }
    }

    pub fn into_parts(self) -> BTreeMap<(Layer, Dial), Vec<Vertex>> {
        self.parts
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.dice.unit() as f32
    }

    pub fn unit(&mut self) -> f32 {
        self.between(0.0, 1.0)
    }

    /// A spot anywhere in a disc.
    pub fn around(&mut self, centre: Vec2, radius: f32) -> Vec2 {
        centre + Vec2::from_angle(self.between(0.0, std::f32::consts::TAU)) * radius * self.unit().sqrt()
    }

    /// A piece anywhere in the air.
    pub fn at(&mut self, anchor: Vec3) -> Piece<'_, 'a> {
        let phase = self.unit();
        Piece {
            sculpture: self,
            anchor,
            turn: Quat::IDENTITY,
            scale: 1.0,
            shown_by: (Gauge::Always, 0.0),
            hidden_by: (Gauge::Never, 1.0),
            span: GROWTH_SPAN,
            motion: Motion::Still,
            travel: Vec3::ZERO,
            period: f32::INFINITY,
            phase,
            sunlit: 1.0,
        }
    }

    /// A piece that stands on the ground.
    pub fn on(&mut self, spot: Vec2) -> Piece<'_, 'a> {
        let anchor = self.land.ground(spot);
        let sunlit = self.land.sunlit(anchor + Vec3::Y);
        Piece { sunlit, ..self.at(anchor) }
    }

    /// Adds vertices that already carry their own rule.
    pub fn add(&mut self, layer: Layer, dial: Dial, vertices: impl IntoIterator<Item = Vertex>) {
        self.parts.entry((layer, dial)).or_default().extend(vertices);
    }
}

impl Piece<'_, '_> {
    /// Turns the piece so that its front, +Z, looks along a direction on the map.
    pub fn facing(mut self, direction: Vec2) -> Self {
        self.turn = Quat::from_rotation_y(direction.x.atan2(direction.y));
        self
    }

    pub fn turned_anyhow(self) -> Self {
        let direction = self.sculpture.around(Vec2::ZERO, 1.0);
        self.facing(direction)
    }

    pub fn scaled(mut self, scale: f32) -> Self {
        self.scale = scale;
        self
    }

    /// Shown once a gauge passes a mark.
    pub fn above(mut self, gauge: Gauge, mark: f32) -> Self {
        self.shown_by = (gauge, mark.min(1.0 - GROWTH_SPAN));
        self
    }

    /// Grows, or fades in, as a gauge goes from nothing to full.
    pub fn during(mut self, gauge: Gauge) -> Self {
        (self.shown_by, self.span) = ((gauge, 0.0), 1.0);
        self
    }

    /// Hidden once a gauge passes a mark.
    pub fn unless(mut self, gauge: Gauge, mark: f32) -> Self {
        self.hidden_by = (gauge, mark);
        self
    }

    pub fn moving(mut self, motion: Motion, travel: Vec3, period: f32) -> Self {
        (self.motion, self.travel, self.period) = (motion, travel, period);
        self
    }

    /// Moves over the ground toward a spot, and faces it.
    pub fn walking(self, motion: Motion, goal: Vec2, period: f32) -> Self {
        let travel = self.sculpture.land.ground(goal) - self.anchor;
        self.facing(travel.xz()).moving(motion, travel, period)
    }

    pub fn in_phase(mut self, phase: f32) -> Self {
        self.phase = phase;
        self
    }

    pub(super) fn place(&self, local: Vec3) -> Vec3 {
        self.anchor + self.turn * local * self.scale
    }

    /// The vertex that this piece would have at a place on the island.
    pub fn vertex(&self, position: Vec3, normal: Vec3, paint: Paint, alpha: f32) -> Vertex {
        let side = self.sculpture.side;
        let dial = |gauge: Gauge| gauge.of(side).0 as f32;
        Vertex {
            position,
            normal,
            color: paint.linear().extend(alpha),
            anchor: self.anchor.extend(self.phase),
            travel: self.travel.extend(self.period.recip()),
            rule: [dial(self.shown_by.0), self.shown_by.1, dial(self.hidden_by.0), self.hidden_by.1].into(),
            style: [
                f32::from(paint.finish as u8),
                f32::from(self.motion as u8),
                self.span,
                f32::from(side.0),
            ]
            .into(),
        }
    }

    pub fn add(&mut self, layer: Layer, vertices: [Vertex; 3]) {
        let dial = self.shown_by.0.of(self.sculpture.side);
        self.sculpture.add(layer, dial, vertices);
    }

    /// A solid triangle, counter-clockwise from outside, given on the island and not on the piece.
    pub fn facet(&mut self, corners: [Vec3; 3], paint: Paint) {
        let Some(normal) = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize() else {
            return;
        };
        // Walls darken toward the ground, as if occluded.
        let occlusion =
            |corner: Vec3| if normal.y < 0.5 && (corner.y - self.anchor.y).abs() < 0.05 { 0.62 } else { 1.0 };
        let vertices =
            corners.map(|corner| self.vertex(corner, normal, paint.times(occlusion(corner)), self.sunlit));
        self.add(Layer::Solid, vertices);
    }
}
