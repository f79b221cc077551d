//! Builds the actors' meshes. Unless it says otherwise, each stands on the origin and faces +Z.

use std::f32::consts::PI;

use bevy::math::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use gilded_void_core::world::CivId;

use super::Route;
use super::model::{RIBBON_STEPS, Ribbon, SteleState};
use crate::diorama::{MeshBuilder, PieceBuilder, PieceMotion};
use crate::figure::{Likeness, sculpt};
use crate::palette::{
    self, BLOOD, CHAR, CHESTNUT, DUST, EMBER, ERMINE, GOLD, GRAIN, GRANITE, HOLY, HOMESPUN, IRON, PARCHMENT,
    Paint, SHROUD, SKIN, SMOKE, STEEL, TIMBER, WRATH,
};
use crate::realm::{KEEP_HEIGHT, props};

fn livery(civ: CivId) -> Paint {
    palette::livery(civ).for_figure()
}

pub fn person(builder: &mut MeshBuilder, likeness: &Likeness) {
    // Anchored below the ground, so that no facet is darkened as a wall's foot is.
    let mut piece = builder.at(Vec3::NEG_Y);
    sculpt(likeness).into_iter().for_each(|facet| piece.facet(facet.corners, facet.paint.for_figure()));
}

pub fn townsman(builder: &mut MeshBuilder, civ: CivId) {
    let mut piece = builder.at(Vec3::ZERO).scaled(1.2);
    props::person(&mut piece, Vec3::ZERO, HOMESPUN);
    piece.round(Vec3::Y * 1.3, 6, [0.42, 0.0], 0.34, livery(civ));
}

pub fn bier(builder: &mut MeshBuilder, civ: CivId) {
    let mut bier = builder.at(Vec3::ZERO);
    bier.block(Vec3::ZERO, vec3(1.3, 0.8, 3.0), SHROUD).block(
        Vec3::Y * 0.55,
        vec3(1.36, 0.28, 3.06),
        livery(civ),
    );
    let candles = [-1.6, 1.6].map(|z| vec3(0.0, 1.5, z));
    for tip in candles {
        bier.strut(tip.with_y(0.0), tip, 0.1, 1.0, PARCHMENT).round(tip, 4, [0.07, 0.0], 0.25, EMBER);
    }
    candles.into_iter().for_each(|tip| _ = builder.at(tip).puff(0.7, HOLY, 0.5));
}

