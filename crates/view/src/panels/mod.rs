//! Draws the panels. Each is a function that reads a [`PanelContext`] and asks for changes with
//! [`UiAction`]s, so all of them can be drawn and tested without Bevy.

mod ancestors;
mod banners;
mod capture_controls;
mod card_measures;
mod chat_vote;
mod chronicle;
mod close_look;
mod compact_layout;
mod decree_box;
mod decrees;
mod dock;
mod eras;
mod film_overlay;
mod fonts;
mod hints;
mod houses;
mod letters;
mod map_labels;
mod mind;
mod plot_choice;
mod plots;
mod portraits;
mod prayer;
mod provenance_inspector;
mod realm_card;
mod recap;
mod scene_strip;
mod settings_menu;
mod setup_question;
mod shortcuts;
mod stream_layout;
mod theme;
mod timeline;
mod top_bar;
mod ui_state;
mod usual_layout;
mod what_if;
mod world_chooser;

#[cfg(test)]
mod tests;

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;
use bevy_egui::egui::{self, Pos2, pos2};
use bevy_egui::{EguiContexts, EguiPlugin, EguiPostUpdateSet, EguiPrimaryContextPass};

pub use capture_controls::{CaptureAction, FilmProgress};
pub use film_overlay::{Caption, CaptionStyle, FilmOverlay};
pub use ui_state::{Tab, UiState};

use gilded_void_core::history::Command;
use gilded_void_core::world::{CivId, MAX_REALMS, Tick};

use super::actors::{Hotspot, Hotspots};
use super::realm::KEEP_HEIGHT;
use super::stage::BeatKind;
use super::world_view::{Playback, Speed, WorldView};
use super::{FrameSet, OpenWorldRequest, Quality};

pub fn plugin(app: &mut App) {
    app.add_plugins(EguiPlugin::default())
        .init_resource::<UiState>()
        .add_systems(EguiPrimaryContextPass, show.in_set(FrameSet::Panels));
    // Otherwise a letter that is new to the font atlas may be missing for a frame.
    app.configure_sets(PostUpdate, AssetEventSystems.after(EguiPostUpdateSet::PostProcessOutput));
}

/// What a panel asks for.
#[derive(Message, Debug, Clone, PartialEq)]
pub enum UiAction {
    TogglePlay,
    Speed(Speed),
    /// [`Tick::LAST`] returns to the live year.
    Seek(Tick),
    SkipBeat,
    /// Plays one of the year's beats again.
    Encore(usize),
    Command(Command),
    Silence,
    /// Forks a twin from the year shown, with an optional command.
    Fork(Option<Command>),
    CloseTwin,
    Open(OpenWorldRequest),
    Quality(Quality),
    Capture(CaptureAction),
    /// Turns the idle camera on now.
    Direct,
}

/// The state that the panels read in one frame, and the actions that they emit.
struct PanelContext<'a> {
    playback: &'a Playback,
    ui_state: &'a mut UiState,
    quality: Quality,
    anchors: ScreenAnchors,
    actions: Vec<UiAction>,
}

impl<'a> PanelContext<'a> {
    fn view(&self) -> &'a WorldView {
        &self.playback.main
    }

    fn offers_commands(&self) -> bool {
        !self.ui_state.is_offscreen && self.view().takes_commands()
    }

    /// Sends a command in the live year, and forks the world with it in a past one.
    fn command_or_fork(&mut self, command: Command) {
        let is_live = self.view().is_live();
        self.actions.push(if is_live { UiAction::Command(command) } else { UiAction::Fork(Some(command)) });
    }

    /// An icon for the realm that holds the throne, and nothing for the others.
    fn crown(&self, civ: CivId) -> &'static str {
        if self.throne() == Some(civ) { egui_phosphor::regular::CROWN } else { "" }
    }

    /// Who holds the throne, as far as the stage has told.
    fn throne(&self) -> Option<CivId> {
        let shown = self.view().shown();
        let is_untold = |civ: &CivId| self.playback.stage.awaits(*civ, |kind| kind == BeatKind::Throne);
        if shown.present.world.throne.iter().any(is_untold) {
            shown.last_world.throne
        } else {
            shown.present.world.throne
        }
    }
}

