//! The void: its colour, its stars, the gold dust in it, and the clouds.

use std::f32::consts::{PI, TAU};

use bevy::math::{Vec2, Vec3, vec2, vec3};

use super::land::smoothstep;
use crate::view::palette::{ABYSS, CLOUD, GRID, HOLY, HORIZON, NEBULA, STARLIGHT, ZENITH};
use crate::view::stage::{Gauge, Layer, Motion, Sculpture};

const RADIUS: f32 = 900.0;

pub fn sculpt(sculpture: &mut Sculpture) {
    dome(sculpture);
    for _ in 0..900 {
        let direction = direction(sculpture.unit(), sculpture.between(-1.0, 1.0).acos() / PI);
        let (size, period) = (sculpture.unit().powi(5), sculpture.between(2.0, 7.0));
        let mut star = sculpture.at(direction * RADIUS * 0.95).scaled(1.9 + 2.4 * size).moving(
            Motion::Still,
            Vec3::ZERO,
            period,
        );
        star.puff(0.55, STARLIGHT, 0.3 + 0.9 * size);
    }
    for _ in 0..150 {
        let (spot, height) = (sculpture.around(Vec2::ZERO, 105.0), sculpture.between(-45.0, 22.0));
        let (size, period) = (sculpture.between(0.2, 0.5), sculpture.between(18.0, 40.0));
        sculpture
            .at(vec3(spot.x, height, spot.y))
            .moving(Motion::Drift, vec3(6.0, 16.0, 0.0), period)
            .puff(size, HOLY, 1.0);
    }
    grid(sculpture);
}

/// `turn` goes around, and `drop` from the zenith at 0 to straight down at 1.
fn direction(turn: f32, drop: f32) -> Vec3 {
    let around = Vec2::from_angle(turn * TAU) * (drop * PI).sin();
    vec3(around.x, (drop * PI).cos(), around.y)
}

fn dome(sculpture: &mut Sculpture) {
    const COLUMNS: usize = 48;
    const ROWS: usize = 28;
    let land = sculpture.land;
    let mut sky = sculpture.at(Vec3::ZERO);
    for (column, row) in (0..COLUMNS).flat_map(|column| (0..ROWS).map(move |row| (column, row))) {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(right, down)| {
            let toward =
                direction((column + right) as f32 / COLUMNS as f32, (row + down) as f32 / ROWS as f32);
            // The glow lies below the horizon, because the camera looks down.
            let band = smoothstep(0.55, 0.0, (toward.y + 0.36).abs());
            let haze = smoothstep(
                -0.2,
                1.0,
                land.noise(vec2(toward.x + toward.y, toward.z - toward.y * 1.5), 0.7, 60),
            );
            let base = if toward.y > -0.36 { ZENITH } else { ABYSS };
            let mut vertex = sky.vertex(toward * RADIUS, Vec3::Y, ZENITH, 1.0);
            vertex.color = base
                .linear()
                .lerp(HORIZON.linear().lerp(NEBULA.linear(), haze * 0.55), band * band)
                .extend(1.0);
            vertex
        });
        sky.add(Layer::Solid, [a, b, c]);
        sky.add(Layer::Solid, [a, c, d]);
    }
}

/// In a breakthrough the sky cracks, and shows the grid behind it.
fn grid(sculpture: &mut Sculpture) {
    const REACH: f32 = 190.0;
    let point = |turn: f32, drop: f32| direction(turn, drop) * REACH * 1.6;
    for (column, row) in (0..36).flat_map(|column| (5..17).map(move |row| (column as f32, row as f32))) {
        let from = point(column / 36.0, row / 18.0);
        for to in [point((column + 1.0) / 36.0, row / 18.0), point(column / 36.0, (row + 1.0) / 18.0)] {
            let mark = sculpture.between(0.0, 0.9);
            sculpture
                .at(from)
                .above(Gauge::Breakthrough, mark)
                .shaft(&[(from, 0.7, 0.22), (to, 0.7, 0.22)], GRID);
        }
    }
    for crack in 0..14 {
        let start = vec2(crack as f32 / 14.0, 0.42);
        let bends: Vec<_> = (0..9)
            .map(|bend| {
                (
                    point(start.x + sculpture.between(-0.012, 0.012), start.y + bend as f32 * 0.04),
                    2.4,
                    0.9 - bend as f32 * 0.11,
                )
            })
            .collect();
        sculpture.at(bends[0].0).during(Gauge::Breakthrough).shaft(&bends, GRID);
    }
}

/// They circle below the rim, where they never hide a town.
pub fn sculpt_clouds(sculpture: &mut Sculpture) {
    for cloud in 0..8 {
        let heading = Vec2::from_angle(cloud as f32 / 8.0 * TAU + sculpture.between(-0.25, 0.25));
        let spot = heading * sculpture.between(66.0, 74.0);
        let (anchor, size) =
            (vec3(spot.x, sculpture.between(-18.0, -6.0), spot.y), sculpture.between(0.6, 1.0));
        let mut piece =
            sculpture.at(anchor).scaled(size).moving(Motion::Spin, -anchor.with_y(0.0), 720.0).in_phase(0.0);
        for (x, z, radius) in [
            (0.0, 0.0, 3.8),
            (-4.2, 0.6, 2.8),
            (4.2, -0.4, 3.0),
            (7.4, 0.4, 1.9),
            (-7.0, -0.2, 1.7),
            (1.6, 2.8, 2.4),
        ] {
            let profile = [(0.6, -0.2), (1.0, 0.05), (0.85, 0.42), (0.45, 0.68), (0.0, 0.75)];
            piece.lathe(vec3(x, 0.1, z), 7, &profile.map(|(r, h)| (r * radius, h * radius)), CLOUD);
        }
    }
}
