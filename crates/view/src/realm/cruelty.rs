//! Builds what a cruel realm shows: a spire in place of the dome, watchtowers, stakes and gallows.

use bevy::math::{Vec2, Vec3, vec2, vec3};

use super::castle::{DOME_FALLS_AT, ROOF};
use super::props;
use crate::diorama::{Gauge, MeshBuilder, circle};
use crate::island::sites::{Sites, TOWN_RADIUS};
use crate::palette::{BLOOD, BONE, IRON, RAGS, TIMBER, WRATH};

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    let roof = builder.terrain.ground(sites.town) + Vec3::Y * ROOF;
    let mut spire = builder.at(roof).facing(sites.front).above(Gauge::Cruelty, DOME_FALLS_AT);
    spire.round(Vec3::ZERO, 4, [1.9, 1.2], 2.2, IRON).round(Vec3::Y * 2.2, 4, [1.0, 1.0], 0.7, WRATH).round(
        Vec3::Y * 2.9,
        4,
        [1.5, 0.0],
        4.2,
        IRON,
    );
    for root in circle(Vec3::ZERO, 1.5, 8) {
        spire.strut(root, root * 2.5 + Vec3::Y * 3.0, 0.6, 0.0, IRON);
    }
    builder.at(roof + Vec3::Y * 2.6).above(Gauge::Cruelty, DOME_FALLS_AT).puff(8.0, WRATH, 0.42);

    for at in 0..6 {
        let heading = Vec2::from_angle(0.5 + (at * 5 % 6) as f32 * 1.05).rotate(sites.front);
        watchtower(builder, sites.town + heading * (TOWN_RADIUS - 1.2), 0.2 + at as f32 * 0.11);
    }
    for at in 2..55 {
        let heading = Vec2::from_angle(at as f32 / 56.0 * std::f32::consts::TAU).rotate(sites.front);
        let (threshold, height) = (builder.random_range(0.3, 0.85), builder.random_range(2.2, 3.8));
        let mut stake = builder
            .on(sites.town + heading * (TOWN_RADIUS + 0.7))
            .facing(heading)
            .above(Gauge::Cruelty, threshold);
        stake.strut(
            Vec3::ZERO,
            vec3(0.0, height, height * 0.45),
            0.6,
            0.0,
            if at % 4 == 0 { BLOOD } else { IRON },
        );
    }
    for (at, spot) in
        [sites.road[1] + vec2(0.0, -3.4), sites.road[2] + vec2(0.0, -3.2), sites.graveyard + vec2(0.0, 7.0)]
            .into_iter()
            .enumerate()
    {
        gallows(builder, spot, 0.76 + at as f32 * 0.08);
    }
}

fn watchtower(builder: &mut MeshBuilder, spot: Vec2, threshold: f32) {
    let mut tower = builder.on(spot).randomly_rotated().above(Gauge::Cruelty, threshold);
    tower.round(Vec3::ZERO, 4, [1.2, 0.7], 5.2, IRON).round(Vec3::Y * 5.2, 4, [0.7, 1.4], 0.6, IRON);
    tower
        .round(Vec3::Y * 5.8, 4, [0.9, 0.9], 0.7, WRATH)
        .round(Vec3::Y * 6.5, 4, [1.5, 0.0], 2.4, IRON)
        .shadow(0.9, 6.0);
    builder
        .at(builder.terrain.ground(spot) + Vec3::Y * 6.1)
        .above(Gauge::Cruelty, threshold)
        .puff(3.4, WRATH, 0.4);
}

fn gallows(builder: &mut MeshBuilder, spot: Vec2, threshold: f32) {
    let mut gallows = builder.on(spot).scaled(1.25).above(Gauge::Cruelty, threshold);
    let timber = TIMBER.times(1.5);
    gallows.block(Vec3::ZERO, vec3(3.6, 0.45, 1.5), timber).block(Vec3::Y * 3.6, vec3(3.7, 0.3, 0.3), timber);
    for side in [-1.0, 1.0] {
        gallows.block(Vec3::X * 1.55 * side, vec3(0.3, 3.6, 0.3), timber).strut(
            vec3(0.6 * side, 3.6, 0.0),
            vec3(0.6 * side, 2.5, 0.0),
            0.08,
            1.0,
            BONE,
        );
        props::person(&mut gallows, vec3(0.6 * side, 1.15, 0.0), RAGS.times(1.8));
    }
}
