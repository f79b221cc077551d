//! Draws the Record button, the Film menu and a film's progress.

use bevy_egui::egui::{Button, RichText, Ui};
use egui_phosphor::regular as icon;

use super::{PanelContext, UiAction, theme};
use crate::film::{CaptureAction, FilmProgress};
use crate::palette::ink;

/// For a right-to-left layout.
pub fn buttons(ui: &mut Ui, panel: &mut PanelContext) {
    let capture = &mut panel.ui_state.capture;
    let can_film = capture.film_progress.is_none() && panel.playback.main.live.year.is_some();
    ui.menu_button("Film", |ui| {
        for (label, key, is_enabled, action) in [
            ("Make a film of this world", "", can_film, CaptureAction::Film),
            ("Save a screenshot", "P", true, CaptureAction::Screenshot),
            ("Give the director the camera", "C", true, CaptureAction::Direct),
        ] {
            if ui.add_enabled(is_enabled, Button::new(label).shortcut_text(key)).clicked() {
                panel.actions.push(UiAction::Capture(action));
            }
        }
        let mut is_enabled = !capture.is_idle_camera_disabled;
        ui.checkbox(&mut is_enabled, "The director takes an idle camera");
        capture.is_idle_camera_disabled = !is_enabled;
    });
    let label = match capture.recording_since.map(|since| since.elapsed().as_secs()) {
        Some(seconds) => RichText::new(format!("{} Stop {}:{:02}", icon::STOP, seconds / 60, seconds % 60))
            .color(ink::DANGER),
        None => RichText::new(format!("{} Record", icon::RECORD)),
    };
    if ui.button(label).on_hover_text("Record what the window shows (V)").clicked() {
        panel.actions.push(UiAction::Capture(CaptureAction::ToggleRecording));
    }
}

pub fn progress(ui: &mut Ui, panel: &mut PanelContext, film_progress: FilmProgress) {
    ui.label("Making a film of this world");
    theme::meter(ui, film_progress.share, ink::GOLD);
    ui.horizontal(|ui| {
        if ui.button("Cancel").clicked() {
            panel.actions.push(UiAction::Capture(CaptureAction::CancelFilm));
        }
        ui.label(theme::small_text(match film_progress.left {
            Some(left) => format!("About {} left", indicatif::HumanDuration(left)),
            None => "Choosing the scenes".into(),
        }));
    });
}
