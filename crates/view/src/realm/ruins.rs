//! Builds the ruins of fallen eras, which wear down with age and glow when they are recalled.

use bevy::math::{Vec2, Vec3, vec2, vec3};

use super::KEEP_HEIGHT;
use crate::diorama::{Gauge, MeshBuilder, PieceMotion, circle};
use crate::island::sites::Sites;
use crate::palette::{CHAR, GHOST, IVY, RUIN};

pub fn build(builder: &mut MeshBuilder, sites: &Sites) {
    for (site, (standing, haunting)) in sites.ruins.into_iter().zip(Gauge::RUINS) {
        ruin(builder, site, standing);
        haunt(builder, site, sites.town, haunting);
    }
}

fn ruin(builder: &mut MeshBuilder, site: Vec2, standing: Gauge) {
    let mut stump = builder.on(site).randomly_rotated().above(standing, 0.1);
    stump
        .round(Vec3::ZERO, 8, [3.9, 3.7], 0.25, RUIN.times(0.6))
        .round(Vec3::ZERO, 7, [1.7, 1.55], 1.6, RUIN)
        .round(Vec3::Y * 1.6, 7, [1.2, 1.2], 0.02, CHAR);
    stump
        .lump(vec3(1.5, 0.1, 1.0), 0.9, 1.0, IVY)
        .lump(vec3(-2.2, 0.1, -1.2), 0.7, 0.7, IVY)
        .shadow(1.6, 3.0);
    // The tower's jagged shell, whose tallest teeth fall first.
    for (at, tooth) in circle(Vec3::ZERO, 1.35, 7).into_iter().enumerate().skip(2) {
        let (offset, height) = (
            vec2(tooth.x, tooth.z),
            [0.0, 0.0, 3.0, 5.6, 6.6, 4.6, 2.6][at] * builder.random_range(0.85, 1.1),
        );
        let mut shell = builder.on(site + offset).facing(offset).above(standing, height / 8.5);
        shell.tapered(Vec3::ZERO, vec3(1.5, height, 0.55), vec2(0.6, 0.9), RUIN);
    }
    for (at, column) in circle(Vec3::ZERO, 3.2, 8).into_iter().enumerate() {
        let (spot, height) = (site + vec2(column.x, column.z), builder.random_range(0.6, 3.0));
        let mut column = builder.on(spot).randomly_rotated().above(standing, height / 4.0);
        if at % 3 == 0 {
            column.strut(vec3(-0.9, 0.5, 0.0), vec3(0.9, 0.5, 0.3), 0.55, 1.0, RUIN);
        } else {
            column.round(Vec3::ZERO, 5, [0.42, 0.36], height, RUIN.times(1.25));
        }
    }
}

/// The ruin glows, and a wisp runs from it to the living keep.
fn haunt(builder: &mut MeshBuilder, site: Vec2, town: Vec2, haunting: Gauge) {
    let (from, to) = (
        builder.terrain.ground(site) + Vec3::Y * 3.0,
        builder.terrain.ground(town) + Vec3::Y * (KEEP_HEIGHT - 0.5),
    );
    builder.at(from).during(haunting).moving(PieceMotion::Flicker, Vec3::ZERO, 3.0).puff(9.0, GHOST, 0.75);
    builder
        .at(from - Vec3::Y * 2.5)
        .during(haunting)
        .moving(PieceMotion::Ripple, Vec3::ZERO, 4.0)
        .ring(7.0, 2.0, GHOST, 0.7);
    // The wisp curves toward the middle of the island, so that it does not pass in front of the town.
    let sway = Vec3::NEG_X * town.x.signum();
    let course = |along: f32| {
        from.lerp(to, along)
            + Vec3::Y * 30.0 * along * (1.0 - along)
            + sway * ((along * 9.0).sin() + 30.0 * along * (1.0 - along))
    };
    let points: Vec<Vec3> = (0..=18).map(|step| course(step as f32 / 18.0)).collect();
    builder
        .at(from)
        .during(haunting)
        .shaft(&points.iter().map(|point| (*point, 0.45, 0.2)).collect::<Vec<_>>(), GHOST);
    for leg in points.windows(3).step_by(2) {
        builder
            .at(leg[0])
            .during(haunting)
            .moving(PieceMotion::March, leg[2] - leg[0], 0.9)
            .in_phase(0.0)
            .puff(0.75, GHOST.times(1.7), 1.0);
    }
}
