//! Builds the small objects that many scenes share. A `rule` says when each of an object's pieces is shown.

use bevy::math::{Vec2, Vec3, vec3};

use crate::diorama::{MeshBuilder, PieceBuilder, PieceMotion};
use crate::palette::{EMBER, FLAME, LIVERY, Paint, SKIN, SMOKE, STEEL, TIMBER};

pub trait VisibilityRule: for<'s, 'a> Fn(PieceBuilder<'s, 'a>) -> PieceBuilder<'s, 'a> {}

impl<F: for<'s, 'a> Fn(PieceBuilder<'s, 'a>) -> PieceBuilder<'s, 'a>> VisibilityRule for F {}

pub fn person(piece: &mut PieceBuilder, at: Vec3, clothes: Paint) {
    figure(piece, at, 0.95, clothes, SKIN);
}

pub fn kneeler(piece: &mut PieceBuilder, clothes: Paint) {
    figure(piece, Vec3::ZERO, 0.5, clothes, SKIN);
}

pub fn soldier(piece: &mut PieceBuilder, at: Vec3) {
    figure(piece, at, 1.1, LIVERY, STEEL);
    piece.strut(at + vec3(0.42, 0.1, 0.1), at + vec3(0.42, 2.6, 0.55), 0.13, 0.2, STEEL);
}

fn figure(piece: &mut PieceBuilder, at: Vec3, height: f32, clothes: Paint, head: Paint) {
    piece.lathe(at, 4, &[(0.36, 0.0), (0.34, height - 0.16), (0.1, height)], clothes).lathe(
        at + Vec3::Y * height,
        5,
        &[(0.12, -0.05), (0.24, 0.3), (0.0, 0.44)],
        head,
    );
}

pub fn cart(piece: &mut PieceBuilder, load: Paint) {
    piece.block(Vec3::Y * 0.4, vec3(1.2, 0.45, 1.9), TIMBER).tapered(
        Vec3::Y * 0.85,
        vec3(1.25, 0.95, 1.8),
        Vec2::new(0.4, 0.85),
        load,
    );
    piece.block(vec3(0.0, 0.0, 0.0), vec3(1.45, 0.6, 0.6), TIMBER.times(0.5));
    piece.block(vec3(0.0, 0.1, 1.8), vec3(0.55, 0.85, 1.2), TIMBER.times(1.6)).block(
        vec3(0.0, 0.8, 2.4),
        vec3(0.35, 0.5, 0.55),
        TIMBER.times(1.6),
    );
}

/// One walker on each leg of a path. Each reaches the end of its leg as the next one starts over,
/// so the eye sees a single file moving the whole way.
pub fn procession(
    builder: &mut MeshBuilder,
    path: &[Vec2],
    seconds_per_leg: f32,
    phase: f32,
    rule: impl VisibilityRule,
    add_shapes: impl Fn(&mut PieceBuilder),
) {
    for leg in path.windows(2) {
        add_shapes(&mut rule(
            builder.on(leg[0]).walking(PieceMotion::March, leg[1], seconds_per_leg).in_phase(phase),
        ));
    }
}

pub fn banner(builder: &mut MeshBuilder, foot: Vec3, height: f32, cloth: Paint, rule: impl VisibilityRule) {
    rule(builder.at(foot)).strut(Vec3::ZERO, Vec3::Y * height, 0.14, 0.7, TIMBER);
    let mut flag = rule(builder.at(foot + Vec3::Y * height)).moving(PieceMotion::Flutter, Vec3::ZERO, 1.3);
    flag.sheet(&[Vec3::ZERO, vec3(0.0, -1.1, 0.0), vec3(1.0, -0.95, 0.0), vec3(1.0, -0.1, 0.0)], cloth);
    flag.sheet(&[vec3(1.0, -0.1, 0.0), vec3(1.0, -0.95, 0.0), vec3(2.2, -0.55, 0.0)], cloth);
}

pub fn plume(builder: &mut MeshBuilder, source: Vec3, size: f32, vapour: Paint, rule: impl VisibilityRule) {
    let (start, period) = (builder.random(), builder.random_range(4.5, 6.5));
    for puff in 0..6 {
        let rise = vec3(builder.random_range(2.0, 4.0), 10.0, builder.random_range(-2.0, 0.0)) * size;
        rule(builder.at(source))
            .scaled(size)
            .moving(PieceMotion::Drift, rise, period)
            .in_phase(start + puff as f32 / 6.0)
            .puff(2.3, vapour, size.min(1.0) * 1.15);
    }
}

pub fn fire(builder: &mut MeshBuilder, base: Vec3, size: f32, rule: impl VisibilityRule) {
    for (offset, radius, height, paint) in [
        (vec3(0.0, 0.0, 0.0), 0.7, 3.4, FLAME),
        (vec3(0.65, 0.0, 0.3), 0.55, 2.0, FLAME),
        (vec3(-0.6, 0.0, -0.1), 0.5, 2.4, FLAME),
        (vec3(-0.1, 0.0, 0.6), 0.42, 1.7, EMBER),
    ] {
        let period = builder.random_range(0.35, 0.6);
        let mut tongue = rule(builder.at(base + offset * size)).randomly_rotated().scaled(size).moving(
            PieceMotion::Flicker,
            Vec3::ZERO,
            period,
        );
        tongue.lathe(Vec3::ZERO, 4, &[(radius * 0.6, 0.0), (radius, height * 0.25), (0.0, height)], paint);
    }
    rule(builder.at(base + Vec3::Y * 1.3 * size))
        .scaled(size)
        .moving(PieceMotion::Flicker, Vec3::ZERO, 0.9)
        .puff(4.2, FLAME, 0.4);
    plume(builder, base + Vec3::Y * 2.6 * size, size * 1.1, SMOKE, rule);
}
