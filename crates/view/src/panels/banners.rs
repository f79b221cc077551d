//! Draws the banners, which show even with the panels hidden: prayers, failures, outages, progress and
//! toasts.

use std::time::Duration;

use bevy_egui::egui::{Align2, Area, Color32, Context, Id, Order, Rect, RichText, Stroke, Ui};
use egui_phosphor::regular as icon;
use gilded_void_core::history::EnginePhase;

use super::world_chooser::WorldChooser;
use super::{PanelContext, capture_controls, prayer, theme};
use crate::palette::ink;

const WIDTH: f32 = 460.0;

pub fn show(ctx: &Context, panel: &mut PanelContext, island_area: Rect) {
    let reading_time = |text: &str| Duration::from_millis(3_000 + 55 * text.len() as u64);
    panel.ui_state.toasts.retain(|(text, since)| since.elapsed() < reading_time(text));
    let area =
        Area::new(Id::new("banners")).order(Order::Foreground).pivot(Align2::CENTER_BOTTOM).fade_in(false);
    area.fixed_pos(island_area.shrink(4.0).center_bottom()).show(ctx, |ui| {
        for (text, _) in &panel.ui_state.toasts {
            banner(ui, ink::OLD_GOLD, |ui| drop(ui.label(text)));
        }
        errors(ui, panel);
        if let Some(film_progress) = panel.ui_state.capture.film_progress {
            banner(ui, ink::OLD_GOLD, |ui| capture_controls::progress(ui, panel, film_progress));
        }
        let view = panel.playback.waiting.as_ref().unwrap_or(panel.view());
        let is_voted_on = panel.ui_state.audience.as_ref().is_some_and(|audience| audience.ballot.is_some());
        match &view.status.phase {
            Some(EnginePhase::Downloading { what, done, total }) => {
                banner(ui, ink::OLD_GOLD, |ui| download(ui, what, *done, *total))
            }
            Some(EnginePhase::Loading { what }) => banner(ui, ink::OLD_GOLD, |ui| {
                ui.horizontal_wrapped(|ui| (ui.spinner(), ui.label(format!("Loading {what}"))));
            }),
            Some(EnginePhase::Praying { realms, countdown })
                if panel.playback.has_told_prayers(realms) && !(is_voted_on && panel.ui_state.is_stream) =>
            {
                banner(ui, ink::PRAYER, |ui| prayer::show(ui, panel, realms, *countdown))
            }
            _ => {}
        }
    });
}

fn banner(ui: &mut Ui, edge: Color32, contents: impl FnOnce(&mut Ui)) {
    theme::glass().fill(ink::PANE).stroke(Stroke::new(1.0, edge)).show(ui, |ui| {
        ui.set_width(theme::fitted_width(ui.ctx(), WIDTH));
        contents(ui);
    });
}

fn errors(ui: &mut Ui, panel: &mut PanelContext) {
    for (is_twin, whose) in [(false, "The world"), (true, "The twin")] {
        let Some(status) = panel.playback.get(is_twin).map(|view| &view.status) else { continue };
        let outages = status.outages.values().map(|reason| ("waits, and will go on by itself", reason));
        let failure = status.failure.iter().map(|reason| ("has stopped, and is intact", reason));
        let unreadable = status.unreadable.iter().map(|reason| ("has a past that cannot be read", reason));
        for (state, reason) in outages.chain(failure).chain(unreadable) {
            banner(ui, ink::DANGER, |ui| {
                ui.label(RichText::new(format!("{} {whose} {state}", icon::WARNING)).color(ink::DANGER));
                ui.label(as_sentence(reason));
                if !is_twin && panel.view().is_local() && ui.button("Choose a model or a world").clicked() {
                    panel.ui_state.chooser = Some(WorldChooser::new(panel.view()));
                }
            });
        }
    }
}

/// Errors are worded to follow "error:" on a terminal.
fn as_sentence(reason: &str) -> String {
    let mut letters = reason.trim_end_matches('.').chars();
    format!("{}{}.", letters.next().unwrap_or_default().to_uppercase(), letters.as_str())
}

fn download(ui: &mut Ui, what: &str, done: u64, total: Option<u64>) {
    let megabytes = |bytes: u64| bytes / 1_000_000;
    ui.label(format!("Downloading {what}"));
    theme::meter(ui, total.map_or(0.0, |total| done as f32 / total as f32), ink::GOLD);
    let of_total = total.map(|total| format!(" of {}", megabytes(total))).unwrap_or_default();
    ui.label(theme::small_text(format!(
        "{}{of_total} MB. This happens once; afterwards no network is needed.",
        megabytes(done)
    )));
}
