//! Builds the rock that hangs beneath the island.

use bevy::math::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::ground::rim_corners;
use crate::diorama::{MeshBuilder, PieceMotion};
use crate::palette::{CLIFF, CRYSTAL, DEEP_ROCK, EARTH, GRASS, MOSS, Paint};

/// From the top down: the share of the rim's width, the depth, and the paint of the band above.
const STRATA: [(f32, f32, Paint); 8] = [
    (1.0, -2.2, EARTH),
    (0.97, -5.5, CLIFF),
    (0.95, -9.5, CLIFF),
    (0.84, -15.0, DEEP_ROCK),
    (0.71, -22.0, DEEP_ROCK),
    (0.50, -31.0, DEEP_ROCK),
    (0.27, -41.0, DEEP_ROCK),
    (0.0, -54.0, DEEP_ROCK),
];
/// The number of rim corners for each corner of a stratum.
const COARSENESS: usize = 3;

pub fn build(builder: &mut MeshBuilder) {
    let (terrain, rim_corners) = (builder.terrain, rim_corners(builder.terrain));
    let mut above: Vec<Vec3> =
        (0..rim_corners).map(|at| terrain.ground(terrain.rim(at as f32 / rim_corners as f32))).collect();
    let corners = rim_corners / COARSENESS;
    for (layer, (width, depth, paint)) in (30..).zip(STRATA) {
        let roughness = (-depth / 12.0).min(1.0);
        let ring: Vec<Vec3> = (0..corners)
            .map(|at| {
                let rim = terrain.rim(at as f32 / corners as f32);
                let spot = rim
                    * width
                    * (1.0
                        + roughness
                            * (0.07 * terrain.noise(rim, 14.0, 30) + 0.035 * terrain.noise(rim, 3.0, layer)));
                vec3(spot.x, depth + roughness * 2.6 * terrain.noise(spot, 6.0, layer), spot.y)
            })
            .collect();
        band(builder, &above, &ring, paint);
        above = ring;
    }
    for _ in 0..34 {
        stalactite(builder);
    }
    for islet in 0..9 {
        let turn = (islet as f32 + builder.random()) / 9.0;
        let spot = terrain.rim(turn) * builder.random_range(1.12, 1.24);
        floating_rock(builder, spot);
    }
}

fn band(builder: &mut MeshBuilder, above: &[Vec3], below: &[Vec3], paint: Paint) {
    let step = above.len() / below.len();
    for at in 0..below.len() {
        let upper = |offset: usize| above[(at * step + offset) % above.len()];
        let (under, next) = (below[at], below[(at + 1) % below.len()]);
        let fan = (0..step).map(|offset| [upper(offset), upper(offset + 1), under]);
        for corners in fan.chain([[upper(step), next, under]]) {
            let shade = builder.random_range(0.82, 1.15);
            builder.at(Vec3::NEG_Y * 100.0).facet(corners, paint.times(shade));
        }
    }
}

fn stalactite(builder: &mut MeshBuilder) {
    let (turn, width) = (builder.random(), builder.random_range(0.5, 0.88));
    let spot = builder.terrain.rim(turn) * width;
    let root = vec3(spot.x, -6.0 - (0.9 - width) * 42.0, spot.y);
    let (radius, length, shade) =
        (builder.random_range(3.0, 5.5), builder.random_range(13.0, 24.0), builder.random_range(0.8, 1.1));
    builder.at(root).randomly_rotated().lathe(
        Vec3::ZERO,
        5,
        &[(0.0, -length), (radius * 0.6, -length * 0.55), (radius, 1.0)],
        DEEP_ROCK.times(shade),
    );
    if builder.random() < 0.4 {
        let outward = root.xz().normalize_or_zero();
        let seam = root + vec3(outward.x, 0.0, outward.y) * radius * 0.55 - Vec3::Y * length * 0.5;
        builder.at(seam).facing(outward).strut(Vec3::ZERO, vec3(0.3, -1.6, 1.5), 0.7, 0.0, CRYSTAL).strut(
            Vec3::ZERO,
            vec3(-0.9, -0.5, 1.3),
            0.5,
            0.0,
            CRYSTAL,
        );
        builder.at(seam + vec3(outward.x, -0.5, outward.y) * 1.6).puff(3.0, CRYSTAL, 0.22);
    }
}

fn floating_rock(builder: &mut MeshBuilder, spot: Vec2) {
    let (height, size, period) =
        (builder.random_range(-16.0, -2.0), builder.random_range(1.2, 2.8), builder.random_range(9.0, 16.0));
    let turf = if size > 2.0 { GRASS } else { MOSS };
    (builder.at(vec3(spot.x, height, spot.y)).randomly_rotated().scaled(size).moving(
        PieceMotion::Spin,
        Vec3::X * 0.5,
        period * 6.0,
    ))
    .lathe(Vec3::ZERO, 5, &[(0.0, -2.0), (0.75, -0.8), (1.0, 0.0)], CLIFF)
    .round(Vec3::ZERO, 5, [1.0, 0.85], 0.16, turf.plain());
}
