//! What must be seen even with the panels hidden: a prayer, a failure, an outage, progress, news.

use std::time::{Duration, Instant};

use bevy_egui::egui::{Align2, Area, Color32, Context, Id, Order, Rect, RichText, Stroke, Ui};
use egui_phosphor::regular as icon;

use super::chooser::Chooser;
use super::{Board, Intent, studio, theme};
use crate::history::{PRAYER_WAIT, Phase};
use crate::view::palette::ink;
use crate::world::{CivId, Tick};

const WIDTH: f32 = 460.0;

pub fn show(ctx: &Context, board: &mut Board, room: Rect) {
    let reading_time = |text: &str| Duration::from_millis(3_000 + 55 * text.len() as u64);
    board.desk.toasts.retain(|(text, since)| since.elapsed() < reading_time(text));
    let area =
        Area::new(Id::new("banners")).order(Order::Foreground).pivot(Align2::CENTER_BOTTOM).fade_in(false);
    area.fixed_pos(room.shrink(4.0).center_bottom()).show(ctx, |ui| {
        for (text, _) in &board.desk.toasts {
            banner(ui, ink::OLD_GOLD, |ui| drop(ui.label(text)));
        }
        trouble(ui, board);
        if let Some(filming) = board.desk.studio.filming {
            banner(ui, ink::OLD_GOLD, |ui| studio::progress(ui, board, filming));
        }
        match &board.story().status.phase {
            Some(Phase::Downloading { what, done, total }) => {
                banner(ui, ink::OLD_GOLD, |ui| download(ui, what, *done, *total))
            }
            Some(Phase::Loading { what }) => banner(ui, ink::OLD_GOLD, |ui| {
                ui.horizontal_wrapped(|ui| (ui.spinner(), ui.label(format!("Loading {what}"))));
            }),
            Some(Phase::Praying { realms, until }) => {
                banner(ui, ink::PRAYER, |ui| prayer(ui, board, realms, *until))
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

fn trouble(ui: &mut Ui, board: &mut Board) {
    for (is_twin, whose) in [(false, "The world"), (true, "The twin")] {
        let Some(status) = board.stories.get(is_twin).map(|story| &story.status) else { continue };
        let outages = status.outages.values().map(|reason| ("waits, and will go on by itself", reason));
        let failure = status.failure.iter().map(|reason| ("has stopped, and is intact", reason));
        let unreadable = status.unreadable.iter().map(|reason| ("has a past that cannot be read", reason));
        for (state, reason) in outages.chain(failure).chain(unreadable) {
            banner(ui, ink::DANGER, |ui| {
                ui.label(RichText::new(format!("{} {whose} {state}", icon::WARNING)).color(ink::DANGER));
                ui.label(as_sentence(reason));
                if !is_twin && ui.button("Choose a model or a world").clicked() {
                    board.desk.chooser = Some(Chooser::new(board.story()));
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
    ui.label(theme::aside(format!(
        "{}{of_total} MB. This happens once; afterwards no network is needed.",
        megabytes(done)
    )));
}

fn prayer(ui: &mut Ui, board: &mut Board, realms: &[CivId], until: Instant) {
    let (story, left) = (board.story(), until.saturating_duration_since(Instant::now()));
    for civ in realms {
        ui.label(
            RichText::new(format!(
                "{} The ruler of {} prays",
                icon::HANDS_PRAYING,
                story.scenario().name_of(*civ)
            ))
            .color(ink::PRAYER),
        );
        if let Some(prayer) = story.live.year.as_ref().and_then(|year| year.realm(*civ).prayer.as_ref()) {
            theme::quotation(ui, prayer.text.as_deref(), &prayer.provenance, &mut board.desk.inspected);
        }
    }
    theme::meter(ui, left.div_duration_f32(PRAYER_WAIT), ink::PRAYER);
    ui.horizontal(|ui| {
        for civ in realms {
            if ui.button(format!("Answer {}", story.scenario().name_of(*civ))).clicked() {
                board.intents.push(Intent::Seek(Tick::LAST));
                board.desk.open_draft(*civ);
            }
        }
        if ui.button("Stay silent").clicked() {
            board.intents.push(Intent::Silence);
        }
        ui.label(theme::aside(format!("The world waits {} s", left.as_secs_f32().ceil())));
    });
}
