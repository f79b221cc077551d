//! Each law, what its ruler did next, and its measured effect.

use bevy_egui::egui::{ScrollArea, Ui};

use super::{Board, Intent, theme};
use crate::history::{Command, DecreeRecord, Will, standing_laws};
use crate::measure::DECREE_HORIZON;
use crate::view::palette::ink;
use crate::world::Tick;

const LISTED: usize = 100;

pub fn show(ui: &mut Ui, board: &mut Board) {
    let story = board.story();
    let pending = story.pending_shown();
    let mut given = story
        .annals
        .decrees
        .iter()
        .rev()
        .filter(|record| record.law.tick <= story.shown().tick())
        .take(LISTED)
        .peekable();
    if given.peek().is_none() && pending.is_empty() {
        ui.label(theme::voice("No law has been given. Click a realm to give one.").color(ink::MUTED));
    }
    ScrollArea::vertical().auto_shrink(false).show_viewport(ui, |ui, viewport| {
        for queued in pending {
            ui.label(theme::aside(queued.receipt(story.scenario())));
            if let Will::Decree(text) = &queued.command.will {
                ui.label(theme::voice(text).color(ink::GOLD));
            }
            ui.separator();
        }
        theme::rows(ui, viewport, given, |ui, record| {
            entry(ui, board, record);
            ui.separator();
        });
    });
}

fn entry(ui: &mut Ui, board: &mut Board, record: &DecreeRecord) {
    let (story, DecreeRecord { civ, law, answer, .. }) = (board.story(), record);
    ui.horizontal_wrapped(|ui| {
        ui.label(theme::realm_name(story.scenario(), *civ));
        ui.label(theme::aside(format!(
            "law {}, from year {}. {}",
            law.id,
            law.tick,
            effect(record, story.shown().tick())
        )));
        let stands = story.is_live()
            && standing_laws(&story.live.present, &story.pending, *civ)
                .iter()
                .any(|standing| standing.id == law.id);
        if stands && ui.small_button("Repeal").clicked() {
            board.intents.push(Intent::Command(Command { to: vec![*civ], will: Will::Repeal(law.id) }));
        }
    });
    ui.label(theme::voice(&law.text).color(ink::GOLD));
    ui.horizontal_wrapped(|ui| {
        ui.label(theme::aside(format!("Answered with {}:", answer.heading())));
        theme::quotation(ui, answer.text.as_deref(), &answer.provenance, &mut board.desk.inspected);
    });
}

fn effect(record: &DecreeRecord, now: Tick) -> String {
    let due = record.law.tick.plus(DECREE_HORIZON);
    let ended = record
        .ended
        .filter(|ended| *ended <= now)
        .map(|ended| format!("Ended in year {ended}. "))
        .unwrap_or_default();
    let effect = match (record.law.drift_then, record.drift_later) {
        _ if now < due => format!("Its effect on drift is read in year {due}."),
        (Some(then), Some(later)) => {
            format!("Drift went from {then:.2} to {later:.2} in ten years ({:+.2}).", later - then)
        }
        _ => "Its effect on drift could not be measured.".into(),
    };
    ended + &effect
}