pub fn stele(builder: &mut MeshBuilder, state: SteleState) {
    let stone = GRANITE.times(if state == SteleState::Cracked { 0.7 } else { 1.0 });
    let script = if state == SteleState::Glowing { HOLY.times(1.3) } else { PARCHMENT.times(0.6) };
    let mut stele = builder.at(Vec3::ZERO);
    stele.block(Vec3::ZERO, vec3(2.3, 0.25, 1.3), stone.times(0.7)).block(
        Vec3::Y * 0.25,
        vec3(1.9, 0.2, 0.9),
        stone.times(0.85),
    );
    // Each half is outlined counter-clockwise, and the two meet along a zigzag.
    let seam = [(0.1, 0.45), (-0.16, 1.2), (0.18, 1.9), (-0.12, 2.6), (0.0, 3.5)].map(Vec2::from);
    for side in [-1.0_f32, 1.0] {
        let lean = if state == SteleState::Cracked { -side * 0.085 - 0.05 } else { 0.0 };
        let hinge = vec2(0.75 * side, 0.45);
        let place = |point: Vec2, z: f32| (hinge + Vec2::from_angle(lean).rotate(point - hinge)).extend(z);
        let rim = [0.45, 1.2, 1.9, 2.75, 3.3]
            .into_iter()
            .zip([0.75, 0.74, 0.73, 0.7, 0.42])
            .map(|(y, x)| vec2(x * side, y));
        let rows: Vec<[Vec2; 2]> = seam.into_iter().zip(rim).map(Into::into).collect();
        for pair in rows.windows(2) {
            let outline = [pair[0][0], pair[0][1], pair[1][1], pair[1][0]];
            for z in [-0.2, 0.2] {
                stele.sheet(&outline.map(|point| place(point, z)), stone);
            }
            for (at, from) in outline.into_iter().enumerate() {
                let to = outline[(at + 1) % 4];
                let edge = if at == 3 && state == SteleState::Cracked { WRATH } else { stone.times(0.8) };
                stele.sheet(&[place(from, -0.2), place(to, -0.2), place(to, 0.2), place(from, 0.2)], edge);
            }
        }
        let mut carve = |from: Vec2, to: Vec2| {
            let across = (to - from).perp().normalize() * 0.02;
            stele.sheet(
                &[from - across, to - across, to + across, from + across].map(|point| place(point, 0.215)),
                script,
            );
        };
        for (row, column) in (0..4_u8).flat_map(|row| [(row, 0_u8), (row, 1)]) {
            // A rune: a stem, and two twigs that differ from place to place.
            let foot = vec2(side * (0.25 + 0.27 * f32::from(column)) - 0.04, 0.75 + 0.43 * f32::from(row));
            carve(foot, foot + Vec2::Y * 0.3);
            for twig in [1.0, 2.0] {
                let [root, tip] =
                    [3.1, 7.7].map(|salt| 0.3 * (salt * twig * (foot.x + 2.0 * foot.y)).sin().abs());
                carve(foot + Vec2::Y * root, foot + vec2(0.14, tip));
            }
        }
        // Half of the Architect's eye.
        let (corner, centre) = (vec2(0.52 * side, 2.85), vec2(0.0, 2.85));
        for lid in [-0.2, 0.2].map(|height| Vec2::Y * height) {
            carve(corner, centre + lid);
            carve(centre + Vec2::X * 0.11 * side, centre + lid * 0.55);
        }
    }
    match state {
        SteleState::Glowing => {
            builder
                .at(vec3(0.0, 2.0, 0.5))
                .moving(PieceMotion::Flicker, Vec3::ZERO, 3.0)
                .puff(3.0, HOLY, 0.28);
            for _ in 0..8 {
                let spot = builder.random_spot(Vec2::ZERO, 1.1);
                builder
                    .at(vec3(spot.x, 1.0, spot.y))
                    .moving(PieceMotion::Drift, Vec3::Y * 4.0, 3.5)
                    .puff(0.12, HOLY, 3.0);
            }
        }
        SteleState::Cracked => {
            for (x, z, size) in [(-0.9, 0.9, 0.26), (0.2, 0.95, 0.18), (1.25, 0.7, 0.32)] {
                builder.at(vec3(x, 0.0, z)).randomly_rotated().lump(Vec3::ZERO, size, size * 1.2, stone);
            }
            builder.at(vec3(0.0, 2.0, 0.1)).puff(1.5, WRATH, 0.3);
            props::plume(builder, Vec3::Y * 2.8, 0.3, SMOKE, |puff| puff);
        }
        SteleState::Plain => {}
    }
}

