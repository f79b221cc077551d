//! The Record button, the Film menu, and a film's progress.

use bevy_egui::egui::{Button, RichText, Ui};
use egui_phosphor::regular as icon;

use super::{Board, Intent, theme};
use crate::view::film::{Capture, Filming};
use crate::view::palette::ink;

/// For a right-to-left layout.
pub fn buttons(ui: &mut Ui, board: &mut Board) {
    let studio = &mut board.desk.studio;
    let can_film = studio.filming.is_none() && board.stories.main.live.year.is_some();
    ui.menu_button("Film", |ui| {
        for (label, key, is_enabled, capture) in [
            ("Make a film of this world", "", can_film, Capture::Film),
            ("Save a screenshot", "P", true, Capture::Screenshot),
            ("Give the director the camera", "C", true, Capture::Direct),
        ] {
            if ui.add_enabled(is_enabled, Button::new(label).shortcut_text(key)).clicked() {
                board.intents.push(Intent::Capture(capture));
            }
        }
        let mut is_welcome = !studio.is_director_barred;
        ui.checkbox(&mut is_welcome, "The director takes an idle camera");
        studio.is_director_barred = !is_welcome;
    });
    let label = match studio.recording_since.map(|since| since.elapsed().as_secs()) {
        Some(seconds) => RichText::new(format!("{} Stop {}:{:02}", icon::STOP, seconds / 60, seconds % 60))
            .color(ink::DANGER),
        None => RichText::new(format!("{} Record", icon::RECORD)),
    };
    if ui.button(label).on_hover_text("Record what the window shows (V)").clicked() {
        board.intents.push(Intent::Capture(Capture::ToggleRecording));
    }
}

pub fn progress(ui: &mut Ui, board: &mut Board, filming: Filming) {
    ui.label("Making a film of this world");
    theme::meter(ui, filming.share, ink::GOLD);
    ui.horizontal(|ui| {
        if ui.button("Cancel").clicked() {
            board.intents.push(Intent::Capture(Capture::CancelFilm));
        }
        ui.label(theme::aside(match filming.left {
            Some(left) => format!("About {} left", indicatif::HumanDuration(left)),
            None => "Choosing the scenes".into(),
        }));
    });
}
