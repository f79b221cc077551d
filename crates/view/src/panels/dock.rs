//! Draws the tabs under the island. Their row is at the bottom, so that it stays put whichever is open.

use bevy_egui::egui::{Align, Context, Layout, Rect, Ui, UiBuilder};
use egui_phosphor::regular as icon;

use super::{PanelContext, Tab, ancestors, chronicle, decrees, houses, letters, mind, plots, theme};

const ROW_HEIGHT: f32 = 21.0;
/// What the tabs need with their usual spacing.
const ROW_WIDTH: f32 = 450.0;

pub fn height(panel: &PanelContext, screen: Rect) -> f32 {
    match panel.ui_state.tab {
        None => 37.0,
        Some(_) if panel.ui_state.dock_is_tall => screen.height() * 0.55,
        Some(_) => screen.height() * 0.3,
    }
}

pub fn show(ctx: &Context, panel: &mut PanelContext, rect: Rect) {
    theme::panel(ctx, "dock", rect, |ui, height| {
        ui.set_height(height);
        let (page, row) = ui.max_rect().split_top_bottom_at_y(ui.max_rect().top() + height - ROW_HEIGHT);
        if let Some(tab) = panel.ui_state.tab {
            let mut ui = ui.new_child(UiBuilder::new().max_rect(page.with_max_y(page.bottom() - 4.0)));
            ui.set_clip_rect(page.expand2([4.0, 0.0].into()));
            show_page(&mut ui, panel, tab);
        }
        tabs(
            &mut ui.new_child(UiBuilder::new().max_rect(row).layout(Layout::left_to_right(Align::Center))),
            panel,
        );
    });
}

fn tabs(ui: &mut Ui, panel: &mut PanelContext) {
    let open = panel.ui_state.tab;
    let is_narrow = ui.available_width() < ROW_WIDTH;
    if is_narrow {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (0.0, 3.0);
    }
    for tab in Tab::ALL {
        if ui.selectable_label(open == Some(tab), tab.name()).clicked() {
            panel.ui_state.tab = Some(tab).filter(|tab| open != Some(*tab));
        }
    }
    if open.is_some() && !is_narrow && !panel.ui_state.is_offscreen {
        let arrow = if panel.ui_state.dock_is_tall { icon::CARET_DOWN } else { icon::CARET_UP };
        let button = ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.small_button(arrow)).inner;
        panel.ui_state.dock_is_tall ^= button.on_hover_text("Taller or shorter").clicked();
    }
}

fn show_page(ui: &mut Ui, panel: &mut PanelContext, tab: Tab) {
    let pick: Option<fn(&mut Ui, &mut PanelContext)> = match tab {
        Tab::Drift => Some(|ui, panel| panel.ui_state.plot_choice.pick(ui)),
        Tab::Houses => Some(houses::pick),
        Tab::Mind => Some(mind::pick),
        _ => None,
    };
    if let Some(pick) = pick {
        // On a phone the choices need a second row.
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center).with_main_wrap(true), |ui| pick(ui, panel))
        });
    }
    match tab {
        Tab::Chronicle => chronicle::show(ui, panel),
        Tab::Letters => letters::show(ui, panel),
        Tab::Houses => houses::show(ui, panel),
        Tab::Drift => plots::show(ui, panel),
        Tab::Decrees => decrees::show(ui, panel),
        Tab::Ancestors => ancestors::show(ui, panel),
        Tab::Mind => mind::show(ui, panel),
    }
}