pub fn rider(builder: &mut MeshBuilder, civ: CivId, stride: Option<u8>) {
    let (mut rider, cloth) = (builder.at(Vec3::ZERO).scaled(1.15), livery(civ));
    let reach = stride.map_or([0.0; 2], |stride| {
        [[0.75, -0.7], [0.2, 0.1], [-0.45, 0.5], [0.3, -0.2]][usize::from(stride)]
    });
    for (side, (z, swing)) in
        [-1.0, 1.0].into_iter().flat_map(|side| [(side, (0.65, reach[0])), (side, (-0.7, reach[1]))])
    {
        let (hip, swing) = (vec3(0.22 * side, 1.15, z), swing * (1.0 + 0.25 * side));
        let (knee, hoof) =
            (hip + vec3(0.0, -0.55, swing * 0.65), hip + vec3(0.0, swing.abs() * 0.45 - 1.15, swing));
        rider.strut(hip, knee, 0.3, 0.55, CHESTNUT).strut(knee, hoof, 0.16, 0.9, CHESTNUT.times(0.45));
    }
    let (poll, tail) = (vec3(0.0, 2.2, 1.35), vec3(0.0, 1.45, -1.0));
    rider
        .tapered(vec3(0.0, 0.95, 0.0), vec3(0.7, 0.68, 2.0), vec2(0.8, 0.9), CHESTNUT)
        .tapered(vec3(0.0, 0.8, -0.05), vec3(0.86, 0.86, 0.95), vec2(0.72, 0.95), cloth)
        .strut(vec3(0.0, 1.3, 0.7), poll, 0.6, 0.55, CHESTNUT)
        .strut(poll + vec3(0.0, 0.05, -0.15), poll + vec3(0.0, -0.38, 0.62), 0.42, 0.5, CHESTNUT)
        .strut(vec3(0.0, 1.7, 0.5), poll + vec3(0.0, 0.25, -0.1), 0.22, 0.7, SHROUD)
        .strut(
            tail,
            tail + if stride.is_some() { vec3(0.0, -0.1, -0.95) } else { vec3(0.0, -0.85, -0.3) },
            0.26,
            0.2,
            SHROUD,
        );
    let (chest, hand) = (vec3(0.0, 2.45, 0.15), vec3(0.3, 3.0, 0.7));
    rider.strut(vec3(0.0, 1.6, -0.05), chest, 0.52, 0.85, cloth).strut(
        chest - Vec3::Y * 0.15,
        hand,
        0.19,
        0.8,
        cloth,
    );
    rider.lump(chest, 0.27, 0.55, SKIN.for_figure()).round(
        chest + Vec3::Y * 0.38,
        6,
        [0.36, 0.0],
        0.32,
        cloth.times(0.6),
    );
    rider.strut(chest + Vec3::Y * 0.55, chest + vec3(0.0, 0.85, -0.5), 0.13, 0.0, ERMINE);
    let hem = if stride.is_some() { vec3(0.0, 2.1 + 0.2 * reach[0], -1.25) } else { vec3(0.0, 1.6, -0.6) };
    for side in [-1.0, 1.0] {
        rider.strut(vec3(0.25 * side, 1.7, 0.0), vec3(0.48 * side, 0.9, 0.3), 0.22, 0.8, SHROUD);
        rider.sheet(
            &[
                chest - Vec3::Z * 0.2,
                hem + Vec3::Y * 0.15,
                hem + vec3(0.5 * side, -0.3, 0.1),
                chest + vec3(0.28 * side, -0.1, 0.0),
            ],
            cloth.times(0.6),
        );
    }
    rider.block(hand - Vec3::Y * 0.05, vec3(0.06, 0.48, 0.72), PARCHMENT.times(1.2)).block(
        hand + Vec3::Y * 0.1,
        vec3(0.1, 0.18, 0.18),
        BLOOD,
    );
    if stride.is_some() {
        for puff in 0..3_u8 {
            let dust = builder.at(vec3(0.0, 0.3, -1.0)).moving(PieceMotion::Drift, vec3(0.0, 0.7, -3.0), 0.8);
            dust.in_phase(f32::from(puff) / 3.0).puff(0.8, DUST, 0.9);
        }
    }
}

pub fn grain_cart(builder: &mut MeshBuilder, civ: CivId) {
    let mut cart = builder.at(Vec3::ZERO).scaled(1.1);
    props::cart(&mut cart, GRAIN.for_figure());
    cart.strut(vec3(0.0, 1.0, -0.9), vec3(0.0, 3.0, -0.9), 0.08, 1.0, TIMBER);
    cart.sheet(&[vec3(0.0, 3.0, -0.9), vec3(0.0, 2.3, -0.9), vec3(0.0, 2.65, -2.1)], livery(civ));
}

