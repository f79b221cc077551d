//! Builds houses and streets.

use std::f32::consts::TAU;

use bevy::math::{Vec2, Vec3, vec2, vec3};

use super::architecture::Architecture;
use super::props;
use crate::diorama::{Gauge, MeshBuilder, PieceBuilder};
use crate::island::sites::{Sites, TOWN_RADIUS};
use crate::island::{Terrain, broadleaf};
use crate::palette::{BLOSSOM, CHAR, HEARTH_SMOKE, LAMPLIGHT, PAVING, ROAD, RUIN, TIMBER, WINDOW};

const RINGS: [f32; 3] = [6.4, 9.2, 12.0];
const FRONTAGE: f32 = 2.5;
/// From the keep to the middle of the open ground before it.
pub const FORECOURT_DISTANCE: f32 = 7.4;
const FORECOURT_RADIUS: f32 = 4.7;

/// A place for a house.
#[derive(Clone, Copy)]
pub struct HouseLot {
    pub spot: Vec2,
    /// The value of `Gauge::Town` at which the house appears.
    pub threshold: f32,
}

/// The lots in the order that they are built on: outward, raggedly, and along the streets first.
pub fn lots(terrain: &Terrain, sites: &Sites) -> Vec<HouseLot> {
    let mut lots = Vec::new();
    for radius in RINGS {
        let per_quarter = ((radius * TAU / 4.0 - 1.6) / FRONTAGE).round();
        let margin = 0.8 / radius;
        for (quarter, at) in
            (0..4).flat_map(|quarter| (0..per_quarter as u8).map(move |at| (quarter as f32, f32::from(at))))
        {
            let angle = quarter * TAU / 4.0 + margin + (at + 0.5) / per_quarter * (TAU / 4.0 - 2.0 * margin);
            let spot = sites.town + Vec2::from_angle(angle).rotate(sites.front) * radius;
            lots.push(HouseLot { spot, threshold: radius + 2.2 * terrain.noise(spot, 7.0, 70) });
        }
    }
    lots.retain(|lot| {
        lot.spot.distance(sites.town + sites.front * FORECOURT_DISTANCE) > FORECOURT_RADIUS + 0.7
    });
    lots.sort_by(|a, b| a.threshold.total_cmp(&b.threshold));
    let count = lots.len() as f32;
    (0..).zip(lots).map(|(order, lot)| HouseLot { threshold: order as f32 / count * 0.96, ..lot }).collect()
}

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    streets(builder, sites);
    for (order, HouseLot { spot, threshold }) in lots(builder.terrain, sites).into_iter().enumerate() {
        let inward = sites.town - spot + builder.random_spot(Vec2::ZERO, 1.0);
        if order % 8 == 5 {
            let gentleness = builder.random_range(0.05, 0.4);
            broadleaf(
                &mut builder
                    .on(spot)
                    .scaled(0.95)
                    .above(Gauge::Town, threshold)
                    .unless(Gauge::Cruelty, gentleness),
                BLOSSOM,
            );
            continue;
        }
        let size = vec3(
            builder.random_range(1.6, 2.0),
            builder.random_range(1.4, 2.0) + 0.9 * f32::from(order % 5 == 0),
            builder.random_range(1.5, 1.8),
        );
        let (side, shade, variant) = (builder.side, builder.random_range(0.55, 1.25), builder.random());
        let mut house = builder.on(spot).facing(inward).above(Gauge::Town, threshold);
        (Architecture::of(side).house)(&mut house, size, shade, variant);
        for z in [-0.51, 0.51].map(|share| share * size.z) {
            house.panel(vec3(-0.42, size.y - 0.8, z), 0.4, 0.55, WINDOW).panel(
                vec3(0.42, size.y - 0.8, z),
                0.36,
                0.5,
                WINDOW,
            );
        }
        house.panel(vec3(0.0, 0.0, -0.52 * size.z), 0.42, 0.75, TIMBER).shadow(1.1, size.y + 0.6);
        rubble(
            &mut builder
                .on(spot)
                .facing(inward)
                .above(Gauge::Rubble, threshold + 0.01)
                .unless(Gauge::Town, threshold - 0.02),
            size,
            variant,
        );

        let roof = builder.terrain.ground(spot) + Vec3::Y * (size.y + 1.0);
        if order % 3 == 0 {
            builder.at(roof - Vec3::Y).above(Gauge::Town, threshold).puff(3.6, LAMPLIGHT, 0.4);
        }
        if order % 9 == 2 {
            props::plume(builder, roof, 0.45, HEARTH_SMOKE, |puff| puff.above(Gauge::Town, threshold));
        }
    }
}

/// What is left of an abandoned house.
fn rubble(ruin: &mut PieceBuilder, size: Vec3, variant: f32) {
    let stone = if variant < 0.4 { CHAR } else { RUIN.times(0.8) };
    ruin.tapered(vec3(0.0, 0.0, -size.z / 2.0), vec3(size.x, 0.7 + variant, 0.3), vec2(0.45, 1.0), stone);
    ruin.tapered(vec3(size.x / 2.0, 0.0, 0.0), vec3(0.3, 1.3 - variant * 0.7, size.z), vec2(1.0, 0.5), stone);
    ruin.round(vec3(-0.2, 0.0, 0.2), 4, [0.8, 0.2], 0.35, CHAR);
}

fn streets(builder: &mut MeshBuilder, sites: &Sites) {
    builder.on(sites.town).during(Gauge::Alive).round(Vec3::ZERO, 16, [5.0, 4.9], 0.1, PAVING);
    let mut forecourt =
        builder.on(sites.town + sites.front * FORECOURT_DISTANCE).facing(sites.front).during(Gauge::Alive);
    for (ring, shade) in (0..).zip([0.75, 1.1, 0.85, 1.2]) {
        let radius = FORECOURT_RADIUS - [0.0, 0.4, 2.6, 2.9][ring];
        forecourt.round(Vec3::ZERO, 14, [radius; 2], 0.11 + 0.01 * ring as f32, PAVING.times(shade));
    }
    for (order, heading) in
        [sites.front, sites.front.perp(), -sites.front.perp(), -sites.front].into_iter().enumerate()
    {
        let street = [4.4, TOWN_RADIUS].map(|distance| sites.town + heading * distance);
        builder.on(street[0]).above(Gauge::Town, order as f32 * 0.12).trail(&street, 1.5, 0.08, ROAD);
    }
    for (radius, threshold) in RINGS.into_iter().zip([0.2, 0.5, 0.8]) {
        let lane: Vec<Vec2> =
            (0..=24).map(|step| sites.town + Vec2::from_angle(step as f32 / 24.0 * TAU) * radius).collect();
        builder.on(sites.town).above(Gauge::Town, threshold).trail(&lane, 3.2, 0.05, PAVING.times(0.7));
    }
    builder.on(sites.road[0]).trail(&sites.road, 2.2, 0.09, ROAD);
}
