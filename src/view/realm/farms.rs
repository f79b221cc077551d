//! Food: the fields, the granary yard, and the graves that hunger fills.

use bevy::math::{Vec2, Vec3, vec2, vec3};

use crate::view::island::sites::Sites;
use crate::view::palette::{BONE, CANVAS, CROP, EARTH, GRAIN, IRON, LIVERY, PLASTER, TILTH, TIMBER};
use crate::view::stage::{Gauge, Motion, Sculpture};

pub fn sculpt(sculpture: &mut Sculpture, sites: &Sites) {
    let fields = sculpture.land.fields(sculpture.side);
    for (order, spot) in fields.iter().enumerate() {
        field(sculpture, *spot, order as f32 / fields.len() as f32);
    }
    granary(sculpture, sites.granary);
    graveyard(sculpture, sites);
}

fn field(sculpture: &mut Sculpture, spot: Vec2, mark: f32) {
    let land = sculpture.land;
    sculpture.on(spot).above(Gauge::Fields, mark).trail(
        &[-2.4, 0.0, 2.4].map(|x| spot + Vec2::X * x),
        3.9,
        0.12,
        TILTH,
    );
    let (along, across) = if sculpture.unit() < 0.5 {
        (vec2(2.2, 0.0), vec2(0.0, 0.9))
    } else {
        (vec2(0.0, 1.75), vec2(1.12, 0.0))
    };
    let shade = sculpture.between(0.7, 1.2);
    for (row, stripe) in [(-1.5, 1.15), (-0.5, 0.8), (0.5, 1.15), (1.5, 0.8)] {
        let (middle, fails_at) = (spot + across * row, sculpture.between(0.15, 0.7));
        let ends = [middle - along, middle + along]
            .map(|end| land.ground(end) - land.ground(middle) + Vec3::Y * 0.25);
        sculpture.on(middle).above(Gauge::Fields, mark).unless(Gauge::Hunger, fails_at).strut(
            ends[0],
            ends[1],
            0.5,
            1.0,
            CROP.times(shade * stripe),
        );
    }
}

/// Open bins, so that what is in them can be seen from anywhere.
fn granary(sculpture: &mut Sculpture, yard: Vec2) {
    let bins = [vec2(0.0, 1.6), vec2(-2.9, 0.6), vec2(2.9, 0.6), vec2(-1.5, -1.8), vec2(1.5, -1.8)];
    for (order, bin) in bins.into_iter().enumerate() {
        let mut frame = sculpture.on(yard + bin).during(Gauge::Alive);
        frame
            .lathe(Vec3::ZERO, 8, &[(1.35, 0.0), (1.35, 0.75), (1.15, 0.75), (1.15, 0.2)], TIMBER.times(1.3))
            .round(Vec3::ZERO, 8, [1.2, 1.2], 0.2, IRON);
        let mark = 0.04 + order as f32 * 0.19;
        sculpture
            .on(yard + bin)
            .above(Gauge::Stores, mark)
            .lathe(Vec3::Y * 0.6, 8, &[(1.2, 0.0), (0.85, 0.9), (0.0, 1.8)], GRAIN)
            .shadow(1.1, 1.6);
    }
    let mill = yard + vec2(5.2 * yard.x.signum(), -2.4);
    let mut tower = sculpture.on(mill).above(Gauge::Town, 0.2);
    tower
        .round(Vec3::ZERO, 6, [1.15, 0.8], 3.2, PLASTER)
        .round(Vec3::Y * 3.2, 6, [1.05, 0.0], 1.2, LIVERY)
        .shadow(1.0, 3.6);
    for arm in [0.5_f32, 2.07, 3.64, 5.21].map(|angle| Vec2::from_angle(angle).extend(0.0)) {
        let (hub, edge) = (vec3(0.0, 3.0, 1.15), arm.cross(Vec3::Z) * 0.65);
        tower.sheet(&[hub, hub + arm * 2.4, hub + arm * 2.4 + edge, hub + arm * 0.6 + edge], CANVAS);
    }
}

fn graveyard(sculpture: &mut Sculpture, sites: &Sites) {
    for grave in 0..20 {
        let spot = sculpture.around(
            sites.graveyard + vec2((grave % 5) as f32 * 1.6 - 3.2, (grave / 5) as f32 * 1.8 - 2.7),
            0.25,
        );
        let mark = (grave * 7 % 20) as f32 / 26.0;
        let mut cross = sculpture.on(spot).above(Gauge::Hunger, mark);
        cross.block(Vec3::ZERO, vec3(0.24, 1.6, 0.2), BONE).block(
            Vec3::Y * 0.95,
            vec3(0.95, 0.24, 0.2),
            BONE,
        );
        cross.tapered(Vec3::Z * 0.7, vec3(0.7, 0.25, 1.1), Vec2::splat(0.6), EARTH);
    }
    for crow in 0..12 {
        let centre = sculpture.around(if crow % 2 == 0 { sites.graveyard } else { sites.granary }, 3.0);
        let (height, radius, period) =
            (sculpture.between(6.0, 11.0), sculpture.between(3.0, 6.5), sculpture.between(7.0, 11.0));
        let mut bird = sculpture
            .at(vec3(centre.x + radius, height, centre.y))
            .above(Gauge::Hunger, 0.1 + crow as f32 * 0.05)
            .moving(Motion::Spin, Vec3::NEG_X * radius, period);
        for wing in [-1.0, 1.0] {
            bird.sheet(&[vec3(0.0, 0.0, -0.5), vec3(wing * 1.3, 0.5, 0.3), vec3(0.0, 0.0, 0.45)], IRON);
        }
    }
}
