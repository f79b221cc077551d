//! Builds keeps, houses and towers in the style of each seat.

use bevy::math::{Vec2, Vec3, vec2, vec3};
use gilded_void_core::world::{CivId, MAX_REALMS};

use crate::diorama::PieceBuilder;
use crate::palette::{
    ASHLAR, BASALT, BRICK, LIVERY, LOGS, PLASTER, Paint, SANDSTONE, SLATE, THATCH, TIMBER, WINDOW,
};

/// The height of every keep, up to its cap.
pub const TOWER: f32 = 6.8;

pub struct Architecture {
    pub keep: fn(&mut PieceBuilder),
    /// What tops the keep, until cruelty replaces it.
    pub cap: fn(&mut PieceBuilder),
    /// Takes a size, a shade for the roof, and a number from 0 to 1 that picks a variant.
    pub house: fn(&mut PieceBuilder, Vec3, f32, f32),
    pub wall_tower: fn(&mut PieceBuilder, Paint),
    pub stone: Paint,
}

impl Architecture {
    pub fn of(side: CivId) -> &'static Self {
        const STYLES: [Architecture; MAX_REALMS] = [
            Architecture { keep: castle, cap: drum_dome, house: gabled, wall_tower: turret, stone: ASHLAR },
            Architecture {
                keep: ziggurat,
                cap: onion_dome,
                house: terraced,
                wall_tower: bastion,
                stone: BRICK,
            },
            Architecture {
                keep: pagoda,
                cap: hipped_roof,
                house: wide_eaved,
                wall_tower: gatehouse,
                stone: PLASTER,
            },
            Architecture {
                keep: stave_hall,
                cap: spire,
                house: longhouse,
                wall_tower: gatehouse,
                stone: LOGS,
            },
            Architecture { keep: broch, cap: spire, house: roundhouse, wall_tower: turret, stone: BASALT },
            Architecture {
                keep: pyramid,
                cap: hipped_roof,
                house: stepped,
                wall_tower: bastion,
                stone: SANDSTONE,
            },
        ];
        &STYLES[side.index()]
    }
}

fn castle(keep: &mut PieceBuilder) {
    keep.block(Vec3::ZERO, vec3(4.6, 3.4, 4.6), ASHLAR).block(
        Vec3::ZERO,
        vec3(3.1, TOWER - 0.4, 3.1),
        PLASTER,
    );
    keep.block(Vec3::Y * (TOWER - 0.4), vec3(3.6, 0.4, 3.6), ASHLAR);
    for corner in corners(2.3) {
        keep.round(corner, 6, [1.05, 1.0], 0.9, ASHLAR).round(
            corner + Vec3::Y * 4.15,
            6,
            [0.9, 1.02],
            0.45,
            ASHLAR,
        );
        keep.panel(corner + vec3(0.0, 2.9, 0.8 * corner.z.signum()), 0.26, 0.75, WINDOW);
        keep.round(corner, 6, [0.95, 0.85], 4.6, PLASTER).round(
            corner + Vec3::Y * 4.6,
            6,
            [1.2, 0.0],
            2.0,
            LIVERY,
        );
    }
    openings(keep, 2.32, 1.57);
}

fn ziggurat(keep: &mut PieceBuilder) {
    keep.tapered(Vec3::ZERO, vec3(5.6, 2.0, 5.6), Vec2::splat(0.92), BRICK).block(
        Vec3::Y * 2.0,
        vec3(4.2, 1.8, 4.2),
        SANDSTONE,
    );
    keep.block(Vec3::Y * 3.8, vec3(4.5, 0.22, 4.5), LIVERY).block(
        Vec3::Y * 4.0,
        vec3(2.9, TOWER - 4.0, 2.9),
        SANDSTONE,
    );
    for corner in corners(2.75) {
        keep.round(corner, 6, [0.55, 0.4], 5.8, SANDSTONE).round(
            corner + Vec3::Y * 5.0,
            6,
            [0.7, 0.7],
            0.25,
            BRICK,
        );
        keep.dome(corner + Vec3::Y * 5.8, 0.65, LIVERY);
    }
    openings(keep, 2.82, 1.47);
}

