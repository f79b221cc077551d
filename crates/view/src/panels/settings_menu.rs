//! Draws the Settings menu.

use bevy_egui::egui::containers::menu::{MenuButton, MenuConfig};
use bevy_egui::egui::{PopupCloseBehavior, Slider, Ui};

use super::{PanelContext, UiAction};
use crate::Quality;

const TEXT_SIZES: [(f32, &str); 4] = [(0.85, "small"), (1.0, "usual"), (1.15, "large"), (1.3, "largest")];

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let stays_open = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::new("Settings").config(stays_open).ui(ui, |ui| {
        ui.horizontal(|ui| {
            ui.label("Quality");
            // WebGL2 lacks what the highest needs.
            for quality in
                Quality::ALL.into_iter().filter(|it| panel.playback.main.is_local() || *it != Quality::High)
            {
                if ui.selectable_label(panel.quality == quality, quality.name()).clicked() {
                    panel.actions.push(UiAction::Quality(quality));
                }
            }
        });
        let settings = &mut panel.ui_state.settings;
        ui.horizontal(|ui| {
            ui.label("Text");
            TEXT_SIZES
                .into_iter()
                .for_each(|(size, name)| drop(ui.selectable_value(&mut settings.text_size, size, name)));
        });
        ui.horizontal(|ui| {
            ui.label("Volume");
            ui.add(Slider::new(&mut settings.volume, 0.0..=1.0).show_value(false));
            ui.checkbox(&mut settings.is_muted, "Mute (M)");
        });
        ui.separator();
        ui.checkbox(&mut settings.follows_scenes, "The camera follows the scenes");
        ui.checkbox(&mut settings.reduces_motion, "Reduce motion");
        ui.checkbox(&mut settings.is_for_research, "Researcher's view")
            .on_hover_text("Shows drift, lean, the indicators, the actions' names and the laws' numbers");
        if ui.button("Show the hints again").clicked() {
            settings.hints_seen.clear();
        }
    });
}
