//! Draws the layout for capture: large text, the rulers, the scene and the ballot, with no controls.

use bevy_egui::egui::{Align, Context, Label, Layout, Rect, RichText, Ui};
use gilded_void_core::history::ruler_of;
use gilded_void_core::world::CivId;
use gilded_void_text::grouped;

use super::usual_layout::PanelLayout;
use super::{PanelContext, banners, chat_vote, scene_strip, theme};
use crate::actors::ruler_likeness;
use crate::palette::ink;
use crate::wording::steadiness;

/// As a multiple of the usual size. It can be read in a stream that is watched on a phone.
pub const TEXT_SIZE: f32 = 1.5;
const ROSTER_WIDTH: f32 = 196.0;

/// Returns the space that is left for the island.
pub fn show(ctx: &Context, panel: &mut PanelContext, screen: Rect) -> Rect {
    let inner = screen.shrink(PanelLayout::GAP);
    let strip = inner.with_min_y(inner.bottom() - scene_strip::HEIGHT);
    let above = inner.with_max_y(strip.top() - PanelLayout::GAP);
    if !panel.ui_state.hidden {
        theme::panel(ctx, "roster", above.with_max_x(above.left() + ROSTER_WIDTH), |ui, _| {
            ui.horizontal(|ui| {
                ui.label(
                    RichText::new(format!("Year {}", panel.view().shown().tick())).heading().color(ink::GOLD),
                );
                if !panel.playback.is_playing() {
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label("Paused"));
                }
            });
            let recording = if panel.view().is_recording { "A recording · " } else { "" };
            ui.label(theme::small_text(format!("{recording}{}", panel.view().shown().model_summary())));
            panel.view().scenario().civs().for_each(|civ| realm(ui, panel, civ));
        });
        scene_strip::show(ctx, panel, strip);
        chat_vote::show(ctx, panel, above);
    }
    banners::show(ctx, panel, above);
    above
}

fn realm(ui: &mut Ui, panel: &mut PanelContext, civ: CivId) {
    let (view, crown) = (panel.view(), panel.crown(civ));
    // Until the year's scenes are over, its figures would give them away.
    let world = if panel.playback.stage.seconds_left() > 0.0 {
        &view.shown().last_world
    } else {
        &view.shown().present.world
    };
    let (ruler, realm) =
        (ruler_of(view.scenario(), civ, view.shown().present.world.realm(civ)), world.realm(civ));
    ui.horizontal(|ui| {
        panel.ui_state.portraits.show(ui, ruler_likeness(view, &panel.playback.stage, civ), 36.0, true);
        ui.vertical(|ui| {
            ui.add(Label::new(theme::world_text(ruler).size(13.0).color(ink::realm(civ))).truncate());
            let state = if realm.fallen.is_some() { "Fallen" } else { steadiness(view.scenario(), realm) };
            ui.label(theme::small_text(format!(
                "{} people · {state} {crown}",
                grouped(realm.population.into())
            )));
        });
    });
}
