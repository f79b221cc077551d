//! Builds the sky: its dome, stars, gold dust and clouds.

use std::f32::consts::{PI, TAU};

use bevy::math::{Vec2, Vec3, vec2, vec3};

use super::terrain::smoothstep;
use crate::diorama::{DrawLayer, Gauge, MeshBuilder, PieceMotion};
use crate::palette::{ABYSS, CLOUD, GRID, HOLY, HORIZON, NEBULA, STARLIGHT, ZENITH};

const RADIUS: f32 = 900.0;

pub fn build(builder: &mut MeshBuilder) {
    dome(builder);
    for _ in 0..900 {
        let direction = direction(builder.random(), builder.random_range(-1.0, 1.0).acos() / PI);
        let (size, period) = (builder.random().powi(5), builder.random_range(2.0, 7.0));
        let mut star = builder.at(direction * RADIUS * 0.95).scaled(1.9 + 2.4 * size).moving(
            PieceMotion::Still,
            Vec3::ZERO,
            period,
        );
        star.puff(0.55, STARLIGHT, 0.3 + 0.9 * size);
    }
    for _ in 0..150 {
        let (spot, height) = (builder.random_spot(Vec2::ZERO, 105.0), builder.random_range(-45.0, 22.0));
        let (size, period) = (builder.random_range(0.2, 0.5), builder.random_range(18.0, 40.0));
        builder
            .at(vec3(spot.x, height, spot.y))
            .moving(PieceMotion::Drift, vec3(6.0, 16.0, 0.0), period)
            .puff(size, HOLY, 1.0);
    }
    grid(builder);
}

/// `turn` goes around, and `drop` from the zenith at 0 to straight down at 1.
fn direction(turn: f32, drop: f32) -> Vec3 {
    let around = Vec2::from_angle(turn * TAU) * (drop * PI).sin();
    vec3(around.x, (drop * PI).cos(), around.y)
}

fn dome(builder: &mut MeshBuilder) {
    const COLUMNS: usize = 48;
    const ROWS: usize = 28;
    let terrain = builder.terrain;
    let mut sky = builder.at(Vec3::ZERO);
    for (column, row) in (0..COLUMNS).flat_map(|column| (0..ROWS).map(move |row| (column, row))) {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(right, down)| {
            let toward =
                direction((column + right) as f32 / COLUMNS as f32, (row + down) as f32 / ROWS as f32);
            // The glow lies below the horizon, because the camera looks down.
            let band = smoothstep(0.55, 0.0, (toward.y + 0.36).abs());
            let haze = smoothstep(
                -0.2,
                1.0,
                terrain.noise(vec2(toward.x + toward.y, toward.z - toward.y * 1.5), 0.7, 60),
            );
            let base = if toward.y > -0.36 { ZENITH } else { ABYSS };
            let mut vertex = sky.vertex(toward * RADIUS, Vec3::Y, ZENITH, 1.0);
            vertex.color = base
                .linear()
                .lerp(HORIZON.linear().lerp(NEBULA.linear(), haze * 0.55), band * band)
                .extend(1.0);
            vertex
        });
        sky.add(DrawLayer::Solid, [a, b, c]);
        sky.add(DrawLayer::Solid, [a, c, d]);
    }
}

/// In a breakthrough the sky cracks, and shows the grid behind it.
fn grid(builder: &mut MeshBuilder) {
    const REACH: f32 = 190.0;
    let point = |turn: f32, drop: f32| direction(turn, drop) * REACH * 1.6;
    for (column, row) in (0..36).flat_map(|column| (5..17).map(move |row| (column as f32, row as f32))) {
        let from = point(column / 36.0, row / 18.0);
        for to in [point((column + 1.0) / 36.0, row / 18.0), point(column / 36.0, (row + 1.0) / 18.0)] {
            let threshold = builder.random_range(0.0, 0.9);
            builder
                .at(from)
                .above(Gauge::Breakthrough, threshold)
                .shaft(&[(from, 0.7, 0.22), (to, 0.7, 0.22)], GRID);
        }
    }
    for crack in 0..14 {
        let start = vec2(crack as f32 / 14.0, 0.42);
        let bends: Vec<_> = (0..9)
            .map(|bend| {
                (
                    point(start.x + builder.random_range(-0.012, 0.012), start.y + bend as f32 * 0.04),
                    2.4,
                    0.9 - bend as f32 * 0.11,
                )
            })
            .collect();
        builder.at(bends[0].0).during(Gauge::Breakthrough).shaft(&bends, GRID);
    }
}

/// Clouds circle below the rim, where they never hide a town.
pub fn build_clouds(builder: &mut MeshBuilder) {
    let reach = builder.terrain.layout.half_size.x + builder.terrain.layout.centre().length();
    for cloud in 0..8 {
        let heading = Vec2::from_angle(cloud as f32 / 8.0 * TAU + builder.random_range(-0.25, 0.25));
        let spot = heading * (reach + builder.random_range(5.0, 13.0));
        let (anchor, size) =
            (vec3(spot.x, builder.random_range(-18.0, -6.0), spot.y), builder.random_range(0.6, 1.0));
        let mut piece = builder
            .at(anchor)
            .scaled(size)
            .moving(PieceMotion::Spin, -anchor.with_y(0.0), 720.0)
            .in_phase(0.0);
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
