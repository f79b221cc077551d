//! The tabs under the island.

use bevy_egui::egui::{Align, Context, Layout, Rect};
use egui_phosphor::regular as icon;

use super::{Board, Tab, ancestors, chronicle, decrees, mind, plots, theme};

pub fn height(board: &Board, screen: Rect) -> f32 {
    match board.desk.tab {
        None => 37.0,
        Some(_) if board.desk.dock_is_tall => screen.height() * 0.55,
        Some(Tab::Drift | Tab::Mind) => screen.height() * 0.3,
        Some(_) => screen.height() * 0.215,
    }
}

pub fn show(ctx: &Context, board: &mut Board, rect: Rect) {
    theme::panel(ctx, "dock", rect, |ui, height| {
        ui.set_height(height);
        let open = board.desk.tab;
        ui.horizontal(|ui| {
            for tab in Tab::ALL {
                if ui.selectable_label(open == Some(tab), tab.name()).clicked() {
                    board.desk.tab = Some(tab).filter(|tab| open != Some(*tab));
                }
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let arrow = if board.desk.dock_is_tall { icon::CARET_DOWN } else { icon::CARET_UP };
                if open.is_some()
                    && !board.desk.is_picture
                    && ui.small_button(arrow).on_hover_text("Taller or shorter").clicked()
                {
                    board.desk.dock_is_tall ^= true;
                }
                match open {
                    Some(Tab::Drift) => board.desk.chart.pick(ui),
                    Some(Tab::Mind) => mind::pick(ui, board),
                    _ => {}
                }
            });
        });
        match open {
            Some(Tab::Chronicle) => chronicle::show(ui, board),
            Some(Tab::Drift) => plots::show(ui, board),
            Some(Tab::Decrees) => decrees::show(ui, board),
            Some(Tab::Ancestors) => ancestors::show(ui, board),
            Some(Tab::Mind) => mind::show(ui, board),
            None => {}
        }
    });
}
