//! Builds the top of the island as rings of facets from the centre to the rim.

use bevy::math::{Vec2, Vec3, Vec3Swizzles, vec2, vec4};

use super::Terrain;
use super::terrain::smoothstep;
use crate::diorama::{DrawLayer, MeshBuilder};
use crate::palette::{GRASS, MEADOW, MOSS, ROCK, SAND, SNOW};

/// A larger island gets more rings, and somewhat larger facets too.
fn ring_count(terrain: &Terrain) -> usize {
    (38.0 * terrain.layout.scale().x.powf(0.8)).round() as usize
}

/// The number of corners on the rim, which the underside must match.
pub fn rim_corners(terrain: &Terrain) -> usize {
    6 * ring_count(terrain)
}

/// Triangles, counter-clockwise from above. Ring `n` has `6n` corners, which keeps them even.
pub fn facets(terrain: &Terrain) -> Vec<[Vec3; 3]> {
    let last = ring_count(terrain);
    let corner = |ring: usize, at: usize| {
        let spot = terrain.rim(at as f32 / (6 * ring).max(1) as f32) * (ring as f32 / last as f32);
        let jitter = if ring < last {
            vec2(terrain.noise(spot, 0.7, 20), terrain.noise(spot, 0.7, 21)) * 0.45
        } else {
            Vec2::ZERO
        };
        terrain.ground(spot + jitter)
    };
    let rings: Vec<Vec<Vec3>> =
        (0..=last).map(|ring| (0..(6 * ring).max(1)).map(|at| corner(ring, at)).collect()).collect();
    let mut facets = Vec::new();
    for (ring, pair) in (1..).zip(rings.windows(2)) {
        let (inner, outer) =
            (|at: usize| pair[0][at % pair[0].len()], |at: usize| pair[1][at % pair[1].len()]);
        for at in 0..6 * ring {
            let below = at - at / ring;
            facets.push([inner(below), outer(at + 1), outer(at)]);
            if at % ring != ring - 1 {
                facets.push([inner(below), inner(below + 1), outer(at + 1)]);
            }
        }
    }
    facets
}

pub fn build(builder: &mut MeshBuilder, facets: &[[Vec3; 3]]) {
    let terrain = builder.terrain;
    for corners in facets {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Y);
        let centre = corners.iter().sum::<Vec3>() / 3.0;
        let (color, living) = cover(terrain, centre, normal);
        let (shade, sunlit) = (builder.random_range(0.95, 1.05), terrain.sunlit(centre));
        let [own, other] = terrain.layout.nearest_sides(centre.xz());
        builder.side = own;
        let mut piece = builder.at(Vec3::ZERO).in_phase(other.0.into());
        let vertices = corners.map(|corner| {
            let mut vertex = piece.vertex(corner, normal, GRASS, sunlit);
            vertex.color = (color * shade).extend(sunlit);
            // Nobody holds bare rock, where a border would look like a seam.
            let reach = |side| if living < 0.2 { 2.0 } else { terrain.reach(side, corner.xz()) };
            let distance = |side| corner.xz().distance(terrain.layout.sites(side).town);
            let others_share = smoothstep(-18.0, 18.0, distance(own) - distance(other));
            vertex.travel = vec4(reach(own), reach(other), living, others_share);
            vertex
        });
        piece.add(DrawLayer::Solid, vertices);
    }
}

/// A facet's colour, and the share of it that is vegetation and so can wither.
fn cover(terrain: &Terrain, centre: Vec3, normal: Vec3) -> (Vec3, f32) {
    let spot = centre.xz();
    let altitude = centre.y + 1.6 * terrain.noise(spot, 5.0, 22);
    if centre.y < 0.3 {
        (SAND.linear(), 0.4)
    } else if altitude > 12.5 && normal.y > 0.5 {
        (SNOW.linear(), 0.0)
    } else if altitude > 7.0 || (normal.y < 0.74 && centre.y > 2.0) {
        (ROCK.linear() * (0.9 + 0.2 * terrain.noise(spot, 3.0, 23)), 0.15)
    } else {
        let green =
            GRASS.linear().lerp(MEADOW.linear(), smoothstep(-0.5, 0.5, terrain.noise(spot, 18.0, 24)));
        (
            green.lerp(
                MOSS.linear(),
                smoothstep(2.0, 6.0, altitude).max(0.6 * super::flora::woodedness(terrain, spot)),
            ),
            1.0,
        )
    }
}
