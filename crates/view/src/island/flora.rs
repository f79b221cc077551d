//! Builds the trees and boulders.

use bevy::math::{Vec2, Vec3, vec3};

use super::Terrain;
use super::terrain::smoothstep;
use crate::diorama::{Gauge, MeshBuilder, PieceBuilder};
use crate::palette::{AUTUMN, BIRCH, BOULDER, OAK, PINE, Paint, TIMBER};

/// From 0 in open meadow to 1 in deep forest.
pub fn woodedness(terrain: &Terrain, spot: Vec2) -> f32 {
    let remote = smoothstep(-2.0, 22.0, terrain.layout.upland(spot)) * 0.75
        + smoothstep(0.72, 0.95, terrain.outwardness(spot)) * 0.45;
    smoothstep(0.1, 0.6, terrain.noise(spot, 17.0, 50) * 0.7 + remote)
        * smoothstep(0.0, 3.0, terrain.layout.clearance(spot))
}

pub fn build(builder: &mut MeshBuilder) {
    let terrain = builder.terrain;
    for cell in terrain.grid(Vec2::splat(2.5 * terrain.layout.scale().x.sqrt())) {
        let spot = builder.random_spot(cell, 1.1);
        let (side, height) = (terrain.layout.side_of(spot), terrain.height(spot));
        if terrain.layout.clearance(spot) < 0.8 || terrain.distance_to_water(spot) < 1.4 || height > 8.0 {
            continue;
        }
        builder.side = side;
        let (luck, size, shade, kind) = (
            builder.random(),
            builder.random_range(0.75, 1.25),
            builder.random_range(0.8, 1.2),
            builder.random(),
        );
        let is_wooded = luck < 0.035 + 0.72 * woodedness(terrain, spot);
        let fields = terrain.fields(side);
        let field = fields.iter().position(|field| (*field - spot).abs().max_element() < 3.0);
        let mut piece = builder.on(spot).randomly_rotated().scaled(size);
        if let Some(order) = field {
            // Felled when its field is cleared.
            piece = piece.unless(Gauge::Fields, order as f32 / fields.len() as f32 - 0.04);
        }
        if !is_wooded {
            if luck > 0.975 {
                piece.lump(Vec3::Y * -0.2, 0.8, 1.0, BOULDER.times(shade));
            }
        } else if height > 2.6 || kind < 0.35 {
            pine(&mut piece, PINE.times(shade));
        } else {
            broadleaf(&mut piece, [OAK, OAK, BIRCH, OAK, AUTUMN][(kind * 100.0) as usize % 5].times(shade));
        }
    }
}

fn pine(piece: &mut PieceBuilder, leaf: Paint) {
    piece
        .round(Vec3::Y * 0.2, 5, [1.25, 0.0], 2.6, leaf)
        .round(Vec3::Y * 1.6, 5, [0.9, 0.0], 2.4, leaf.times(1.2))
        .shadow(0.9, 2.8);
}

pub fn broadleaf(piece: &mut PieceBuilder, leaf: Paint) {
    piece
        .round(Vec3::Y * -0.2, 3, [0.3, 0.2], 1.3, TIMBER)
        .lump(vec3(0.0, 0.9, 0.0), 1.35, 2.1, leaf)
        .shadow(1.0, 2.5);
}
