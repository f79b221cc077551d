//! Builds the fields, the granary yard, and the graveyard that fills with hunger.

use bevy::math::{Vec2, Vec3, vec2, vec3};

use crate::diorama::{Gauge, MeshBuilder, PieceMotion};
use crate::island::sites::Sites;
use crate::palette::{BONE, CANVAS, CROP, EARTH, GRAIN, IRON, LIVERY, PLASTER, TILTH, TIMBER};

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    let fields = builder.terrain.fields(builder.side);
    for (order, spot) in fields.iter().enumerate() {
        field(builder, *spot, order as f32 / fields.len() as f32);
    }
    granary(builder, sites.granary);
    graveyard(builder, sites);
}

fn field(builder: &mut MeshBuilder, spot: Vec2, threshold: f32) {
    let terrain = builder.terrain;
    builder.on(spot).above(Gauge::Fields, threshold).trail(
        &[-2.4, 0.0, 2.4].map(|x| spot + Vec2::X * x),
        3.9,
        0.12,
        TILTH,
    );
    let (along, across) = if builder.random() < 0.5 {
        (vec2(2.2, 0.0), vec2(0.0, 0.9))
    } else {
        (vec2(0.0, 1.75), vec2(1.12, 0.0))
    };
    let shade = builder.random_range(0.7, 1.2);
    for (row, stripe) in [(-1.5, 1.15), (-0.5, 0.8), (0.5, 1.15), (1.5, 0.8)] {
        let (middle, fails_at) = (spot + across * row, builder.random_range(0.15, 0.7));
        let ends = [middle - along, middle + along]
            .map(|end| terrain.ground(end) - terrain.ground(middle) + Vec3::Y * 0.25);
        builder.on(middle).above(Gauge::Fields, threshold).unless(Gauge::Hunger, fails_at).strut(
            ends[0],
            ends[1],
            0.5,
            1.0,
            CROP.times(shade * stripe),
        );
    }
}

/// Open bins, so that what is in them can be seen from anywhere.
fn granary(builder: &mut MeshBuilder, yard: Vec2) {
    let bins = [vec2(0.0, 1.6), vec2(-2.9, 0.6), vec2(2.9, 0.6), vec2(-1.5, -1.8), vec2(1.5, -1.8)];
    for (order, bin) in bins.into_iter().enumerate() {
        let mut frame = builder.on(yard + bin).during(Gauge::Alive);
        frame
            .lathe(Vec3::ZERO, 8, &[(1.35, 0.0), (1.35, 0.75), (1.15, 0.75), (1.15, 0.2)], TIMBER.times(1.3))
            .round(Vec3::ZERO, 8, [1.2, 1.2], 0.2, IRON);
        let threshold = 0.04 + order as f32 * 0.19;
        builder
            .on(yard + bin)
            .above(Gauge::Stores, threshold)
            .lathe(Vec3::Y * 0.6, 8, &[(1.2, 0.0), (0.85, 0.9), (0.0, 1.8)], GRAIN)
            .shadow(1.1, 1.6);
    }
    let mill = yard + vec2(5.2 * yard.x.signum(), -2.4);
    let mut tower = builder.on(mill).above(Gauge::Town, 0.2);
    tower
        .round(Vec3::ZERO, 6, [1.15, 0.8], 3.2, PLASTER)
        .round(Vec3::Y * 3.2, 6, [1.05, 0.0], 1.2, LIVERY)
        .shadow(1.0, 3.6);
    for arm in [0.5_f32, 2.07, 3.64, 5.21].map(|angle| Vec2::from_angle(angle).extend(0.0)) {
        let (hub, edge) = (vec3(0.0, 3.0, 1.15), arm.cross(Vec3::Z) * 0.65);
        tower.sheet(&[hub, hub + arm * 2.4, hub + arm * 2.4 + edge, hub + arm * 0.6 + edge], CANVAS);
    }
}

fn graveyard(builder: &mut MeshBuilder, sites: &Sites) {
    for grave in 0..20 {
        let spot = builder.random_spot(
            sites.graveyard + vec2((grave % 5) as f32 * 1.6 - 3.2, (grave / 5) as f32 * 1.8 - 2.7),
            0.25,
        );
        let threshold = (grave * 7 % 20) as f32 / 26.0;
        let mut cross = builder.on(spot).above(Gauge::Hunger, threshold);
        cross.block(Vec3::ZERO, vec3(0.24, 1.6, 0.2), BONE).block(
            Vec3::Y * 0.95,
            vec3(0.95, 0.24, 0.2),
            BONE,
        );
        cross.tapered(Vec3::Z * 0.7, vec3(0.7, 0.25, 1.1), Vec2::splat(0.6), EARTH);
    }
    for crow in 0..12 {
        let centre = builder.random_spot(if crow % 2 == 0 { sites.graveyard } else { sites.granary }, 3.0);
        let (height, radius, period) = (
            builder.random_range(6.0, 11.0),
            builder.random_range(3.0, 6.5),
            builder.random_range(7.0, 11.0),
        );
        let mut bird = builder
            .at(vec3(centre.x + radius, height, centre.y))
            .above(Gauge::Hunger, 0.1 + crow as f32 * 0.05)
            .moving(PieceMotion::Spin, Vec3::NEG_X * radius, period);
        for wing in [-1.0, 1.0] {
            bird.sheet(&[vec3(0.0, 0.0, -0.5), vec3(wing * 1.3, 0.5, 0.3), vec3(0.0, 0.0, 0.45)], IRON);
        }
    }
}
