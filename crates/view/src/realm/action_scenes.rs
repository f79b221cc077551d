//! Builds a scene for each of the six actions, which plays through the year in which it is taken.

use bevy::math::{Vec2, Vec3, vec2, vec3};

use super::props::{self, cart, person, procession, soldier};
use crate::diorama::{Gauge, MeshBuilder, PieceMotion, circle};
use crate::island::sites::{Sites, TOWN_RADIUS};
use crate::palette::{BLOOD, BONE, CANVAS, GRAIN, IRON, LIVERY, TIMBER};

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    builders(builder, sites);

    patrols(builder, sites);
    pyre(builder, sites.common);
    flock(builder, sites.common);

    let to_town = [
        sites.granary - Vec2::Y * 3.5,
        sites.road[0] + sites.front * 2.0,
        sites.town + sites.front * 10.0,
        sites.town + sites.front * 4.5,
    ];
    for phase in [0.0, 0.5] {
        procession(
            builder,
            &to_town,
            6.0,
            phase,
            |piece| piece.during(Gauge::GrainCarts),
            |piece| cart(piece, GRAIN),
        );
    }
    let keep_right = sites.abroad.perp() * 0.6;
    let to_market: Vec<Vec2> =
        sites.road.iter().map(|spot| *spot + keep_right).chain([sites.far_bank() + keep_right]).collect();
    procession(
        builder,
        &to_market,
        6.0,
        0.0,
        |piece| piece.scaled(1.15).during(Gauge::Caravans),
        |piece| cart(piece, LIVERY.times(1.2)),
    );
    procession(
        builder,
        &to_market,
        6.0,
        0.55,
        |piece| piece.during(Gauge::Caravans),
        |piece| person(piece, Vec3::ZERO, CANVAS),
    );
}

fn builders(builder: &mut MeshBuilder, sites: &Sites) {
    for offset in [vec2(-2.3, -0.8), vec2(2.2, 1.0)] {
        let site = sites.common + offset;
        let mut frame = builder.on(site).randomly_rotated().during(Gauge::Building);
        let (timber, posts) = (TIMBER.times(2.4), circle(Vec3::ZERO, 1.7, 4));
        for (at, post) in posts.iter().enumerate() {
            let top = *post + Vec3::Y * 2.3;
            frame
                .strut(*post, top, 0.24, 1.0, timber)
                .strut(top, posts[(at + 1) % 4] + Vec3::Y * 2.3, 0.2, 1.0, timber)
                .strut(top, Vec3::Y * 3.7, 0.2, 1.0, timber);
        }
        frame.block(Vec3::ZERO, vec3(2.3, 0.7, 2.3), CANVAS);
        for _ in 0..3 {
            let (start, period) = (builder.random_spot(site, 2.4), builder.random_range(5.0, 8.0));
            let mut worker = builder
                .on(start)
                .walking(PieceMotion::Pace, sites.road[1], period * 2.0)
                .during(Gauge::Building);
            person(&mut worker, Vec3::ZERO, LIVERY);
            worker.block(vec3(0.3, 1.0, 0.0), vec3(0.22, 0.22, 2.0), timber);
        }
    }
}

fn patrols(builder: &mut MeshBuilder, sites: &Sites) {
    for squad in 0..5 {
        let heading = Vec2::from_angle(squad as f32 * 1.257);
        let offset = heading * (TOWN_RADIUS + 1.9);
        let mut guards = builder
            .on(sites.town + offset)
            .facing(-heading.perp())
            .scaled(1.15)
            .moving(PieceMotion::Spin, -vec3(offset.x, 0.0, offset.y), 70.0)
            .in_phase(0.0)
            .during(Gauge::Patrols);
        [-1.1, 0.0, 1.1].into_iter().for_each(|z| soldier(&mut guards, Vec3::Z * z));
    }
}

fn pyre(builder: &mut MeshBuilder, common: Vec2) {
    builder.on(common).during(Gauge::Pyre).round(Vec3::ZERO, 6, [2.1, 1.3], 1.3, TIMBER.times(0.6)).strut(
        Vec3::Y,
        Vec3::Y * 5.6,
        0.3,
        1.0,
        IRON,
    );
    let mut altar = builder.on(common).during(Gauge::Pyre);
    person(altar.round(Vec3::ZERO, 12, [3.1, 3.0], 0.25, BLOOD), vec3(0.0, 3.4, 0.5), BONE);
    props::fire(builder, builder.terrain.ground(common) + Vec3::Y * 1.1, 1.1, |flame| {
        flame.during(Gauge::Pyre)
    });
    for place in circle(Vec3::ZERO, 3.6, 12) {
        let offset = vec2(place.x, place.z);
        person(&mut builder.on(common + offset).facing(-offset).during(Gauge::Pyre), Vec3::ZERO, IRON);
    }
}

fn flock(builder: &mut MeshBuilder, common: Vec2) {
    for _ in 0..9 {
        let (start, goal, period) = (
            builder.random_spot(common, 3.8),
            builder.random_spot(common, 3.8),
            builder.random_range(25.0, 45.0),
        );
        let mut sheep = builder.on(start).walking(PieceMotion::Pace, goal, period).during(Gauge::QuietWork);
        sheep.lump(Vec3::Y * 0.1, 0.6, 0.8, BONE).block(vec3(0.0, 0.45, 0.6), Vec3::splat(0.32), IRON);
    }
    person(&mut builder.on(common + vec2(0.0, 3.6)).during(Gauge::QuietWork), Vec3::ZERO, LIVERY);
}
