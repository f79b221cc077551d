//! Builds the lakes, rivers, waterfalls, floods and the bridge.

use bevy::math::{Vec2, Vec3, Vec3Swizzles, vec3};

use super::sites::Sites;
use super::terrain::{Terrain, smoothstep};
use crate::diorama::{DrawLayer, Gauge, MeshBuilder, PieceBuilder, PieceMotion};
use crate::palette::{ASHLAR, DEEPS, FALLS, SHALLOWS, SPRAY};

const FLOOD_LEVEL: f32 = 1.6;
const FALL_DEPTH: f32 = 40.0;

pub fn build(builder: &mut MeshBuilder, facets: &[[Vec3; 3]]) {
    let terrain = builder.terrain;
    for corners in facets {
        let centre = corners.iter().sum::<Vec3>() / 3.0;
        let lowest = corners.iter().map(|corner| corner.y).fold(f32::MAX, f32::min);
        builder.side = terrain.layout.side_of(centre.xz());
        // At the rim, a facet of bank would poke its water out past the cliff.
        if lowest < 0.0 && (centre.y < 0.0 || terrain.outwardness(centre.xz()) < 0.96) {
            let surface = corners.map(|corner| corner.with_y(0.0));
            water(&mut builder.at(centre.with_y(0.0)), terrain, surface, 1.0);
        }
        flood(builder, corners);
    }
    for river in &terrain.rivers {
        let course =
            river.windows(2).flat_map(|leg| (0..40).map(|step| leg[0].lerp(leg[1], step as f32 / 40.0)));
        if let Some(lip) = course.into_iter().find(|spot| terrain.outwardness(*spot) >= 0.99) {
            waterfall(builder, lip);
        }
    }
    let mut crossings: Vec<&Sites> = terrain.layout.sides().map(|side| terrain.layout.sites(side)).collect();
    crossings.dedup_by_key(|sites| sites.bridge);
    crossings.into_iter().for_each(|sites| bridge(builder, sites));
}

/// The floodwater slopes down at its edge, so that the ground it meets forms the shoreline.
fn flood(builder: &mut MeshBuilder, corners: &[Vec3; 3]) {
    let terrain = builder.terrain;
    let spread = |spot: Vec2| terrain.distance_to_water(spot) + 3.0 * terrain.noise(spot, 11.0, 40);
    let risen = corners.map(|corner| {
        let inland = smoothstep(5.0, 13.0, spread(corner.xz()))
            .max(smoothstep(0.86, 0.98, terrain.outwardness(corner.xz())) * 1.5);
        corner.with_y(FLOOD_LEVEL - inland)
    });
    if risen.iter().zip(corners).any(|(water, ground)| water.y > ground.y) {
        let centre = risen.iter().sum::<Vec3>() / 3.0;
        let threshold = spread(centre.xz()).max(0.0) / 14.0;
        water(&mut builder.at(centre).above(Gauge::Flood, threshold), terrain, risen, 11.0);
    }
}

/// A facet of water, which deepens from `shore`, a distance from the usual bank.
fn water(surface: &mut PieceBuilder, terrain: &Terrain, corners: [Vec3; 3], shore: f32) {
    let vertices = corners.map(|corner| {
        let depth = smoothstep(shore, -3.0, terrain.distance_to_water(corner.xz()));
        let mut vertex = surface.vertex(corner, Vec3::Y, SHALLOWS, 1.0);
        vertex.color = SHALLOWS.linear().lerp(DEEPS.linear(), depth).extend(1.0);
        vertex
    });
    surface.add(DrawLayer::Solid, vertices);
}

fn waterfall(builder: &mut MeshBuilder, lip: Vec2) {
    let layout = builder.terrain.layout;
    let outward = ((lip - layout.centre()) / layout.half_size.powf(2.0)).normalize();
    let outward = vec3(outward.x, 0.0, outward.y);
    let (top, across) = (vec3(lip.x, 0.0, lip.y), outward.cross(Vec3::Y));
    // It leaves the rim in an arc, then widens and thins to nothing.
    let stations = [
        (0.0, 0.0, 1.5, 0.95),
        (1.4, 0.5, 1.5, 0.95),
        (2.5, 3.0, 1.5, 0.85),
        (3.3, 12.0, 1.7, 0.55),
        (3.8, FALL_DEPTH, 2.6, 0.0),
    ];
    let edges = stations.map(|(out, drop, width, opacity)| {
        [-1.0, 1.0].map(|side| (top + outward * out - Vec3::Y * drop + across * width * side, opacity))
    });
    for pair in edges.windows(2) {
        builder.at(top).translucent_quad(
            [pair[0][0], pair[0][1], pair[1][1], pair[1][0]],
            DrawLayer::Glow,
            Vec3::Y,
            FALLS,
        );
    }
    for _ in 0..16 {
        let (start, period) =
            (top + outward * 2.4 + across * builder.random_range(-1.3, 1.3), builder.random_range(2.2, 3.4));
        let streak =
            [(start, 0.22, 0.0), (start - Vec3::Y * 2.6, 0.3, 0.5), (start - Vec3::Y * 3.4, 0.2, 0.0)];
        builder
            .at(start)
            .moving(PieceMotion::Drift, outward * 1.8 - Vec3::Y * FALL_DEPTH * 0.7, period)
            .shaft(&streak, SPRAY);
    }
}

fn bridge(builder: &mut MeshBuilder, sites: &Sites) {
    let stone = ASHLAR.plain();
    let mut bridge = builder.at(vec3(sites.bridge.x, 0.0, sites.bridge.y)).facing(sites.abroad.perp());
    bridge.tapered(Vec3::Y * 0.85, vec3(10.0, 0.85, 3.2), Vec2::new(0.6, 1.0), stone);
    for side in [-1.0, 1.0] {
        bridge.block(vec3(0.0, 1.2, 1.6 * side), vec3(6.6, 0.9, 0.3), stone).block(
            vec3(1.5 * side, -0.5, 0.0),
            vec3(0.8, 1.4, 3.0),
            stone.times(0.7),
        );
    }
}
