//! Builds the diorama's meshes out of pieces. A piece is a few flat-shaded shapes that appear, move and
//! vanish together, by a rule that is baked into its vertices. Pieces that share a gauge share a mesh, so the
//! number of entities never depends on the history.

use std::collections::BTreeMap;

use bevy::math::{Quat, Vec2, Vec3, Vec3Swizzles};
use bevy::mesh::Mesh;
use gilded_void_core::world::{CivId, Dice, DicePurpose, Tick};

use super::material::{self, DrawLayer, Vertex};
use super::{Gauge, GaugeIndex};
use crate::island::Terrain;
use crate::palette::Paint;

/// The range of gauge values, above its threshold, over which a piece grows to full size.
const GROWTH_SPAN: f32 = 0.025;

/// Solid pieces are grouped into this many meshes by threshold, so that a village does not draw a hidden city.
const BANDS: f32 = 3.0;

/// How a piece moves. The numbers are repeated in `diorama.wgsl`.
#[derive(Debug, Clone, Copy)]
pub enum PieceMotion {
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

pub struct MeshBuilder<'a> {
    pub terrain: &'a Terrain,
    /// The side whose gauges and colours new pieces follow.
    pub side: CivId,
    dice: Dice,
    /// By layer, gauge and band.
    parts: BTreeMap<(DrawLayer, GaugeIndex, u8), Vec<Vertex>>,
}

/// A piece under construction. Shapes are placed relative to its anchor, then rotated and scaled.
pub struct PieceBuilder<'s, 'a> {
    pub(super) builder: &'s mut MeshBuilder<'a>,
    pub(super) anchor: Vec3,
    rotation: Quat,
    pub(super) scale: f32,
    shown_by: (Gauge, f32),
    hidden_by: (Gauge, f32),
    span: f32,
    motion: PieceMotion,
    travel: Vec3,
    period: f32,
    phase: f32,
    sunlit: f32,
}

impl<'a> MeshBuilder<'a> {
    pub fn new(terrain: &'a Terrain) -> Self {
        let dice = Dice::new(terrain.seed(), Tick(0), CivId::FIRST, DicePurpose::Scenery);
        Self { terrain, side: CivId::FIRST, dice, parts: BTreeMap::new() }
    }

    /// Each mesh comes with the gauge that shows it, and the value up to which none of it is shown.
    pub fn into_meshes(self) -> impl Iterator<Item = (DrawLayer, (GaugeIndex, f32), Mesh)> + use<> {
        self.parts.into_iter().map(|((layer, gauge, _), vertices)| {
            let threshold = vertices.iter().map(|vertex| vertex.rule.y).fold(f32::MAX, f32::min);
            (layer, (gauge, threshold), material::mesh(&vertices))
        })
    }

    pub fn random_range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.dice.unit() as f32
    }

    pub fn random(&mut self) -> f32 {
        self.random_range(0.0, 1.0)
    }

    /// A uniformly random spot in a disc.
    pub fn random_spot(&mut self, centre: Vec2, radius: f32) -> Vec2 {
        centre
            + Vec2::from_angle(self.random_range(0.0, std::f32::consts::TAU)) * radius * self.random().sqrt()
    }

    /// Starts a piece at any point in space.
    pub fn at(&mut self, anchor: Vec3) -> PieceBuilder<'_, 'a> {
        let phase = self.random();
        PieceBuilder {
            builder: self,
            anchor,
            rotation: Quat::IDENTITY,
            scale: 1.0,
            shown_by: (Gauge::Always, 0.0),
            hidden_by: (Gauge::Never, 1.0),
            span: GROWTH_SPAN,
            motion: PieceMotion::Still,
            travel: Vec3::ZERO,
            period: f32::INFINITY,
            phase,
            sunlit: 1.0,
        }
    }

    /// Starts a piece that stands on the ground.
    pub fn on(&mut self, spot: Vec2) -> PieceBuilder<'_, 'a> {
        let anchor = self.terrain.ground(spot);
        let sunlit = self.terrain.sunlit(anchor + Vec3::Y);
        PieceBuilder { sunlit, ..self.at(anchor) }
    }

    /// Adds a triangle whose vertices already carry their own rule.
    fn add(&mut self, layer: DrawLayer, index: GaugeIndex, vertices: [Vertex; 3]) {
        let band = if layer == DrawLayer::Solid { (vertices[0].rule.y * BANDS) as u8 } else { 0 };
        self.parts.entry((layer, index, band)).or_default().extend(vertices);
    }
}

