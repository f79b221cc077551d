//! Builds the ruler's keep. Its banners come down as stability falls, and cruelty removes its dome.

use bevy::math::{Vec2, Vec3, vec3};

use super::architecture::{Architecture, TOWER};
use super::props;
use crate::diorama::{Gauge, MeshBuilder, PieceBuilder};
use crate::island::sites::Sites;
use crate::palette::{EMBER, GOLD, IRON, LIVERY, Paint, VELVET};

pub const KEEP_HEIGHT: f32 = 12.5;
/// The height at which the dome, or the spire that replaces it, sits.
pub const ROOF: f32 = TOWER * SCALE;
/// Where the ruler stands, from the foot of a keep that faces +Z.
pub const BALCONY: Vec3 = vec3(0.0, 2.9, 4.5);
const SCALE: f32 = 1.2;
pub const DOME_FALLS_AT: f32 = 0.45;

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    let style = Architecture::of(builder.side);
    let mut keep = builder.on(sites.town).facing(sites.front).scaled(SCALE).during(Gauge::Alive);
    (style.keep)(&mut keep);
    keep.shadow(2.8, 7.5);
    balcony(&mut builder.on(sites.town).facing(sites.front).during(Gauge::Alive), style.stone);

    let roof = builder.terrain.ground(sites.town) + Vec3::Y * ROOF;
    let mut dome = builder
        .at(roof)
        .facing(sites.front)
        .scaled(SCALE)
        .above(Gauge::Alive, 0.9)
        .unless(Gauge::Cruelty, DOME_FALLS_AT);
    (style.cap)(&mut dome);
    dome.round(Vec3::Y * 2.7, 4, [0.22, 0.0], 1.5, GOLD);

    for banner in 0..8 {
        let heading = Vec2::from_angle(0.95 + (banner * 3 % 8) as f32 * 0.626).rotate(sites.front);
        let foot = builder.terrain.ground(sites.town + heading * if banner % 2 == 0 { 7.8 } else { 10.6 });
        let threshold = 0.2 + banner as f32 * 0.08;
        props::banner(builder, foot, 5.6, LIVERY.times(1.25), |piece| {
            piece.above(Gauge::Stability, threshold)
        });
    }
}

/// A porch with a rail, and a cloth of honour behind the ruler.
fn balcony(porch: &mut PieceBuilder, stone: Paint) {
    let (floor, front, back) = (BALCONY.y, BALCONY.z + 0.95, BALCONY.z - 1.05);
    porch.block(vec3(0.0, floor - 0.3, front - 1.8), vec3(4.0, 0.3, 3.6), stone);
    porch.block(vec3(0.0, floor + 0.5, front - 0.1), vec3(4.0, 0.12, 0.2), stone);
    for x in (-4..=4_i8).map(|post| f32::from(post) * 0.47) {
        porch.block(vec3(x, floor, front - 0.1), vec3(0.13, 0.5, 0.13), stone.times(0.8));
    }
    porch.block(vec3(0.0, floor, back), vec3(2.5, 3.3, 0.12), VELVET);
    porch.tapered(vec3(0.0, floor + 3.3, back), vec3(3.0, 0.6, 0.5), Vec2::new(0.0, 1.0), GOLD);
    let drape = [(-0.7, 0.63), (-0.7, -0.7), (0.0, -1.1), (0.7, -0.7), (0.7, 0.63)];
    porch.face(&drape.map(|(x, y)| vec3(x, floor + y, front + 0.03)), LIVERY);
    porch.face(
        &[(0.0, 0.25), (-0.3, -0.15), (0.0, -0.55), (0.3, -0.15)]
            .map(|(x, y)| vec3(x, floor + y, front + 0.06)),
        GOLD,
    );
    for fold in (-2..=2_i8).map(|fold| f32::from(fold) * 0.48) {
        porch.round(vec3(fold, floor, back + 0.03), 4, [0.17, 0.1], 3.3, VELVET.times(1.3));
    }
    porch.block(vec3(0.0, floor + 3.0, back + 0.1), vec3(2.6, 0.3, 0.25), LIVERY);
    for side in [-1.0, 1.0] {
        let corner = vec3(1.8 * side, 0.0, front - 0.25);
        porch.round(corner, 6, [0.26, 0.2], floor - 0.3, stone);
        porch.block(vec3(1.3 * side, floor, back), vec3(0.14, 3.3, 0.2), GOLD);
        porch.round(corner + Vec3::Y * (floor + 0.6), 6, [0.08, 0.24], 0.3, IRON);
        porch.round(corner + Vec3::Y * (floor + 0.9), 4, [0.17, 0.0], 0.45, EMBER);
    }
}