fn pagoda(keep: &mut PieceBuilder) {
    keep.tapered(Vec3::ZERO, vec3(5.8, 1.8, 5.8), Vec2::splat(0.9), ASHLAR);
    for (floor, width) in [(1.8, 4.2), (3.6, 3.0), (5.4, 2.4)] {
        keep.block(Vec3::Y * floor, vec3(width, 1.6, width), PLASTER);
        keep.tapered(Vec3::Y * (floor + 1.0), vec3(width + 2.2, 0.6, width + 2.2), Vec2::splat(0.5), LIVERY);
    }
    openings(keep, 2.92, 1.52);
}

fn stave_hall(keep: &mut PieceBuilder) {
    keep.block(Vec3::ZERO, vec3(5.0, 2.0, 5.6), LOGS).block(
        Vec3::ZERO,
        vec3(2.6, TOWER, 2.6),
        LOGS.times(1.3),
    );
    keep.tapered(Vec3::Y * 2.0, vec3(5.8, 2.4, 6.2), vec2(0.0, 1.0), LIVERY);
    keep.tapered(Vec3::Y * 2.0, vec3(6.6, 2.4, 3.2), vec2(1.0, 0.0), LIVERY.times(0.7));
    openings(keep, 2.82, 1.32);
}

fn broch(keep: &mut PieceBuilder) {
    keep.lathe(
        Vec3::ZERO,
        10,
        &[(3.2, 0.0), (3.0, 2.2), (2.1, 2.2), (1.6, 4.6), (1.6, TOWER), (0.0, TOWER)],
        BASALT,
    );
    keep.round(Vec3::Y * 2.2, 10, [3.4, 1.9], 1.1, LIVERY);
    openings(keep, 3.2, 1.55);
}

fn pyramid(keep: &mut PieceBuilder) {
    for (floor, width) in [(0.0, 6.6), (1.4, 5.3), (2.8, 4.0)] {
        keep.tapered(Vec3::Y * floor, vec3(width, 1.2, width), Vec2::splat(0.88), SANDSTONE);
        keep.block(Vec3::Y * (floor + 1.2), vec3(width * 0.92, 0.2, width * 0.92), LIVERY);
    }
    keep.block(Vec3::Y * 4.2, vec3(2.6, TOWER - 4.2, 2.6), BRICK);
    openings(keep, 3.32, 1.32);
}

fn corners(reach: f32) -> [Vec3; 4] {
    [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| vec3(x, 0.0, z) * reach)
}

fn openings(keep: &mut PieceBuilder, door_wall: f32, window_wall: f32) {
    keep.panel(Vec3::Z * door_wall, 1.1, 1.7, TIMBER);
    for (x, z) in [(-0.6, 1.0), (0.6, 1.0), (-0.6, -1.0), (0.6, -1.0)] {
        keep.panel(vec3(x, 4.6, z * window_wall), 0.5, 1.0, WINDOW);
    }
}

fn drum_dome(cap: &mut PieceBuilder) {
    cap.round(Vec3::ZERO, 8, [1.5, 1.5], 0.7, PLASTER).dome(Vec3::Y * 0.7, 1.75, LIVERY);
}

fn onion_dome(cap: &mut PieceBuilder) {
    cap.lathe(Vec3::ZERO, 8, &[(1.2, 0.0), (1.9, 0.8), (1.75, 1.6), (0.7, 2.5), (0.0, 3.2)], LIVERY);
}

fn hipped_roof(cap: &mut PieceBuilder) {
    cap.tapered(Vec3::ZERO, vec3(3.8, 0.8, 3.8), Vec2::splat(0.45), LIVERY);
    cap.tapered(Vec3::Y * 0.8, vec3(1.7, 2.1, 1.7), Vec2::ZERO, LIVERY);
}

fn spire(cap: &mut PieceBuilder) {
    cap.round(Vec3::ZERO, 8, [2.1, 0.0], 3.2, LIVERY);
}

