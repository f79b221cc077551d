//! Draws the banners, which show even with the panels hidden: prayers, failures, outages, progress and
//! toasts.

use std::time::{Duration, Instant};

use bevy_egui::egui::{Align2, Area, Color32, Context, Id, Order, Rect, RichText, Stroke, Ui};
use egui_phosphor::regular as icon;
use gilded_void_core::history::{EnginePhase, PRAYER_WAIT};
use gilded_void_core::world::{CivId, Tick};

use super::world_chooser::WorldChooser;
use super::{PanelContext, UiAction, capture_controls, theme};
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
        match &panel.view().status.phase {
            Some(EnginePhase::Downloading { what, done, total }) => {
                banner(ui, ink::OLD_GOLD, |ui| download(ui, what, *done, *total))
            }
            Some(EnginePhase::Loading { what }) => banner(ui, ink::OLD_GOLD, |ui| {
                ui.horizontal_wrapped(|ui| (ui.spinner(), ui.label(format!("Loading {what}"))));
            }),
            Some(EnginePhase::Praying { realms, until }) => {
                banner(ui, ink::PRAYER, |ui| prayer(ui, panel, realms, *until))
            }
            _ => {}
        }
    });
}

fn banner(ui: &mut Ui, edge: Color32, contents: impl FnOnce(&mut Ui)) {
    theme::glass().fill(ink::PANE).stroke(Stroke::new(1.0, edge)).show(ui, |ui| {
        ui.set_width(WIDTH);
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
                if !is_twin && ui.button("Choose a model or a world").clicked() {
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

fn prayer(ui: &mut Ui, panel: &mut PanelContext, realms: &[CivId], until: Instant) {
    let (view, left) = (panel.view(), until.saturating_duration_since(Instant::now()));
    for civ in realms {
        ui.label(
            RichText::new(format!(
                "{} The ruler of {} prays",
                icon::HANDS_PRAYING,
                view.scenario().name_of(*civ)
            ))
            .color(ink::PRAYER),
        );
        if let Some(prayer) = view.live.year.as_ref().and_then(|year| year.realm(*civ).prayer.as_ref()) {
            theme::quotation(ui, prayer.text.as_deref(), &prayer.provenance, &mut panel.ui_state.inspected);
        }
    }
    theme::meter(ui, left.div_duration_f32(PRAYER_WAIT), ink::PRAYER);
    ui.horizontal(|ui| {
        for civ in realms {
            if ui.button(format!("Answer {}", view.scenario().name_of(*civ))).clicked() {
                panel.actions.push(UiAction::Seek(Tick::LAST));
                panel.ui_state.open_draft(*civ);
            }
        }
        if ui.button("Stay silent").clicked() {
            panel.actions.push(UiAction::Silence);
        }
        ui.label(theme::small_text(format!("The world waits {} s", left.as_secs_f32().ceil())));
    });
}
