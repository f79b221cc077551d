//! The hanging rock beneath the island.

use bevy::math::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::ground::RIM_CORNERS;
use crate::view::palette::{CLIFF, CRYSTAL, DEEP_ROCK, EARTH, GRASS, MOSS, Paint};
use crate::view::stage::{Motion, Sculpture};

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
/// Each corner of a stratum lies under this many of the rim's.
const COARSENESS: usize = 3;

pub fn sculpt(sculpture: &mut Sculpture) {
    let land = sculpture.land;
    let mut above: Vec<Vec3> =
        (0..RIM_CORNERS).map(|at| land.ground(land.rim(at as f32 / RIM_CORNERS as f32))).collect();
    let corners = RIM_CORNERS / COARSENESS;
    for (layer, (width, depth, paint)) in (30..).zip(STRATA) {
        let roughness = (-depth / 12.0).min(1.0);
        let ring: Vec<Vec3> = (0..corners)
            .map(|at| {
                let rim = land.rim(at as f32 / corners as f32);
                let spot = rim
                    * width
                    * (1.0
                        + roughness
                            * (0.07 * land.noise(rim, 14.0, 30) + 0.035 * land.noise(rim, 3.0, layer)));
                vec3(spot.x, depth + roughness * 2.6 * land.noise(spot, 6.0, layer), spot.y)
            })
            .collect();
        band(sculpture, &above, &ring, paint);
        above = ring;
    }
    for _ in 0..34 {
        stalactite(sculpture);
    }
    for islet in 0..9 {
        let turn = (islet as f32 + sculpture.unit()) / 9.0;
        let spot = land.rim(turn) * sculpture.between(1.12, 1.24);
        floating_rock(sculpture, spot);
    }
}

fn band(sculpture: &mut Sculpture, above: &[Vec3], below: &[Vec3], paint: Paint) {
    let step = above.len() / below.len();
    for at in 0..below.len() {
        let upper = |offset: usize| above[(at * step + offset) % above.len()];
        let (under, next) = (below[at], below[(at + 1) % below.len()]);
        let fan = (0..step).map(|offset| [upper(offset), upper(offset + 1), under]);
        for corners in fan.chain([[upper(step), next, under]]) {
            let shade = sculpture.between(0.82, 1.15);
            sculpture.at(Vec3::NEG_Y * 100.0).facet(corners, paint.times(shade));
        }
    }
}

fn stalactite(sculpture: &mut Sculpture) {
    let (turn, width) = (sculpture.unit(), sculpture.between(0.5, 0.88));
    let spot = sculpture.land.rim(turn) * width;
    let root = vec3(spot.x, -6.0 - (0.9 - width) * 42.0, spot.y);
    let (radius, length, shade) =
        (sculpture.between(3.0, 5.5), sculpture.between(13.0, 24.0), sculpture.between(0.8, 1.1));
    sculpture.at(root).turned_anyhow().lathe(
        Vec3::ZERO,
        5,
        &[(0.0, -length), (radius * 0.6, -length * 0.55), (radius, 1.0)],
        DEEP_ROCK.times(shade),
    );
    if sculpture.unit() < 0.4 {
        let outward = root.xz().normalize_or_zero();
        let seam = root + vec3(outward.x, 0.0, outward.y) * radius * 0.55 - Vec3::Y * length * 0.5;
        sculpture.at(seam).facing(outward).strut(Vec3::ZERO, vec3(0.3, -1.6, 1.5), 0.7, 0.0, CRYSTAL).strut(
            Vec3::ZERO,
            vec3(-0.9, -0.5, 1.3),
            0.5,
            0.0,
            CRYSTAL,
        );
        sculpture.at(seam + vec3(outward.x, -0.5, outward.y) * 1.6).puff(3.0, CRYSTAL, 0.22);
    }
}

fn floating_rock(sculpture: &mut Sculpture, spot: Vec2) {
    let (height, size, period) =
        (sculpture.between(-16.0, -2.0), sculpture.between(1.2, 2.8), sculpture.between(9.0, 16.0));
    let turf = if size > 2.0 { GRASS } else { MOSS };
    (sculpture.at(vec3(spot.x, height, spot.y)).turned_anyhow().scaled(size).moving(
        Motion::Spin,
        Vec3::X * 0.5,
        period * 6.0,
    ))
    .lathe(Vec3::ZERO, 5, &[(0.0, -2.0), (0.75, -0.8), (1.0, 0.0)], CLIFF)
    .round(Vec3::ZERO, 5, [1.0, 0.85], 0.16, turf.plain());
}
