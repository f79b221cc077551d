//! An island on show: built once from its seed, and then driven by dials that ease toward what
//! the year on show calls for.

mod gauge;
mod lighting;
mod material;
mod reading;
mod sculpt;
mod shapes;

use bevy::camera::visibility::NoFrustumCulling;
use bevy::prelude::*;

pub use gauge::{Dial, Dials, Gauge};
pub use lighting::Clock;
pub use material::Layer;
pub use reading::{dials, ruin_site};
pub use sculpt::{Motion, Piece, Sculpture};
pub use shapes::circle;

use self::material::Diorama;
use super::island::{self, Land};
use super::quality::Quality;
use super::story::{Stories, Story};
use super::{Step, effects, realm};

/// Where a what-if twin floats, beside its parent.
pub const TWIN_OFFSET: Vec3 = Vec3::new(138.0, 0.0, 0.0);
/// The time in which a dial covers about two thirds of the way to its target.
const EASING_SECONDS: f32 = 0.55;

pub fn plugin(app: &mut App) {
    app.add_plugins(material::plugin).init_resource::<Clock>();
    app.add_systems(Update, (keep_stages, drive_stages).chain().in_set(Step::Show));
}

#[derive(Component)]
pub struct Stage {
    pub land: Land,
    pub is_twin: bool,
    dials: Dials,
    materials: [Handle<Diorama>; 3],
}

/// A mesh whose pieces all hang on one dial, so that it need not be drawn while that reads zero.
#[derive(Component)]
struct Part(Dial);

/// Keeps one stage for each story.
fn keep_stages(
    mut commands: Commands,
    stories: Res<Stories>,
    stages: Query<(Entity, &Stage)>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<Diorama>>,
) {
    for (is_twin, story) in [(false, Some(&stories.main)), (true, stories.twin.as_ref())] {
        let staged = stages.iter().find(|(_, stage)| stage.is_twin == is_twin);
        if staged.map(|(_, stage)| stage.land.seed()) == story.map(|story| story.founding.seed) {
            continue;
        }
        if let Some((entity, _)) = staged {
            commands.entity(entity).despawn();
        }
        let Some(story) = story else { continue };
        let land = Land::new(story.founding.seed);
        let layers = Layer::ALL.map(|layer| materials.add(Diorama { scene: default(), layer }));
        let mut stage = commands.spawn((
            Transform::from_translation(if is_twin { TWIN_OFFSET } else { Vec3::ZERO }),
            Visibility::default(),
        ));
        for ((layer, dial), vertices) in sculpt_all(&land, is_twin).into_parts() {
            let (mesh, material) = (meshes.add(material::mesh(&vertices)), layers[layer as usize].clone());
            stage.with_child((Part(dial), Mesh3d(mesh), MeshMaterial3d(material), NoFrustumCulling));
        }
        stage.insert(Stage { land, is_twin, dials: target(story), materials: layers });
    }
}

fn sculpt_all(land: &Land, is_twin: bool) -> Sculpture<'_> {
    let mut sculpture = Sculpture::new(land);
    island::sculpt(&mut sculpture);
    for side in crate::world::CivId::all(2) {
        sculpture.side = side;
        realm::sculpt(&mut sculpture);
        effects::sculpt(&mut sculpture);
    }
    // Last, so that a twin, which shares its parent's sky, draws the same dice for all else.
    if !is_twin {
        island::sculpt_sky(&mut sculpture);
    }
    sculpture
}

fn drive_stages(
    time: Res<Time>,
    quality: Res<Quality>,
    stories: Res<Stories>,
    mut clock: ResMut<Clock>,
    mut stages: Query<(&mut Stage, &Children)>,
    mut parts: Query<(&Part, &mut Visibility)>,
    mut materials: ResMut<Assets<Diorama>>,
) {
    clock.advance(time.delta_secs());
    for (mut stage, children) in &mut stages {
        let Some(story) = stories.get(stage.is_twin) else { continue };
        stage.dials.ease_toward(&target(story), 1.0 - (-time.delta_secs() / EASING_SECONDS).exp());
        let scene = lighting::scene(&stage.dials, &clock, quality.glow());
        for handle in &stage.materials {
            if let Some(mut material) = materials.get_mut(handle) {
                material.scene = scene.clone();
            }
        }
        let mut parts = parts.iter_many_mut(children);
        while let Some((part, mut visibility)) = parts.fetch_next() {
            visibility.set_if_neq(if stage.dials[part.0] > 0.0 {
                Visibility::Inherited
            } else {
                Visibility::Hidden
            });
        }
    }
}

/// The year on show, and on top of it what is happening at this instant.
fn target(story: &Story) -> Dials {
    let mut target = dials(&story.founding.scenario, story.shown());
    for civ in story.founding.scenario.civs().filter(|_| story.is_live()) {
        target[Gauge::Thinking.of(civ)] = story.status.thinking[civ.index()].into();
        if story.pending.iter().any(|queued| queued.command.to.contains(&civ)) {
            target[Gauge::Decree.of(civ)] = 1.0;
        }
    }
    target
}
