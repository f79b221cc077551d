//! Builds an island's meshes once from its seed, then animates them with gauges that ease toward the values
//! for the year shown.

mod gauge;
mod gauge_targets;
mod lighting;
mod material;
mod mesh_builder;
mod shapes;
mod sun;

#[cfg(test)]
mod tests;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;

pub use gauge::{Gauge, GaugeIndex, GaugeValues};
pub use gauge_targets::{gauges_for_year, ruin_site, withhold};
pub use lighting::DioramaClock;
pub use material::{DioramaMaterial, DrawLayer};
pub use mesh_builder::{MeshBuilder, PieceBuilder, PieceMotion};
pub use shapes::circle;

use super::camera::Transition;
use super::island::{self, Terrain};
use super::panels::UiState;
use super::quality::Quality;
use super::stage::Stage;
use super::world_view::{Playback, WorldView};
use super::{FrameSet, effects, realm};

/// The time in which a gauge covers about two thirds of the way to its target.
const EASING_SECONDS: f32 = 0.55;

/// In seconds. In a quicker year the seasons would flicker.
const SHORTEST_YEAR_WITH_SEASONS: f32 = 20.0;

pub fn plugin(app: &mut App) {
    app.add_plugins((material::plugin, sun::plugin)).init_resource::<DioramaClock>();
    app.add_systems(Update, (sync_dioramas, update_dioramas).chain().in_set(FrameSet::Scene));
}

#[derive(Component)]
pub struct Diorama {
    pub terrain: Terrain,
    pub is_twin: bool,
    pub gauges: GaugeValues,
    materials: [Handle<DioramaMaterial>; 3],
}

impl Diorama {
    pub fn material(&self, layer: DrawLayer) -> Handle<DioramaMaterial> {
        self.materials[layer as usize].clone()
    }
}

/// A mesh whose pieces are all shown by one gauge, so it need not be drawn until that gauge passes a threshold.
#[derive(Component)]
struct GaugedMesh(GaugeIndex, f32);

/// Spawns and despawns so that there is one `Diorama` for each `WorldView`.
fn sync_dioramas(
    mut commands: Commands,
    playback: Res<Playback>,
    dioramas: Query<(Entity, &Diorama)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<DioramaMaterial>>,
) {
    for (is_twin, view) in [(false, Some(&playback.main)), (true, playback.twin.as_ref())] {
        let existing = dioramas.iter().find(|(_, diorama)| diorama.is_twin == is_twin);
        let built =
            existing.map(|(_, diorama)| (diorama.terrain.seed(), diorama.terrain.layout.sides().count()));
        if built == view.map(|view| (view.founding.seed, view.layout().sides().count())) {
            continue;
        }
        if let Some((entity, _)) = existing {
            commands.entity(entity).despawn();
        }
        let Some(view) = view else { continue };
        let terrain = Terrain::new(view.founding.seed, view.layout());
        let scene = lighting::scene(&GaugeValues::default(), &DioramaClock::default(), Quality::Low);
        let layers = DrawLayer::ALL
            .map(|layer| materials.add(DioramaMaterial { scene: scene.clone(), layer, has_shadows: false }));
        let mut diorama = commands.spawn((
            Transform::from_translation(if is_twin { terrain.layout.twin_offset() } else { Vec3::ZERO }),
            Visibility::default(),
        ));
        diorama.with_children(|diorama| {
            for (layer, (gauge, threshold), mesh) in build_meshes(&terrain, is_twin).into_meshes() {
                let (mesh, material) = (meshes.add(mesh), layers[layer as usize].clone());
                let mut part = diorama.spawn((
                    GaugedMesh(gauge, threshold),
                    Mesh3d(mesh),
                    MeshMaterial3d(material),
                    NoFrustumCulling,
                ));
                part.insert_if(NotShadowCaster, || layer != DrawLayer::Solid);
            }
        });
        diorama.insert(Diorama { terrain, is_twin, gauges: target_gauges(view, None), materials: layers });
    }
}

fn build_meshes(terrain: &Terrain, is_twin: bool) -> MeshBuilder<'_> {
    let mut builder = MeshBuilder::new(terrain);
    island::build(&mut builder);
    for side in terrain.layout.sides() {
        builder.side = side;
        realm::build(&mut builder);
        effects::build(&mut builder);
    }
    // A twin shares its parent's sky. Building it last gives both the same random numbers for all else.
    if !is_twin {
        island::build_sky(&mut builder);
    }
    builder
}

fn update_dioramas(
    (time, transition): (Res<Time>, Res<Transition>),
    quality: Res<Quality>,
    playback: Res<Playback>,
    ui_state: Res<UiState>,
    mut clock: ResMut<DioramaClock>,
    mut dioramas: Query<(&mut Diorama, &Children)>,
    mut parts: Query<(&GaugedMesh, &mut Visibility)>,
    mut materials: ResMut<Assets<DioramaMaterial>>,
) {
    if !ui_state.settings.reduces_motion {
        clock.advance(time.delta_secs(), playback.is_playing());
        clock.season = if playback.stage.length() >= SHORTEST_YEAR_WITH_SEASONS {
            playback.stage.share_played()
        } else {
            0.0
        };
    }
    for (mut diorama, children) in &mut dioramas {
        let Some(view) = playback.get(diorama.is_twin) else { continue };
        let target = target_gauges(view, (!diorama.is_twin).then_some(&playback.stage));
        diorama.gauges.ease_toward(&target, transition.share(&time, EASING_SECONDS));
        let scene = lighting::scene(&diorama.gauges, &clock, *quality);
        for handle in &diorama.materials {
            if let Some(mut material) = materials.get_mut(handle) {
                (material.scene, material.has_shadows) = (scene.clone(), quality.has_shadows());
            }
        }
        let mut parts = parts.iter_many_mut(children);
        while let Some((part, mut visibility)) = parts.fetch_next() {
            visibility.set_if_neq(if diorama.gauges[part.0] > part.1 {
                Visibility::Inherited
            } else {
                Visibility::Hidden
            });
        }
    }
}

/// The gauges for the year shown, plus any thinking and pending commands in the live year.
fn target_gauges(view: &WorldView, stage: Option<&Stage>) -> GaugeValues {
    let mut target = gauges_for_year(view.scenario(), view.shown());
    stage.inspect(|stage| withhold(&mut target, view.scenario(), view.shown(), stage));
    for civ in view.founding.scenario.civs().filter(|_| view.is_live() && stage.is_none_or(Stage::is_idle)) {
        target[Gauge::Thinking.of(civ)] = view.status.thinking[civ.index()].into();
        if view.pending.iter().any(|queued| queued.command.to.contains(&civ)) {
            target[Gauge::Decree.of(civ)] = 1.0;
        }
    }
    target
}