pub fn squad(builder: &mut MeshBuilder, civ: CivId, has_banner: bool, is_fighting: bool) {
    for x in [-1.0, 0.0, 1.0] {
        let (foot, period) =
            (vec3(x, 0.0, builder.random_range(-0.25, 0.25)), builder.random_range(0.7, 1.2));
        let mut soldier = builder.at(foot).scaled(1.15).moving(PieceMotion::Pace, Vec3::Z * 0.25, period);
        let spear = if is_fighting {
            [vec3(0.36, 0.75, -0.7), vec3(0.2, 1.15, 1.5)]
        } else {
            [vec3(0.42, 0.1, 0.1), vec3(0.42, 2.4, 0.5)]
        };
        armed(&mut soldier, civ);
        soldier.strut(spear[0], spear[1], 0.07, 1.0, TIMBER.times(1.8));
        soldier.strut(spear[1], spear[1].move_towards(spear[0], -0.4), 0.15, 0.0, STEEL.for_figure());
    }
    if has_banner {
        props::banner(builder, Vec3::ZERO, 4.6, livery(civ), |piece| piece);
    }
}

fn armed(soldier: &mut PieceBuilder, civ: CivId) {
    soldier.lathe(Vec3::ZERO, 5, &[(0.36, 0.0), (0.24, 0.55), (0.32, 0.9), (0.1, 1.05)], livery(civ));
    soldier.round(Vec3::Y, 5, [0.17, 0.22], 0.25, SKIN.for_figure()).round(
        Vec3::Y * 1.25,
        5,
        [0.28, 0.0],
        0.34,
        STEEL.for_figure(),
    );
    let shield = [(-0.2, 0.2), (0.08, 0.6), (0.08, 0.98), (-0.48, 0.98), (-0.48, 0.6)];
    soldier.sheet(&shield.map(|(x, y)| vec3(x, y, 0.4 + 0.35 * x)), livery(civ).times(1.5));
}

/// Dust and sparks along a line of battle.
pub fn melee(builder: &mut MeshBuilder) {
    for at in 0..26_u8 {
        let (spot, period) = (
            vec3(builder.random_range(-4.5, 4.5), 1.0, builder.random_range(-0.6, 0.6)),
            builder.random_range(0.5, 1.0),
        );
        let fly = vec3(builder.random_range(-1.0, 1.0), 1.6, builder.random_range(-1.0, 1.0));
        match at % 3 {
            0 => builder.at(spot).moving(PieceMotion::Drift, fly, 3.0 * period).puff(1.6, DUST, 0.5),
            _ => builder.at(spot).moving(PieceMotion::Drift, fly, period).puff(0.16, EMBER, 3.0),
        };
    }
}

/// In island coordinates.
pub fn battlefield(builder: &mut MeshBuilder, attacker: CivId, defender: CivId, loser: CivId) {
    let centre = Route::between(builder.terrain.layout, attacker, defender).battlefield();
    for at in 0..18_u8 {
        let (spot, size) = (builder.random_spot(centre, 5.2), builder.random_range(0.6, 1.5));
        if builder.terrain.distance_to_water(spot) < 1.5 {
            continue;
        }
        let civ = if at % 4 == 0 { [attacker, defender].into_iter().find(|it| *it != loser) } else { None }
            .unwrap_or(loser);
        let mut fallen = builder.on(spot).randomly_rotated();
        if at % 2 == 0 {
            fallen.round(Vec3::ZERO, 7, [size, size * 0.9], 0.1 + 0.004 * f32::from(at), CHAR.times(1.5));
        }
        fallen.tapered(Vec3::Y * 0.1, vec3(0.55, 0.3, 1.1), vec2(0.6, 0.9), livery(civ).times(0.55));
        fallen.lump(vec3(0.0, 0.1, 0.75), 0.24, 0.36, STEEL.times(0.7));
        if at % 3 == 0 {
            fallen.strut(vec3(0.6, 0.0, 0.0), vec3(1.1, 1.9, 0.4), 0.07, 1.0, TIMBER);
        }
    }
    let (foot, top) = (vec3(1.5, 0.0, -2.8), vec3(2.6, 3.2, -2.8));
    let rag = [top, top + vec3(-0.4, -1.1, 0.0), top + vec3(0.3, -1.7, 0.1), top + vec3(0.5, -0.6, 0.0)];
    builder.on(centre).strut(foot, top, 0.12, 0.8, IRON).sheet(&rag, livery(loser).times(0.6));
    props::plume(builder, builder.terrain.ground(centre + vec2(-2.5, -3.0)), 0.5, SMOKE, |puff| puff);
}

