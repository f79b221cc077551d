//! Small things that many scenes share. A `rule` says when each of a thing's pieces is shown.

use bevy::math::{Vec2, Vec3, vec3};

use crate::view::palette::{EMBER, FLAME, LIVERY, Paint, SKIN, SMOKE, STEEL, TIMBER};
use crate::view::stage::{Motion, Piece, Sculpture};

pub trait Rule: for<'s, 'a> Fn(Piece<'s, 'a>) -> Piece<'s, 'a> {}

impl<F: for<'s, 'a> Fn(Piece<'s, 'a>) -> Piece<'s, 'a>> Rule for F {}

pub fn person(piece: &mut Piece, at: Vec3, clothes: Paint) {
    figure(piece, at, 0.95, clothes, SKIN);
}

pub fn kneeler(piece: &mut Piece, clothes: Paint) {
    figure(piece, Vec3::ZERO, 0.5, clothes, SKIN);
}

pub fn soldier(piece: &mut Piece, at: Vec3) {
    figure(piece, at, 1.1, LIVERY, STEEL);
    piece.strut(at + vec3(0.42, 0.1, 0.1), at + vec3(0.42, 2.6, 0.55), 0.13, 0.2, STEEL);
}

fn figure(piece: &mut Piece, at: Vec3, height: f32, clothes: Paint, head: Paint) {
    piece.lathe(at, 4, &[(0.44, 0.0), (0.24, height)], clothes).lathe(
        at + Vec3::Y * height,
        4,
        &[(0.14, -0.05), (0.3, 0.2), (0.0, 0.52)],
        head,
    );
}

pub fn cart(piece: &mut Piece, load: Paint) {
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
    sculpture: &mut Sculpture,
    path: &[Vec2],
    seconds_a_leg: f32,
    phase: f32,
    rule: impl Rule,
    carve: impl Fn(&mut Piece),
) {
    for leg in path.windows(2) {
        carve(&mut rule(sculpture.on(leg[0]).walking(Motion::March, leg[1], seconds_a_leg).in_phase(phase)));
    }
}

pub fn banner(sculpture: &mut Sculpture, foot: Vec3, height: f32, cloth: Paint, rule: impl Rule) {
    rule(sculpture.at(foot)).strut(Vec3::ZERO, Vec3::Y * height, 0.14, 0.7, TIMBER);
    let mut flag = rule(sculpture.at(foot + Vec3::Y * height)).moving(Motion::Flutter, Vec3::ZERO, 1.3);
    flag.sheet(&[Vec3::ZERO, vec3(0.0, -1.1, 0.0), vec3(1.0, -0.95, 0.0), vec3(1.0, -0.1, 0.0)], cloth);
    flag.sheet(&[vec3(1.0, -0.1, 0.0), vec3(1.0, -0.95, 0.0), vec3(2.2, -0.55, 0.0)], cloth);
}

pub fn plume(sculpture: &mut Sculpture, source: Vec3, size: f32, vapour: Paint, rule: impl Rule) {
    let (start, period) = (sculpture.unit(), sculpture.between(4.5, 6.5));
    for puff in 0..6 {
        let rise = vec3(sculpture.between(2.0, 4.0), 10.0, sculpture.between(-2.0, 0.0)) * size;
        rule(sculpture.at(source))
            .scaled(size)
            .moving(Motion::Drift, rise, period)
            .in_phase(start + puff as f32 / 6.0)
            .puff(2.3, vapour, size.min(1.0) * 1.15);
    }
}

pub fn fire(sculpture: &mut Sculpture, base: Vec3, size: f32, rule: impl Rule) {
    for (offset, radius, height, paint) in [
        (vec3(0.0, 0.0, 0.0), 0.7, 3.4, FLAME),
        (vec3(0.65, 0.0, 0.3), 0.55, 2.0, FLAME),
        (vec3(-0.6, 0.0, -0.1), 0.5, 2.4, FLAME),
        (vec3(-0.1, 0.0, 0.6), 0.42, 1.7, EMBER),
    ] {
        let period = sculpture.between(0.35, 0.6);
        let mut tongue = rule(sculpture.at(base + offset * size)).turned_anyhow().scaled(size).moving(
            Motion::Flicker,
            Vec3::ZERO,
            period,
        );
        tongue.lathe(Vec3::ZERO, 4, &[(radius * 0.6, 0.0), (radius, height * 0.25), (0.0, height)], paint);
    }
    rule(sculpture.at(base + Vec3::Y * 1.3 * size))
        .scaled(size)
        .moving(Motion::Flicker, Vec3::ZERO, 0.9)
        .puff(4.2, FLAME, 0.4);
    plume(sculpture, base + Vec3::Y * 2.6 * size, size * 1.1, SMOKE, rule);
}
