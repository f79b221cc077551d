//! Draws the layout for a phone. The panels span the screen, and a realm's card opens on a tap.

use bevy_egui::egui::{Align, Button, Context, Label, Layout, Rect};
use gilded_void_text::clip;

use super::{
    PanelContext, banners, dock, hints, map_labels, realm_card, scene_strip, settings_menu, theme, timeline,
    top_bar,
};
use crate::palette::ink;

const GAP: f32 = 4.0;
const BAR_HEIGHT: f32 = 42.0;
const CARD_WIDTH: f32 = 240.0;
/// Its lines wrap more on an upright screen.
const UPRIGHT_STRIP_HEIGHT: f32 = 170.0;

/// Returns the space that is left for the island.
pub fn show(ctx: &Context, panel: &mut PanelContext, screen: Rect) -> Rect {
    let (mut rest, is_upright) = (screen.shrink(GAP), screen.height() > screen.width());
    let mut from_top = |height: f32| {
        let rect = rest.with_max_y(rest.top() + height);
        rest = rest.with_min_y(rect.bottom() + GAP);
        rect
    };
    let (top_bar, realms) = match (from_top(BAR_HEIGHT), is_upright) {
        (bar, true) => (bar, from_top(BAR_HEIGHT)),
        (bar, false) => {
            (bar.with_max_x(bar.center().x - GAP / 2.0), bar.with_min_x(bar.center().x + GAP / 2.0))
        }
    };
    let mut from_bottom = |height: f32| {
        let rect = rest.with_min_y(rest.bottom() - height);
        rest = rest.with_max_y(rect.top() - GAP);
        rect
    };
    let has_page = panel.ui_state.tab.is_some();
    let timeline = from_bottom(BAR_HEIGHT);
    let dock = from_bottom(if has_page { 0.45 * screen.height() } else { dock::height(panel, screen) });
    let strip =
        (!has_page).then(|| from_bottom(if is_upright { UPRIGHT_STRIP_HEIGHT } else { scene_strip::HEIGHT }));
    if !panel.ui_state.hidden {
        map_labels::show(ctx, panel, rest);
        controls(ctx, panel, top_bar);
        realm_buttons(ctx, panel, realms);
        strip.into_iter().for_each(|rect| scene_strip::show(ctx, panel, rect));
        dock::show(ctx, panel, dock);
        timeline::show(ctx, panel, timeline);
        match panel.ui_state.open_card {
            Some(civ) => realm_card::show(ctx, panel, civ, rest.with_max_x(rest.left() + CARD_WIDTH), true),
            None if is_upright && !has_page => hints::show(ctx, panel, rest),
            None => {}
        }
    }
    banners::show(ctx, panel, if is_upright { rest } else { screen });
    rest
}

fn controls(ctx: &Context, panel: &mut PanelContext, rect: Rect) {
    theme::panel(ctx, "top bar", rect, |ui, height| {
        ui.spacing_mut().interact_size.y = height;
        ui.horizontal_centered(|ui| {
            ui.label(
                theme::world_text(format!("Year {}", panel.view().shown().tick()))
                    .size(19.0)
                    .color(ink::GOLD),
            );
            top_bar::speed(ui, panel);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| settings_menu::show(ui, panel));
        });
    });
}

fn realm_buttons(ctx: &Context, panel: &mut PanelContext, rect: Rect) {
    theme::panel(ctx, "realms", rect, |ui, height| {
        let scenario = panel.view().scenario();
        ui.spacing_mut().interact_size.y = height;
        ui.horizontal_centered(|ui| {
            for civ in scenario.civs() {
                let name =
                    if scenario.realms.len() <= 2 { clip(scenario.name_of(civ), 9) } else { String::new() };
                let label =
                    theme::world_text(format!("{} {name}", theme::emblem(civ)).trim()).color(ink::realm(civ));
                let is_open = panel.ui_state.open_card == Some(civ);
                if ui.add(Button::new(label).selected(is_open)).clicked() {
                    panel.ui_state.open_card = (!is_open).then_some(civ);
                }
            }
            let summary = Label::new(theme::small_text(panel.view().shown().model_summary())).truncate();
            ui.add(summary);
        });
    });
}
