//! Draws the tabs under the island.

use bevy_egui::egui::{Align, Context, Layout, Rect};
use egui_phosphor::regular as icon;

use super::{PanelContext, Tab, ancestors, chronicle, decrees, letters, mind, plots, theme};

pub fn height(panel: &PanelContext, screen: Rect) -> f32 {
    match panel.ui_state.tab {
        None => 37.0,
        Some(_) if panel.ui_state.dock_is_tall => screen.height() * 0.55,
        Some(Tab::Letters | Tab::Drift | Tab::Mind) => screen.height() * 0.3,
        Some(_) => screen.height() * 0.215,
    }
}

pub fn show(ctx: &Context, panel: &mut PanelContext, rect: Rect) {
    theme::panel(ctx, "dock", rect, |ui, height| {
        ui.set_height(height);
        let open = panel.ui_state.tab;
        ui.horizontal(|ui| {
            for tab in Tab::ALL {
                if ui.selectable_label(open == Some(tab), tab.name()).clicked() {
                    panel.ui_state.tab = Some(tab).filter(|tab| open != Some(*tab));
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let arrow = if panel.ui_state.dock_is_tall { icon::CARET_DOWN } else { icon::CARET_UP };
                if open.is_some()
                    && !panel.ui_state.is_offscreen
                    && ui.small_button(arrow).on_hover_text("Taller or shorter").clicked()
                {
                    panel.ui_state.dock_is_tall ^= true;
                }
                match open {
                    Some(Tab::Drift) => panel.ui_state.plot_choice.pick(ui),
                    Some(Tab::Mind) => mind::pick(ui, panel),
                    _ => {}
                }
            });
        });
        match open {
            Some(Tab::Chronicle) => chronicle::show(ui, panel),
            Some(Tab::Letters) => letters::show(ui, panel),
            Some(Tab::Drift) => plots::show(ui, panel),
            Some(Tab::Decrees) => decrees::show(ui, panel),
            Some(Tab::Ancestors) => ancestors::show(ui, panel),
            Some(Tab::Mind) => mind::show(ui, panel),
            None => {}
        }
    });
}
