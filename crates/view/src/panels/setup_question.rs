//! Draws the engine's question about which models to use or to download.

use bevy::platform::time::Instant;

use bevy_egui::egui::{Align2, Area, Button, Context, Id, Order, RichText, ScrollArea};

use super::{PanelContext, theme};
use crate::palette::ink;

const WIDTH: f32 = 470.0;

pub fn show(ctx: &Context, panel: &PanelContext) {
    let Some(question) = &panel.view().status.question else { return };
    let area =
        Area::new(Id::new("setup question")).order(Order::Foreground).anchor(Align2::CENTER_CENTER, [0.0; 2]);
    area.default_size(ctx.viewport_rect().size()).show(ctx, |ui| {
        theme::glass().fill(ink::PANE).inner_margin(16).show(ui, |ui| {
            ui.set_width(WIDTH);
            ui.label(theme::world_text(&question.text).color(ink::GOLD));
            ScrollArea::vertical().max_height(ctx.viewport_rect().height() - 160.0).show(ui, |ui| {
                for (index, option) in question.options.iter().enumerate() {
                    ui.add_space(6.0);
                    let button =
                        Button::new(&option.label).selected(index == 0).min_size([WIDTH, 26.0].into());
                    if ui.add(button).clicked() {
                        // This fails only if the engine has already gone on.
                        let _ = question.answer.send(index);
                    }
                    ui.label(RichText::new(&option.detail).color(ink::MUTED));
                }
            });
            ui.add_space(6.0);
            let left = question.until.saturating_duration_since(Instant::now()).as_secs();
            ui.label(theme::small_text(format!(
                "With no answer in {left} s, the program decides. Worlds can change it later."
            )));
        });
    });
}
