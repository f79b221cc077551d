//! The Hollow Throne: gold, oversized and empty.

use bevy::math::{Vec2, Vec3, vec2, vec3};

use super::SUMMIT;
use crate::view::palette::{BLOOD, GOLD, HOLY, MARBLE};
use crate::view::stage::Sculpture;

pub fn sculpt(sculpture: &mut Sculpture) {
    let mut throne = sculpture.at(SUMMIT).scaled(1.15);
    throne.round(Vec3::Y * -1.2, 8, [4.0, 3.7], 1.6, MARBLE).round(
        Vec3::Y * 0.4,
        8,
        [3.0, 2.9],
        0.45,
        MARBLE,
    );
    throne.block(Vec3::Y * 0.85, vec3(3.3, 1.6, 2.8), GOLD).block(
        vec3(0.0, 2.45, 0.15),
        vec3(2.2, 0.25, 2.3),
        BLOOD,
    );
    throne.block(vec3(0.0, 2.4, -1.2), vec3(3.0, 3.9, 0.55), GOLD);
    throne.block(vec3(0.0, 2.7, -0.9), vec3(1.8, 3.1, 0.12), BLOOD).tapered(
        vec3(0.0, 6.3, -1.2),
        vec3(3.0, 2.0, 0.55),
        vec2(0.0, 1.0),
        GOLD,
    );
    for side in [-1.0, 1.0] {
        throne.block(vec3(1.45 * side, 2.4, 0.1), vec3(0.6, 1.0, 2.7), GOLD).lump(
            vec3(1.45 * side, 3.35, 1.2),
            0.45,
            0.7,
            GOLD,
        );
        throne.tapered(vec3(1.75 * side, 0.85, -1.2), vec3(0.7, 5.6, 0.8), Vec2::ONE, GOLD).tapered(
            vec3(1.75 * side, 6.45, -1.2),
            vec3(0.8, 1.7, 0.9),
            Vec2::ZERO,
            GOLD,
        );
    }
    sculpture.at(SUMMIT + vec3(0.0, 5.5, -2.5)).puff(14.0, HOLY, 0.3);
}
