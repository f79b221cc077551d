//! Builds a city's wall, which rises with its size and is breached by its unrest.

use std::f32::consts::TAU;

use bevy::math::{Vec2, Vec3, vec2, vec3};

use super::architecture::Architecture;
use crate::diorama::{Gauge, MeshBuilder};
use crate::island::sites::{Sites, TOWN_RADIUS};
use crate::palette::{IRON, RUIN, TIMBER};

const SEGMENTS: usize = 20;
const WALLED_AT: f32 = 0.52;

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    let (style, length) = (Architecture::of(builder.side), TOWN_RADIUS * TAU / SEGMENTS as f32);
    let stone = style.stone;
    let heading = |at: f32| Vec2::from_angle(at / SEGMENTS as f32 * TAU).rotate(sites.front);
    for segment in 0..SEGMENTS {
        let (at, threshold) = (segment as f32, WALLED_AT + 0.004 * segment as f32);
        let spot = sites.town + heading(at) * TOWN_RADIUS;
        // Segment 0 is the gateway.
        if segment > 0 {
            let breached_at = if segment % 3 == 1 { builder.random_range(0.6, 0.9) } else { 2.0 };
            let mut wall = builder
                .on(spot)
                .facing(heading(at))
                .above(Gauge::Town, threshold)
                .unless(Gauge::Unrest, breached_at);
            wall.block(Vec3::ZERO, vec3(length + 0.1, 1.7, 0.75), stone);
            for merlon in [-1.3, 0.0, 1.3] {
                wall.block(vec3(merlon, 1.7, 0.15), vec3(0.65, 0.4, 0.45), stone);
            }
            let mut footing = builder.on(spot).facing(heading(at)).above(Gauge::Rubble, threshold);
            footing.tapered(
                Vec3::X * (at % 3.0 - 1.0) * 0.6,
                vec3(length * 0.6, 0.6 + at % 4.0 * 0.25, 0.6),
                vec2(0.4, 0.8),
                RUIN.times(0.8),
            );
        }
        if segment % 3 == 0 || segment == SEGMENTS - 1 {
            let mut tower = builder
                .on(sites.town + heading(at + 0.5) * TOWN_RADIUS)
                .facing(heading(at + 0.5))
                .above(Gauge::Town, threshold);
            (style.wall_tower)(&mut tower, stone);
            tower.shadow(1.0, 3.5);
        }
    }

    // A barred gate, which appears even if the town is too small for a wall.
    let mut gate = builder.on(sites.road[0]).facing(sites.front).during(Gauge::Patrols);
    gate.block(Vec3::ZERO, vec3(4.2, 2.2, 0.4), TIMBER);
    for x in [-1.9, -0.65, 0.65, 1.9] {
        gate.tapered(Vec3::X * x, vec3(0.4, 3.2, 0.7), Vec2::splat(0.2), IRON);
    }
}
