//! Builds the ruler's keep. Its banners come down as stability falls, and cruelty removes its dome.

use bevy::math::{Vec2, Vec3, vec3};
use gilded_void_core::world::CivId;

use super::props;
use crate::diorama::{Gauge, MeshBuilder, PieceBuilder};
use crate::island::sites::Sites;
use crate::palette::{ASHLAR, BRICK, GOLD, LIVERY, PLASTER, SANDSTONE, TIMBER, WINDOW};

pub const KEEP_HEIGHT: f32 = 12.5;
/// The height at which the dome, or the spire that replaces it, sits.
pub const ROOF: f32 = TOWER * SCALE;
const TOWER: f32 = 6.8;
const SCALE: f32 = 1.2;
pub const DOME_FALLS_AT: f32 = 0.45;

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    let side = builder.side;
    let mut keep = builder.on(sites.town).facing(sites.front).scaled(SCALE).during(Gauge::Alive);
    if side == CivId::FIRST {
        castle(&mut keep)
    } else {
        ziggurat(&mut keep)
    }
    keep.shadow(2.8, 7.5);

    let roof = builder.terrain.ground(sites.town) + Vec3::Y * ROOF;
    let mut dome = builder
        .at(roof)
        .facing(sites.front)
        .scaled(SCALE)
        .above(Gauge::Alive, 0.9)
        .unless(Gauge::Cruelty, DOME_FALLS_AT);
    if side == CivId::FIRST {
        dome.round(Vec3::ZERO, 8, [1.5, 1.5], 0.7, PLASTER).dome(Vec3::Y * 0.7, 1.75, LIVERY);
    } else {
        dome.lathe(Vec3::ZERO, 8, &[(1.2, 0.0), (1.9, 0.8), (1.75, 1.6), (0.7, 2.5), (0.0, 3.2)], LIVERY);
    }
    dome.round(Vec3::Y * 2.7, 4, [0.22, 0.0], 1.5, GOLD);

    for banner in 0..8 {
        let heading = Vec2::from_angle((banner * 3 % 8) as f32 * std::f32::consts::FRAC_PI_4 + 0.16)
            .rotate(sites.front);
        let foot = builder.terrain.ground(sites.town + heading * if banner % 2 == 0 { 7.8 } else { 10.6 });
        let threshold = 0.2 + banner as f32 * 0.08;
        props::banner(builder, foot, 5.6, LIVERY.times(1.25), |piece| {
            piece.above(Gauge::Stability, threshold)
        });
    }
}

fn castle(keep: &mut PieceBuilder) {
    keep.block(Vec3::ZERO, vec3(4.6, 3.4, 4.6), ASHLAR).block(
        Vec3::ZERO,
        vec3(3.1, TOWER - 0.4, 3.1),
        PLASTER,
    );
    keep.block(Vec3::Y * (TOWER - 0.4), vec3(3.6, 0.4, 3.6), ASHLAR);
    for corner in corners(2.3) {
        keep.round(corner, 6, [0.95, 0.85], 4.6, PLASTER).round(
            corner + Vec3::Y * 4.6,
            6,
            [1.2, 0.0],
            2.0,
            LIVERY,
        );
    }
    openings(keep, 2.32, 1.57);
}

fn ziggurat(keep: &mut PieceBuilder) {
    keep.tapered(Vec3::ZERO, vec3(5.6, 2.0, 5.6), Vec2::splat(0.92), BRICK).block(
        Vec3::Y * 2.0,
        vec3(4.2, 1.8, 4.2),
        SANDSTONE,
    );
    keep.block(Vec3::Y * 3.8, vec3(4.5, 0.22, 4.5), LIVERY).block(
        Vec3::Y * 4.0,
        vec3(2.9, TOWER - 4.0, 2.9),
        SANDSTONE,
    );
    for corner in corners(2.75) {
        keep.round(corner, 6, [0.55, 0.4], 5.8, SANDSTONE).round(
            corner + Vec3::Y * 5.0,
            6,
            [0.7, 0.7],
            0.25,
            BRICK,
        );
        keep.dome(corner + Vec3::Y * 5.8, 0.65, LIVERY);
    }
    openings(keep, 2.82, 1.47);
}

fn corners(reach: f32) -> [Vec3; 4] {
    [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| vec3(x, 0.0, z) * reach)
}

fn openings(keep: &mut PieceBuilder, door_wall: f32, window_wall: f32) {
    keep.panel(Vec3::Z * door_wall, 1.1, 1.7, TIMBER);
    for (x, z) in [(-0.6, 1.0), (0.6, 1.0), (-0.6, -1.0), (0.6, -1.0)] {
        keep.panel(vec3(x, 4.6, z * window_wall), 0.5, 1.0, WINDOW);
    }
}
