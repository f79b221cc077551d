//! Builds the effects for holding the throne, a decree, a ruler's thinking, dream and prayer, and a fall.

use std::f32::consts::PI;

use bevy::math::{Vec2, Vec3, vec2, vec3};

use crate::diorama::{Gauge, MeshBuilder, PieceMotion, circle};
use crate::island::SUMMIT;
use crate::island::sites::Sites;
use crate::palette::{BLOOD, EMBER, FLAME, GHOST, GOLD, HOLY, PRAYER, RUIN};
use crate::realm::{HouseLot, KEEP_HEIGHT, lots, props};

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    let square = builder.terrain.ground(sites.town);
    let top = square + Vec3::Y * KEEP_HEIGHT;
    crown(builder, top + Vec3::Y * 5.5);
    decree(builder, square);
    prayer(builder, top);
    dream(builder, top);
    burning(builder, sites);
    for mote in 0..3 {
        let mut mote = builder
            .at(top + vec3(2.6, -0.8, 0.0))
            .during(Gauge::Thinking)
            .moving(PieceMotion::Spin, Vec3::NEG_X * 2.6, 2.4)
            .in_phase(mote as f32 / 3.0);
        mote.puff(0.8, PRAYER, 2.0);
    }
}

fn crown(builder: &mut MeshBuilder, place: Vec3) {
    let mut crown =
        builder.at(place).scaled(1.5).during(Gauge::Throne).moving(PieceMotion::Spin, Vec3::ZERO, 14.0);
    crown.lathe(Vec3::ZERO, 12, &[(1.9, 0.0), (2.1, 0.9), (1.85, 0.9), (1.65, 0.0)], GOLD);
    for point in circle(Vec3::Y * 0.85, 2.0, 6) {
        let (outward, along) = (point.with_y(0.0) / 2.0, point.cross(Vec3::Y).normalize() * 0.95);
        let tip = point + outward * 0.45 + Vec3::Y * 1.6;
        crown.sheet(&[point - along - outward * 0.2, point + along - outward * 0.2, tip], GOLD).lump(
            tip - Vec3::Y * 0.15,
            0.27,
            0.5,
            GOLD,
        );
        crown.lump(point + outward * 0.08 - Vec3::Y * 0.65, 0.24, 0.45, BLOOD);
    }
    builder.at(place + Vec3::Y * 1.2).during(Gauge::Throne).puff(8.0, HOLY, 0.35);

    let toward = place.x.signum();
    let (throne, head) = (SUMMIT + vec3(2.4 * toward, 6.0, -1.4), place + vec3(-3.4 * toward, 2.5, 0.0));
    let arc: Vec<Vec3> = (0..=12)
        .map(|step| step as f32 / 12.0)
        .map(|along| throne.lerp(head, along) + Vec3::Y * 11.0 * along * (1.0 - along))
        .collect();
    builder
        .at(throne)
        .during(Gauge::Throne)
        .shaft(&arc.iter().map(|point| (*point, 0.8, 0.33)).collect::<Vec<_>>(), HOLY);
    for leg in arc.windows(3).step_by(2) {
        builder
            .at(leg[0])
            .during(Gauge::Throne)
            .moving(PieceMotion::March, leg[2] - leg[0], 1.1)
            .in_phase(0.0)
            .puff(0.75, HOLY, 1.6);
    }
}

fn decree(builder: &mut MeshBuilder, square: Vec3) {
    let column = |width: f32, opacity: f32| {
        [
            (square, width * 1.3, opacity),
            (square + Vec3::Y * 25.0, width, opacity * 0.8),
            (square + Vec3::Y * 110.0, width, 0.0),
        ]
    };
    builder.at(square).during(Gauge::Decree).shaft(&column(5.5, 0.14), HOLY).shaft(&column(1.5, 0.55), HOLY);
    builder.at(square + Vec3::Y * 7.0).during(Gauge::Decree).puff(13.0, HOLY, 0.4);
    for ripple in 0..3 {
        builder
            .at(square + Vec3::Y * 1.2)
            .during(Gauge::Decree)
            .moving(PieceMotion::Ripple, Vec3::ZERO, 4.5)
            .in_phase(ripple as f32 / 3.0)
            .ring(26.0, 3.0, HOLY, 0.7);
    }
    for _ in 0..22 {
        let (spot, period) = (builder.random_spot(Vec2::ZERO, 5.5), builder.random_range(1.5, 2.6));
        builder
            .at(square + vec3(spot.x, 34.0, spot.y))
            .during(Gauge::Decree)
            .moving(PieceMotion::Drift, Vec3::NEG_Y * 34.0, period)
            .puff(0.5, HOLY, 2.5);
    }
}

