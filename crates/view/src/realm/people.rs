//! Builds the people: working, in the bread line, rioting and praying.

use bevy::math::{Vec2, Vec3, vec3};

use super::lots;
use super::props::{self, kneeler, person};
use crate::diorama::{Gauge, MeshBuilder, PieceMotion};
use crate::island::sites::{Sites, TOWN_RADIUS};
use crate::palette::{CANVAS, EMBER, FLAME, LIVERY, RAGS, SMOKE, TIMBER};

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    workers(builder, sites);
    person(&mut builder.on(sites.speaker).scaled(1.3).during(Gauge::Alive), Vec3::ZERO, LIVERY);
    bread_line(builder, sites);
    unrest(builder, sites);
    for at in 0..36 {
        let spot = builder.random_spot(sites.road[0] + sites.front * 3.0, 5.0);
        kneeler(
            &mut builder
                .on(spot)
                .facing(sites.town - spot)
                .scaled(1.2)
                .above(Gauge::Prayer, at as f32 / 45.0),
            CANVAS,
        );
    }
}

fn workers(builder: &mut MeshBuilder, sites: &Sites) {
    let fields = builder.terrain.fields(builder.side);
    for (at, field) in fields.iter().take(12).cycle().take(20).enumerate() {
        let goal = builder.random_spot(*field, 1.5);
        let home = sites.town + (goal - sites.town).normalize_or_zero() * (TOWN_RADIUS + 1.0);
        let period = 5.0 + home.distance(goal) * builder.random_range(1.6, 2.4);
        let mut worker =
            builder.on(home).walking(PieceMotion::Pace, goal, period).above(Gauge::Bustle, at as f32 / 22.0);
        person(&mut worker, Vec3::ZERO, if at % 2 == 0 { LIVERY } else { CANVAS });
    }
    for at in 0..10 {
        let heading = [sites.front, sites.front.perp(), -sites.front.perp()][at % 3];
        let (start, goal, period) = (
            builder.random_spot(sites.town + heading * if at % 3 == 0 { 10.5 } else { 4.4 }, 0.5),
            builder.random_spot(sites.town + heading * 13.0, 0.5),
            builder.random_range(14.0, 24.0),
        );
        person(
            &mut builder
                .on(start)
                .walking(PieceMotion::Pace, goal, period)
                .above(Gauge::Bustle, at as f32 / 12.0),
            Vec3::ZERO,
            LIVERY.times(0.7),
        );
    }
}

fn bread_line(builder: &mut MeshBuilder, sites: &Sites) {
    let (head, tail) = (sites.granary + Vec2::Y * 3.8, sites.common + Vec2::Y * 5.0);
    for at in 0..15 {
        let along = at as f32 / 15.0;
        let spot = builder.random_spot(head.lerp(tail, along) + Vec2::Y * (along * 7.0).sin(), 0.25);
        let mut waiting = builder
            .on(spot)
            .facing(head - tail)
            .scaled(1.15)
            .above(Gauge::Hunger, along * 0.7)
            .unless(Gauge::Burning, 0.5);
        if at % 4 == 3 {
            kneeler(&mut waiting, RAGS)
        } else {
            person(&mut waiting, Vec3::ZERO, RAGS.times(0.6))
        }
    }
}

/// Crowds first, then smoke, then fire.
fn unrest(builder: &mut MeshBuilder, sites: &Sites) {
    for at in 0..22 {
        let along = builder.random_range(9.5, 18.0);
        let (spot, period) =
            (builder.random_spot(sites.town + sites.front * along, 1.3), builder.random_range(1.2, 2.2));
        let mut rioter = builder
            .on(spot)
            .walking(PieceMotion::Pace, spot - sites.front * 0.6, period)
            .above(Gauge::Unrest, 0.04 + at as f32 / 45.0)
            .unless(Gauge::Prayer, 0.3);
        person(&mut rioter, Vec3::ZERO, RAGS);
        if at % 3 == 0 {
            rioter.strut(vec3(0.3, 0.7, 0.2), vec3(0.45, 1.8, 0.3), 0.1, 1.0, TIMBER).round(
                vec3(0.45, 1.8, 0.3),
                4,
                [0.28, 0.0],
                0.7,
                if at % 2 == 0 { EMBER } else { FLAME },
            );
        }
    }
    let lots = lots(builder.terrain, sites);
    for (at, lot) in lots.iter().step_by(2).take(7).enumerate() {
        let (roof, threshold) = (builder.terrain.ground(lot.spot) + Vec3::Y * 1.6, 0.36 + at as f32 * 0.09);
        if at < 3 {
            props::plume(builder, roof, 1.1, SMOKE, |puff| puff.above(Gauge::Unrest, threshold));
        } else {
            props::fire(builder, roof, 0.85, |flame| flame.above(Gauge::Unrest, threshold));
        }
    }
}