impl PieceBuilder<'_, '_> {
    /// Turns the piece so that its front, +Z, looks along a direction on the map.
    pub fn facing(mut self, direction: Vec2) -> Self {
        self.rotation = Quat::from_rotation_y(direction.x.atan2(direction.y));
        self
    }

    pub fn randomly_rotated(self) -> Self {
        let direction = self.builder.random_spot(Vec2::ZERO, 1.0);
        self.facing(direction)
    }

    pub fn scaled(mut self, scale: f32) -> Self {
        self.scale = scale;
        self
    }

    /// Shows the piece once a gauge passes a threshold.
    pub fn above(mut self, gauge: Gauge, threshold: f32) -> Self {
        self.shown_by = (gauge, threshold.min(1.0 - GROWTH_SPAN));
        self
    }

    /// Grows the piece, or fades it in, as a gauge goes from 0 to 1.
    pub fn during(mut self, gauge: Gauge) -> Self {
        (self.shown_by, self.span) = ((gauge, 0.0), 1.0);
        self
    }

    /// Hides the piece once a gauge passes a threshold.
    pub fn unless(mut self, gauge: Gauge, threshold: f32) -> Self {
        self.hidden_by = (gauge, threshold);
        self
    }

    pub fn moving(mut self, motion: PieceMotion, travel: Vec3, period: f32) -> Self {
        (self.motion, self.travel, self.period) = (motion, travel, period);
        self
    }

    /// Moves over the ground toward a spot, and faces it.
    pub fn walking(self, motion: PieceMotion, goal: Vec2, period: f32) -> Self {
        let travel = self.builder.terrain.ground(goal) - self.anchor;
        self.facing(travel.xz()).moving(motion, travel, period)
    }

    pub fn in_phase(mut self, phase: f32) -> Self {
        self.phase = phase;
        self
    }

    pub(super) fn place(&self, local: Vec3) -> Vec3 {
        self.anchor + self.rotation * local * self.scale
    }

    /// A vertex of this piece, at a position in island coordinates.
    pub fn vertex(&self, position: Vec3, normal: Vec3, paint: Paint, alpha: f32) -> Vertex {
        let side = self.builder.side;
        let index = |gauge: Gauge| gauge.of(side).0 as f32;
        Vertex {
            position,
            normal,
            color: paint.linear().extend(alpha),
            anchor: self.anchor.extend(self.phase),
            travel: self.travel.extend(self.period.recip()),
            rule: [index(self.shown_by.0), self.shown_by.1, index(self.hidden_by.0), self.hidden_by.1].into(),
            style: [
                f32::from(paint.surface as u8),
                f32::from(self.motion as u8),
                self.span,
                f32::from(side.0),
            ]
            .into(),
        }
    }

    pub fn add(&mut self, layer: DrawLayer, vertices: [Vertex; 3]) {
        let index = self.shown_by.0.of(self.builder.side);
        self.builder.add(layer, index, vertices);
    }

    /// A solid triangle in island coordinates, counter-clockwise from outside.
    pub fn facet(&mut self, corners: [Vec3; 3], paint: Paint) {
        let Some(normal) = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize() else {
            return;
        };
        // Walls darken toward the ground, as if occluded.
        let occlusion =
            |corner: Vec3| if normal.y < 0.5 && (corner.y - self.anchor.y).abs() < 0.05 { 0.62 } else { 1.0 };
        let vertices =
            corners.map(|corner| self.vertex(corner, normal, paint.times(occlusion(corner)), self.sunlit));
        self.add(DrawLayer::Solid, vertices);
    }
}
