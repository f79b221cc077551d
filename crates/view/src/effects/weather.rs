//! Builds the effects for drought, plague, surplus and festivals. Floods are in `island/water.rs`, and the
//! shader colours the land.

use bevy::math::{Vec2, Vec3, vec3};

use crate::diorama::{Gauge, MeshBuilder, PieceMotion};
use crate::island::sites::Sites;
use crate::palette::{CRACK, DUST, GRAIN, HOLY, MIASMA};

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    drought(builder, sites);
    for _ in 0..24 {
        let (spot, drift, period) = (
            builder.random_spot(sites.town, 16.0),
            builder.random_spot(Vec2::ZERO, 5.0),
            builder.random_range(7.0, 12.0),
        );
        let mut cloud = builder.at(vec3(spot.x, 4.5, spot.y)).scaled(1.7).during(Gauge::Plague).moving(
            PieceMotion::Drift,
            vec3(drift.x, 2.5, drift.y),
            period,
        );
        cloud.puff(2.9, MIASMA, 0.55);
    }
    for (order, field) in builder.terrain.fields(builder.side).iter().take(12).enumerate() {
        let spot = *field + Vec2::new(2.6, 2.1);
        builder.on(spot).above(Gauge::Surplus, order as f32 / 14.0).dome(Vec3::Y * 0.3, 0.85, GRAIN).round(
            Vec3::ZERO,
            8,
            [0.85, 0.85],
            0.3,
            GRAIN.times(0.7),
        );
        builder
            .on(*field)
            .during(Gauge::Surplus)
            .moving(PieceMotion::Drift, Vec3::Y * 5.0, 4.0)
            .puff(0.45, HOLY, 1.4);
    }
    for _ in 0..26 {
        let (spot, period) = (builder.random_spot(sites.town, 11.0), builder.random_range(8.0, 13.0));
        builder
            .at(vec3(spot.x, 4.0, spot.y))
            .during(Gauge::Festival)
            .moving(PieceMotion::Drift, vec3(3.0, 16.0, 0.0), period)
            .puff(0.6, HOLY, 2.2);
    }
}

fn drought(builder: &mut MeshBuilder, sites: &Sites) {
    let (terrain, side) = (builder.terrain, builder.side);
    let is_open = |spot: Vec2| {
        let on_plain = (0.9..1.9).contains(&terrain.height(spot)) && terrain.outwardness(spot) < 0.96;
        let is_tilled = terrain.fields(side).iter().any(|field| (*field - spot).abs().max_element() < 2.6);
        on_plain && !is_tilled && spot.distance(sites.town) > 12.0 && terrain.layout.side_of(spot) == side
    };
    for _ in 0..150 {
        let (start, threshold) =
            (builder.random_spot(sites.town + Vec2::Y * 10.0, 30.0), builder.random_range(0.45, 0.95));
        for _ in 0..3 {
            let heading = builder.random_spot(Vec2::ZERO, 1.0).normalize_or(Vec2::X);
            let path = [
                start,
                builder.random_spot(start + heading * 1.4, 0.5),
                builder.random_spot(start + heading * 2.9, 0.8),
            ];
            if path.into_iter().all(is_open) {
                builder.on(start).above(Gauge::Drought, threshold).trail(&path, 0.16, 0.07, CRACK);
            }
        }
    }
    for _ in 0..8 {
        let (spot, period) =
            (builder.random_spot(sites.town + Vec2::Y * 14.0, 16.0), builder.random_range(6.0, 10.0));
        builder
            .at(vec3(spot.x, 4.5, spot.y))
            .scaled(1.4)
            .during(Gauge::Drought)
            .moving(PieceMotion::Drift, vec3(9.0, 1.0, 0.0), period)
            .puff(2.9, DUST, 0.3);
    }
}
