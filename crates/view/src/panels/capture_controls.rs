//! Draws the Record button, the Film menu and a film's progress.

use std::time::Duration;

use bevy::platform::time::Instant;
use bevy_egui::egui::{Button, RichText, Ui};
use egui_phosphor::regular as icon;
use gilded_void_text::counted;

use super::{PanelContext, UiAction, theme};

use crate::palette::ink;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaptureAction {
    Screenshot,
    ToggleRecording,
    Film,
    CancelFilm,
    /// Pins the scene for the next film, or unpins it.
    Pin,
}

/// The capture state that the panels show.
#[derive(Default)]
pub struct CaptureStatus {
    pub recording_since: Option<Instant>,
    pub film_progress: Option<FilmProgress>,
    pub is_idle_camera_disabled: bool,
    pub has_voice: bool,
}

/// How far a film has come.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct FilmProgress {
    pub share: f32,
    pub left: Option<Duration>,
}

/// For a right-to-left layout.
pub fn buttons(ui: &mut Ui, panel: &mut PanelContext) {
    let capture = &mut panel.ui_state.capture;
    let can_film = capture.film_progress.is_none() && panel.playback.main.live.year.is_some();
    ui.menu_button("Film", |ui| {
        for (label, key, is_enabled, action) in [
            ("Make a film of this world", "", can_film, UiAction::Capture(CaptureAction::Film)),
            ("Pin this scene for the film", "K", can_film, UiAction::Capture(CaptureAction::Pin)),
            ("Save a screenshot", "P", true, UiAction::Capture(CaptureAction::Screenshot)),
            ("Give the director the camera", "C", true, UiAction::Direct),
        ] {
            if ui.add_enabled(is_enabled, Button::new(label).shortcut_text(key)).clicked() {
                panel.actions.push(action);
            }
        }
        let mut is_enabled = !capture.is_idle_camera_disabled;
        ui.checkbox(&mut is_enabled, "The director takes an idle camera");
        capture.is_idle_camera_disabled = !is_enabled;
        ui.checkbox(&mut capture.has_voice, "Read the film aloud")
            .on_hover_text("The voices are a download of 240 MB");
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
            Some(left) if left.as_secs() < 90 => {
                format!("About {} left", counted(left.as_secs() as usize, "second"))
            }
            Some(left) => format!("About {} left", counted((left.as_secs() as usize + 30) / 60, "minute")),
            None => "Choosing the scenes".into(),
        }));
    });
}