fn gabled(house: &mut PieceBuilder, size: Vec3, shade: f32, variant: f32) {
    let ridge = if variant < 0.5 { vec2(0.0, 1.0) } else { vec2(1.0, 0.0) };
    let tiles = if variant % 0.1 < 0.025 { SLATE } else { LIVERY.times(shade) };
    house.block(Vec3::ZERO, size, PLASTER).tapered(
        Vec3::Y * size.y,
        vec3(size.x + 0.25, 1.05, size.z + 0.25),
        ridge,
        tiles,
    );
    if variant % 0.25 < 0.12 {
        house.block(vec3(0.45, size.y, 0.4), vec3(0.32, 1.4, 0.32), TIMBER);
    }
}

fn terraced(house: &mut PieceBuilder, size: Vec3, shade: f32, variant: f32) {
    let roof = Vec3::Y * size.y;
    house.block(Vec3::ZERO, size, if variant % 0.2 < 0.07 { BRICK } else { SANDSTONE });
    match variant {
        ..0.4 => house.dome(roof, size.z * 0.46, LIVERY.times(shade)),
        ..0.65 => {
            house.tapered(roof, vec3(size.x + 0.3, 0.6, size.z + 0.3), Vec2::splat(0.25), LIVERY.times(shade))
        }
        _ => house.block(roof - Vec3::X * 0.3, vec3(1.0, 0.8, 1.2), SANDSTONE).block(
            roof + vec3(-0.3, 0.8, 0.0),
            vec3(1.2, 0.15, 1.4),
            THATCH,
        ),
    };
}

fn wide_eaved(house: &mut PieceBuilder, size: Vec3, shade: f32, variant: f32) {
    let (roof, tiles) = (Vec3::Y * size.y, if variant < 0.3 { SLATE } else { LIVERY.times(shade) });
    house.block(Vec3::ZERO, size, PLASTER);
    house.tapered(roof, vec3(size.x + 0.8, 0.35, size.z + 0.8), Vec2::splat(0.55), tiles);
    house.tapered(roof + Vec3::Y * 0.35, vec3(size.x * 0.7, 0.6, size.z * 0.7), vec2(0.8, 0.0), tiles);
}

fn longhouse(house: &mut PieceBuilder, size: Vec3, shade: f32, variant: f32) {
    let roof = if variant < 0.3 { THATCH } else { LIVERY.times(shade) };
    house.block(Vec3::ZERO, size, LOGS);
    house.tapered(Vec3::Y * (size.y - 0.2), vec3(size.x + 0.5, 1.7, size.z + 0.5), vec2(0.9, 0.0), roof);
}

fn roundhouse(house: &mut PieceBuilder, size: Vec3, shade: f32, variant: f32) {
    let (radius, roof) = (size.z * 0.55, if variant < 0.4 { THATCH } else { LIVERY.times(shade) });
    house.round(Vec3::ZERO, 7, [radius; 2], size.y, PLASTER);
    house.round(Vec3::Y * size.y, 7, [radius + 0.4, 0.0], 1.3, roof);
}

fn stepped(house: &mut PieceBuilder, size: Vec3, shade: f32, variant: f32) {
    let roof = Vec3::Y * size.y;
    house.block(Vec3::ZERO, size, if variant < 0.5 { BRICK } else { SANDSTONE });
    house.block(roof, vec3(size.x + 0.2, 0.25, size.z + 0.2), LIVERY.times(shade));
    house.tapered(roof, vec3(size.x * 0.55, 0.9, size.z * 0.55), Vec2::splat(0.8), SANDSTONE);
}

fn turret(tower: &mut PieceBuilder, stone: Paint) {
    tower.round(Vec3::ZERO, 6, [1.05, 0.95], 3.0, stone).round(Vec3::Y * 3.0, 6, [1.3, 0.0], 1.7, LIVERY);
}

fn bastion(tower: &mut PieceBuilder, stone: Paint) {
    tower.tapered(Vec3::ZERO, vec3(1.9, 3.0, 1.9), Vec2::splat(0.82), stone).dome(Vec3::Y * 3.0, 0.8, LIVERY);
}

fn gatehouse(tower: &mut PieceBuilder, stone: Paint) {
    tower.block(Vec3::ZERO, vec3(1.6, 3.0, 1.6), stone);
    tower.tapered(Vec3::Y * 3.0, vec3(2.6, 1.1, 2.6), Vec2::splat(0.1), LIVERY);
}
