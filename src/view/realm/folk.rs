//! The people: at work, in the bread line, in revolt, and on their knees.

use bevy::math::{Vec2, Vec3, vec3};

use super::figures::{self, kneeler, person};
use super::lots;
use crate::view::island::sites::{Sites, TOWN_RADIUS};
use crate::view::palette::{CANVAS, EMBER, FLAME, LIVERY, RAGS, SMOKE, TIMBER};
use crate::view::stage::{Gauge, Motion, Sculpture};

pub fn sculpt(sculpture: &mut Sculpture, sites: &Sites) {
    workers(sculpture, sites);
    person(&mut sculpture.on(sites.speaker).scaled(1.3).during(Gauge::Alive), Vec3::ZERO, LIVERY);
    bread_line(sculpture, sites);
    unrest(sculpture, sites);
    for at in 0..36 {
        let spot = sculpture.around(sites.road[0] + sites.front * 3.0, 5.0);
        kneeler(
            &mut sculpture
                .on(spot)
                .facing(sites.town - spot)
                .scaled(1.2)
                .above(Gauge::Prayer, at as f32 / 45.0),
            CANVAS,
        );
    }
}

fn workers(sculpture: &mut Sculpture, sites: &Sites) {
    let fields = sculpture.land.fields(sculpture.side);
    for (at, field) in fields.iter().take(12).cycle().take(20).enumerate() {
        let goal = sculpture.around(*field, 1.5);
        let home = sites.town + (goal - sites.town).normalize_or_zero() * (TOWN_RADIUS + 1.0);
        let period = 5.0 + home.distance(goal) * sculpture.between(1.6, 2.4);
        let mut worker =
            sculpture.on(home).walking(Motion::Pace, goal, period).above(Gauge::Bustle, at as f32 / 22.0);
        person(&mut worker, Vec3::ZERO, if at % 2 == 0 { LIVERY } else { CANVAS });
    }
    for at in 0..10 {
        let heading = [sites.front, sites.front.perp(), -sites.front.perp()][at % 3];
        let (start, goal, period) = (
            sculpture.around(sites.town + heading * 4.4, 0.5),
            sculpture.around(sites.town + heading * 13.0, 0.5),
            sculpture.between(14.0, 24.0),
        );
        person(
            &mut sculpture
                .on(start)
                .walking(Motion::Pace, goal, period)
                .above(Gauge::Bustle, at as f32 / 12.0),
            Vec3::ZERO,
            LIVERY.times(0.7),
        );
    }
}

fn bread_line(sculpture: &mut Sculpture, sites: &Sites) {
    let (head, tail) = (sites.granary + Vec2::Y * 3.8, sites.common + Vec2::Y * 5.0);
    for at in 0..15 {
        let along = at as f32 / 15.0;
        let spot = sculpture.around(head.lerp(tail, along) + Vec2::Y * (along * 7.0).sin(), 0.25);
        let mut waiting = sculpture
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
fn unrest(sculpture: &mut Sculpture, sites: &Sites) {
    for at in 0..22 {
        let along = sculpture.between(4.5, 15.0);
        let (spot, period) =
            (sculpture.around(sites.town + sites.front * along, 1.3), sculpture.between(1.2, 2.2));
        let mut rioter = sculpture
            .on(spot)
            .walking(Motion::Pace, spot - sites.front * 0.6, period)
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
    let lots = lots(sculpture.land, sites);
    for (at, lot) in lots.iter().step_by(2).take(7).enumerate() {
        let (roof, mark) = (sculpture.land.ground(lot.spot) + Vec3::Y * 1.6, 0.36 + at as f32 * 0.09);
        if at < 3 {
            figures::plume(sculpture, roof, 1.1, SMOKE, |puff| puff.above(Gauge::Unrest, mark));
        } else {
            figures::fire(sculpture, roof, 0.85, |flame| flame.above(Gauge::Unrest, mark));
        }
    }
}
