//! Moves the people and things that the years bring: rulers, riders, armies, ribbons and steles. A fixed pool of
//! entities shows them, so the number of entities never depends on the history.

mod court;
mod dealings;
mod model;
mod route;
mod shapes;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::light::NotShadowCaster;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use gilded_void_core::world::CivId;

pub use court::{ruler_likeness, ruler_spot, stele_spot};
pub use route::Route;

use self::model::Model;
use super::FrameSet;
use super::diorama::{Diorama, DioramaClock, DioramaMaterial, DrawLayer, MeshBuilder};
use super::island::Terrain;
use super::stage::Stage;
use super::world_view::{Playback, WorldView};

/// Enough for six realms at war on each of two islands. Anything further is left out.
const POOL_SIZE: usize = 320;
/// Past this many, the models that are not in use are dropped.
const MAX_CACHED_MODELS: usize = 64;
const BRIDGE_DECK: f32 = 1.7;

pub fn plugin(app: &mut App) {
    app.init_resource::<Hotspots>().add_systems(Startup, spawn_pool);
    app.add_systems(Update, place_actors.in_set(FrameSet::Camera));
}

/// Something on the island that a click can ask about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Hotspot {
    /// With the realm that wrote the letter.
    Rider(CivId),
    /// With its index among the realm's hearings.
    Citizen(CivId, usize),
}

/// Each with the point above its head.
#[derive(Resource, Default)]
pub struct Hotspots(pub Vec<(Hotspot, Vec3)>);

/// Collects what stands where on one island, in one frame.
struct Placer<'a> {
    view: &'a WorldView,
    stage: &'a Stage,
    terrain: &'a Terrain,
    seconds: f32,
    placed: Vec<(Model, Transform)>,
    hotspots: Vec<(Hotspot, Vec3)>,
}

impl Placer<'_> {
    /// For a model that is built in island coordinates.
    fn add(&mut self, model: Model) {
        self.placed.push((model, Transform::IDENTITY));
    }

    fn stand(&mut self, model: Model, foot: Vec3, heading: Vec2) -> &mut Transform {
        let turn = Quat::from_rotation_y(heading.x.atan2(heading.y));
        &mut self.placed.push_mut((model, Transform::from_translation(foot).with_rotation(turn))).1
    }

    /// On the ground, on a bridge, or wading.
    fn footing(&self, spot: Vec2) -> Vec3 {
        let bridges =
            self.terrain.layout.sides().map(|side| self.terrain.layout.sites(side).bridge.distance(spot));
        let deck = BRIDGE_DECK - 0.42 * (bridges.fold(f32::MAX, f32::min) - 3.0).max(0.0);
        vec3(spot.x, self.terrain.height(spot).max(deck).max(-0.3) + 0.1, spot.y)
    }
}

#[derive(Component)]
struct Actor;

/// A model may follow the ground, so its key includes the island's seed and number of seats.
type ModelCache = HashMap<(Model, (u64, usize)), Vec<(DrawLayer, Handle<Mesh>)>>;

fn spawn_pool(mut commands: Commands) {
    let material = MeshMaterial3d::<DioramaMaterial>::default;
    commands.spawn_batch(
        (0..POOL_SIZE)
            .map(move |_| (Actor, Mesh3d::default(), material(), Visibility::Hidden, NoFrustumCulling)),
    );
}

fn place_actors(
    mut commands: Commands,
    (playback, clock): (Res<Playback>, Res<DioramaClock>),
    dioramas: Query<(&Diorama, &Transform), Without<Actor>>,
    mut pool: Query<
        (Entity, &mut Mesh3d, &mut MeshMaterial3d<DioramaMaterial>, &mut Transform, &mut Visibility),
        With<Actor>,
    >,
    mut meshes: ResMut<Assets<Mesh>>,
    mut hotspots: ResMut<Hotspots>,
    mut cache: Local<ModelCache>,
) {
    let (no_stage, mut in_use) = (Stage::default(), Vec::new());
    let mut pool: Vec<_> = pool.iter_mut().collect();
    // A query's order changes as entities change their components.
    pool.sort_unstable_by_key(|actor| actor.0);
    let mut pool = pool.into_iter();
    for (diorama, origin) in &dioramas {
        let Some(view) = playback.get(diorama.is_twin) else { continue };
        let (stage, terrain) = (if diorama.is_twin { &no_stage } else { &playback.stage }, &diorama.terrain);
        let mut placer =
            Placer { view, stage, terrain, seconds: clock.seconds, placed: Vec::new(), hotspots: Vec::new() };
        view.scenario().civs().for_each(|civ| placer.court(civ));
        placer.dealings();
        if !diorama.is_twin {
            hotspots.0 = placer.hotspots;
        }
        for (model, place) in placer.placed {
            let key = (model, (terrain.seed(), terrain.layout.sides().count()));
            let parts = cache.entry(key).or_insert_with(|| {
                let mut builder = MeshBuilder::new(terrain);
                model.build(&mut builder);
                builder.into_meshes().map(|(layer, _, mesh)| (layer, meshes.add(mesh))).collect()
            });
            for ((layer, part), (entity, mut mesh, mut material, mut transform, mut visibility)) in
                parts.iter().zip(&mut pool)
            {
                mesh.set_if_neq(Mesh3d(part.clone()));
                if material.0 != diorama.material(*layer) {
                    material.0 = diorama.material(*layer);
                    match layer {
                        DrawLayer::Solid => commands.entity(entity).remove::<NotShadowCaster>(),
                        _ => commands.entity(entity).insert(NotShadowCaster),
                    };
                }
                transform.set_if_neq(*origin * place);
                visibility.set_if_neq(Visibility::Inherited);
            }
            in_use.push(key);
        }
    }
    pool.for_each(|(.., mut visibility)| _ = visibility.set_if_neq(Visibility::Hidden));
    if cache.len() > in_use.len() + MAX_CACHED_MODELS {
        cache.retain(|key, _| in_use.contains(key));
    }
}