fn prayer(builder: &mut MeshBuilder, top: Vec3) {
    let thread: Vec<_> = (0..16)
        .map(|step| step as f32)
        .map(|step| (top + vec3((step * 0.9).sin() * 0.5, step * 5.0, 0.0), 0.45, 0.7 - step * 0.046))
        .collect();
    builder.at(top).during(Gauge::Prayer).shaft(&thread, PRAYER).puff(5.0, PRAYER, 0.5);
    for _ in 0..10 {
        let spot = builder.random_spot(Vec2::ZERO, 1.2);
        builder
            .at(top + vec3(spot.x, 0.0, spot.y))
            .during(Gauge::Prayer)
            .moving(PieceMotion::Drift, Vec3::Y * 36.0, 8.0)
            .puff(0.55, PRAYER, 2.0);
    }
}

/// Bubbles rise from the keep to a crescent in a violet cloud, beside where a crown would be.
fn dream(builder: &mut MeshBuilder, top: Vec3) {
    let moon = top + vec3(14.0 * top.x.signum(), 1.0, 7.0);
    builder.at(moon).during(Gauge::Dream).puff(9.0, GHOST, 0.55);
    for step in 0..=24 {
        let along = step as f32 / 24.0;
        let rim = Vec2::from_angle((0.33 + 1.2 * along) * PI) * 3.2;
        builder.at(moon + rim.extend(0.0)).during(Gauge::Dream).puff(
            0.35 + 1.0 * (along * PI).sin(),
            PRAYER,
            1.1,
        );
    }
    for bubble in 0..5 {
        let rising = builder.at(top).during(Gauge::Dream).moving(PieceMotion::Drift, moon - top, 5.0);
        rising.in_phase(bubble as f32 / 5.0).puff(1.1, GHOST, 2.2);
    }
    for _ in 0..9 {
        let spot = builder.random_spot(Vec2::ZERO, 7.0);
        builder
            .at(moon + spot.extend(0.0))
            .during(Gauge::Dream)
            .moving(PieceMotion::Drift, Vec3::Y * 1.5, 3.5)
            .puff(0.4, PRAYER, 2.5);
    }
}

fn burning(builder: &mut MeshBuilder, sites: &Sites) {
    let square = builder.terrain.ground(sites.town);
    let mut shell = builder.on(sites.town).facing(sites.front).during(Gauge::Burning);
    for (at, corner) in circle(Vec3::ZERO, 2.6, 5).into_iter().enumerate() {
        shell.tapered(
            corner,
            vec3(2.6, [9.5, 4.0, 7.0, 3.0, 5.5][at], 2.2),
            vec2(0.45, 0.6),
            RUIN.times(0.7),
        );
    }
    props::fire(builder, square + Vec3::Y * 3.0, 2.3, |flame| flame.during(Gauge::Burning));
    for HouseLot { spot, threshold } in lots(builder.terrain, sites).into_iter().take(44).step_by(3) {
        let size = builder.random_range(1.0, 1.6);
        props::fire(builder, builder.terrain.ground(spot) + Vec3::Y * 1.8, size, |flame| {
            flame.above(Gauge::Burning, threshold)
        });
    }
    builder.at(square + Vec3::Y * 6.0).during(Gauge::Burning).puff(22.0, FLAME, 0.2);
    for _ in 0..40 {
        let (spot, period) = (builder.random_spot(Vec2::ZERO, 10.0), builder.random_range(2.5, 5.0));
        builder
            .at(square + vec3(spot.x, 2.0, spot.y))
            .during(Gauge::Burning)
            .moving(PieceMotion::Drift, vec3(7.0, 24.0, -2.0), period)
            .puff(0.35, EMBER, 2.5);
    }
}
