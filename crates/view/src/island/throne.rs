//! Builds the Hollow Throne, which is gold, oversized and empty.

use bevy::math::{Vec2, Vec3, vec2, vec3};

use super::SUMMIT;
use crate::diorama::MeshBuilder;
use crate::palette::{BLOOD, GOLD, HOLY, MARBLE};

pub fn build(builder: &mut MeshBuilder) {
    let (dark, mut throne) = (GOLD.times(0.55), builder.at(SUMMIT).scaled(1.15));
    throne.round(Vec3::Y * -1.2, 8, [4.1, 3.8], 1.5, MARBLE.times(0.7)).round(
        Vec3::Y * 0.3,
        8,
        [3.2, 3.1],
        0.45,
        MARBLE,
    );
    throne.block(vec3(0.0, 0.75, 0.2), vec3(2.6, 1.3, 2.6), dark).block(
        vec3(0.0, 2.05, 0.3),
        vec3(3.0, 0.35, 3.0),
        GOLD,
    );
    throne.tapered(vec3(0.0, 2.4, 0.35), vec3(2.3, 0.35, 2.5), Vec2::splat(0.85), BLOOD).block(
        vec3(0.0, 0.75, 2.0),
        vec3(2.0, 0.5, 0.9),
        GOLD,
    );
    throne.block(vec3(0.0, 2.4, -1.2), vec3(2.6, 3.6, 0.5), dark).tapered(
        vec3(0.0, 6.0, -1.2),
        vec3(2.6, 1.6, 0.5),
        vec2(0.0, 1.0),
        GOLD,
    );
    throne.block(vec3(0.0, 2.7, -0.9), vec3(1.7, 2.9, 0.15), BLOOD).tapered(
        vec3(0.0, 5.6, -0.9),
        vec3(1.7, 0.9, 0.15),
        vec2(0.0, 1.0),
        BLOOD,
    );
    for side in [-1.0, 1.0] {
        let (front, back) = (vec3(1.55 * side, 0.75, 1.5), vec3(1.55 * side, 0.75, -1.2));
        throne.round(front, 6, [0.42, 0.3], 2.8, GOLD).lump(front + Vec3::Y * 2.7, 0.48, 0.8, GOLD);
        throne.round(back, 6, [0.45, 0.34], 5.6, GOLD).round(back + Vec3::Y * 5.6, 6, [0.55, 0.0], 1.5, GOLD);
        throne.block(vec3(1.55 * side, 3.1, 0.1), vec3(0.5, 0.35, 2.7), GOLD);
    }
    // A sunburst behind the throne.
    for ray in -4..=4 {
        let (hub, heading) = (vec3(0.0, 5.2, -1.6), Vec2::from_angle(ray as f32 * 0.36).perp().extend(0.0));
        throne.strut(
            hub + heading * 1.5,
            hub + heading * if ray % 2 == 0 { 4.6 } else { 3.6 },
            0.42,
            0.0,
            GOLD,
        );
    }
    builder.at(SUMMIT + vec3(0.0, 7.0, -5.0)).puff(13.0, HOLY, 0.26);
}