/// Where things on the island are on the screen, if they are in front of the camera.
#[derive(Default)]
struct ScreenAnchors {
    keeps: [Option<Pos2>; MAX_REALMS],
    /// Each with how many points one unit of the island covers there.
    hotspots: Vec<(Hotspot, Pos2, f32)>,
    /// The sky over the island, and over its twin.
    skies: [Option<Pos2>; 2],
}

fn show(
    mut contexts: EguiContexts,
    playback: Res<Playback>,
    (quality, hotspots): (Res<Quality>, Res<Hotspots>),
    camera: Single<(&Camera, &Transform)>,
    mut ui_state: ResMut<UiState>,
    mut actions: MessageWriter<UiAction>,
) -> Result {
    let ctx = contexts.ctx_mut()?;
    let (screen, eye) = (ctx.viewport_rect(), GlobalTransform::from(*camera.1));
    let project = |point: Vec3| {
        let ndc = camera.0.world_to_ndc(&eye, point).filter(|ndc| ndc.z > 0.0)?;
        Some(pos2((ndc.x + 1.0) / 2.0 * screen.width(), (1.0 - ndc.y) / 2.0 * screen.height()))
    };
    let over = |spot: Vec2, height: f32| project(vec3(spot.x, height, spot.y));
    let island = playback.main.layout();
    let mut anchors = ScreenAnchors {
        skies: [Vec3::ZERO, island.twin_offset()].map(|origin| project(origin + vec3(0.0, 38.0, -12.0))),
        ..default()
    };
    for side in island.sides() {
        anchors.keeps[side.index()] = over(island.sites(side).town, KEEP_HEIGHT);
    }
    for (hotspot, point) in &hotspots.0 {
        let seen = project(*point).zip(project(*point + *eye.up()));
        anchors.hotspots.extend(seen.map(|(at, above)| (*hotspot, at, at.distance(above))));
    }
    actions.write_batch(draw(
        ctx,
        PanelContext {
            playback: &playback,
            ui_state: &mut ui_state,
            quality: *quality,
            anchors,
            actions: Vec::new(),
        },
    ));
    Ok(())
}

fn draw(ctx: &egui::Context, mut panel: PanelContext) -> Vec<UiAction> {
    let text_size =
        if panel.ui_state.is_stream { stream_layout::TEXT_SIZE } else { panel.ui_state.settings.text_size };
    let is_compact = !panel.view().is_local() && theme::is_small_screen(ctx);
    // Fonts take effect a frame after they are set.
    if !theme::is_ready(ctx, panel.ui_state.is_offscreen, text_size, is_compact) {
        return Vec::new();
    }
    let screen = ctx.viewport_rect();
    if let Some(overlay) = &panel.ui_state.overlay {
        let island_area = film_overlay::show(ctx, &panel, overlay);
        panel.ui_state.record_layout(ctx, island_area);
        return Vec::new();
    }
    shortcuts::handle_keys(ctx, &mut panel);
    let island_area = match panel.ui_state.is_stream {
        true => stream_layout::show(ctx, &mut panel, screen),
        false if is_compact => compact_layout::show(ctx, &mut panel, screen),
        false => usual_layout::show(ctx, &mut panel, screen),
    };
    decree_box::show(ctx, &mut panel, screen);
    close_look::show(ctx, &mut panel);
    provenance_inspector::show(ctx, &mut panel);
    setup_question::show(ctx, &panel);
    world_chooser::show(ctx, &mut panel);
    shortcuts::show_help(ctx, &mut panel);
    let island_area = if panel.ui_state.hidden { screen.shrink2(screen.size() * 0.04) } else { island_area };
    panel.ui_state.record_layout(ctx, island_area);
    panel.actions
}
