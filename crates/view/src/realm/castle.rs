//! Builds the ruler's keep. Its banners come down as stability falls, and cruelty removes its dome.

use bevy::math::{Vec2, Vec3};

use super::architecture::{Architecture, TOWER};
use super::props;
use crate::diorama::{Gauge, MeshBuilder};
use crate::island::sites::Sites;
use crate::palette::{GOLD, LIVERY};

pub const KEEP_HEIGHT: f32 = 12.5;
/// The height at which the dome, or the spire that replaces it, sits.
pub const ROOF: f32 = TOWER * SCALE;
const SCALE: f32 = 1.2;
pub const DOME_FALLS_AT: f32 = 0.45;

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    let style = Architecture::of(builder.side);
    let mut keep = builder.on(sites.town).facing(sites.front).scaled(SCALE).during(Gauge::Alive);
    (style.keep)(&mut keep);
    keep.shadow(2.8, 7.5);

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
        let heading = Vec2::from_angle((banner * 3 % 8) as f32 * std::f32::consts::FRAC_PI_4 + 0.16)
            .rotate(sites.front);
        let foot = builder.terrain.ground(sites.town + heading * if banner % 2 == 0 { 7.8 } else { 10.6 });
        let threshold = 0.2 + banner as f32 * 0.08;
        props::banner(builder, foot, 5.6, LIVERY.times(1.25), |piece| {
            piece.above(Gauge::Stability, threshold)
        });
    }
}