/// In island coordinates. Each half has the colour of the realm that it flies from.
pub fn ribbon(builder: &mut MeshBuilder, ribbon: Ribbon) {
    const SEGMENTS: u8 = 26;
    let terrain = builder.terrain;
    let ends =
        ribbon.parties.map(|civ| terrain.ground(terrain.layout.sites(civ).town) + Vec3::Y * KEEP_HEIGHT);
    let middle = ends[0].midpoint(ends[1]);
    let rise = (terrain.height(middle.xz()) * 1.5 - 4.0).max(0.0) + 1.7 * f32::from(ribbon.tier);
    let [unrolled, fallen] =
        [ribbon.unrolled, ribbon.fallen].map(|step| f32::from(step) / f32::from(RIBBON_STEPS));
    let half_width = if ribbon.is_broad { 0.85 } else { 0.42 };
    let mut piece = builder.at(Vec3::ZERO);
    for (civ, end) in ribbon.parties.into_iter().zip(ends) {
        let outward = (middle - end).normalize_or(Vec3::X);
        let across = outward.cross(Vec3::Y);
        // `along` is 0 at the keep, and 1 where the halves meet.
        let station = |along: f32| {
            let wave = (along * 3.0 * PI).sin();
            let flying = end.lerp(middle, along) + Vec3::Y * (rise * (along * PI / 2.0).sin() + 0.5 * wave);
            // The torn end whips back in a curl, and then sinks.
            let (recoil, curl) = (fallen.sqrt() * along.powi(3), along * 9.0 - 4.0 * fallen);
            let torn =
                flying.lerp(end, 0.4 * recoil) + (outward * curl.sin() + Vec3::Y * curl.cos()) * 2.6 * recoil;
            let point = torn + across * 0.5 * wave - Vec3::Y * (torn.y - 2.5) * fallen * along * along;
            let twist = 0.5 * (along * 2.0 * PI).sin() + 1.2 * recoil;
            (
                point,
                (Vec3::Y * twist.cos() + across * twist.sin()) * half_width * (0.25 + 3.0 * along).min(1.0),
            )
        };
        for segment in 0..SEGMENTS {
            let [(a, up_a), (b, up_b)] =
                [segment, segment + 1].map(|at| station(unrolled * f32::from(at) / f32::from(SEGMENTS)));
            for (low, high, paint) in [(-1.0, -0.66, GOLD), (-0.66, 0.66, livery(civ)), (0.66, 1.0, GOLD)] {
                piece.sheet(&[a + up_a * low, b + up_b * low, b + up_b * high, a + up_a * high], paint);
            }
        }
    }
    let knot = middle + Vec3::Y * rise;
    if unrolled == 1.0 && fallen == 0.0 {
        piece.lump(knot - Vec3::Y * half_width * 1.5, half_width * 1.6, half_width * 3.0, GOLD);
        builder.at(knot).puff(4.0 * half_width, HOLY, 0.5);
    } else if fallen > 0.0 && fallen < 0.6 {
        builder.at(knot).puff(4.0 + 12.0 * fallen, WRATH, 0.9 - 1.5 * fallen);
        for _ in 0..14 {
            let flight = builder.random_spot(Vec2::ZERO, 11.0).extend(0.0) * fallen.sqrt()
                - Vec3::Y * 9.0 * fallen * fallen;
            builder.at(knot + flight).randomly_rotated().lump(Vec3::ZERO, 0.35, 0.6, GOLD);
        }
    }
}
