//! Renders one picture of a year, or of one of its beats.

use anyhow::anyhow;
use gilded_void_core::world::CivId;

use super::camera::{DirectorOrbit, Orbit};
use super::diorama::DioramaClock;
use super::island::IslandLayout;
use super::offscreen::{OffscreenRenderer, png};
use super::panels::UiState;
use super::stage::camera::shot;
use super::stage::{SceneKind, Stage};
use super::world_view::Playback;
use super::{Quality, WorldLink};

/// How far into its beat a picture is taken.
const STILL_SHARE: f32 = 0.56;

pub struct StillOptions {
    pub size: (u32, u32),
    pub has_panels: bool,
    pub quality: Quality,
    /// From 0 to 24.
    pub hour: f32,
    pub close_on: Option<CivId>,
    pub scene: Option<SceneKind>,
}

/// Draws `link.opening` and returns the bytes of a PNG file.
pub fn render_still(link: WorldLink, still: &StillOptions) -> anyhow::Result<Vec<u8>> {
    let layout = IslandLayout::for_realms(link.opening.present.world.realms.len());
    let stage = Stage::of(&link.founding, &link.opening);
    let beat = still.scene.map(|scene| stage.find(scene, still.close_on)).transpose();
    let beat = beat.map_err(|reason| anyhow!("{reason}. Choose another scene, or another year with --at"))?;
    let mut renderer = OffscreenRenderer::new(
        link,
        still.size,
        Some(still.quality),
        UiState::for_offscreen(still.has_panels),
    )?;
    renderer.world().insert_resource(DioramaClock { seconds: 20.0, hour: still.hour, season: 0.0 });
    renderer
        .world()
        .insert_resource(still.close_on.map_or_else(Orbit::default, |civ| Orbit::close_on(layout, civ)));
    if let Some(index) = beat {
        let mut playback = renderer.world().resource_mut::<Playback>();
        playback.stage = stage;
        playback.stage.freeze(index, STILL_SHARE);
        let orbit = playback.stage.current().map(|(beat, elapsed)| shot(&playback.main, beat, elapsed));
        renderer.world().insert_resource(DirectorOrbit(orbit));
    }
    renderer.settle()?;
    png(renderer.image()?)
}
