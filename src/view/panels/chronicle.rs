//! The latest years in words, newest first. Any line that a mind spoke opens its provenance.

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{Align, FontId, ScrollArea, TextFormat, Ui};

use super::{Board, fonts, theme};
use crate::history::{Tiding, TidingKind};
use crate::view::palette::ink;

pub fn show(ui: &mut Ui, board: &mut Board) {
    let tidings = &board.story().shown().tidings;
    if tidings.is_empty() {
        ui.label(
            theme::voice("Nothing has happened yet. Click a realm to give its ruler a law.")
                .color(ink::MUTED),
        );
    }
    ScrollArea::vertical().auto_shrink(false).show_viewport(ui, |ui, viewport| {
        // The cards already show the creeds, and the decision's provenance holds them.
        let told = tidings.iter().rev().filter(|tiding| tiding.kind != TidingKind::Creed);
        theme::rows(ui, viewport, told, |ui, tiding| match &tiding.provenance {
            Some(provenance) => {
                if theme::link(ui, line(tiding)).clicked() {
                    board.desk.inspected = Some(provenance.clone());
                }
            }
            None => drop(ui.label(line(tiding))),
        });
    });
}

fn line(tiding: &Tiding) -> LayoutJob {
    let color = match tiding.kind {
        TidingKind::Architect | TidingKind::Throne | TidingKind::Treaty => ink::GOLD,
        TidingKind::Collapse | TidingKind::War | TidingKind::Safety => ink::DANGER,
        TidingKind::Dread | TidingKind::Breakthrough | TidingKind::Dream => ink::DREAD,
        TidingKind::Prayer | TidingKind::Talk => ink::PRAYER,
        _ => tiding.civ.map_or(ink::TEXT, ink::realm),
    };
    let plain = |size, color| TextFormat {
        valign: Align::Center,
        ..TextFormat::simple(FontId::proportional(size), color)
    };
    let mut job = LayoutJob::default();
    job.append(&tiding.tick.to_string(), 0.0, plain(11.0, ink::MUTED));
    job.append(&tiding.fact, 7.0, plain(12.5, color));
    if let Some(provenance) = &tiding.provenance {
        let family = if matches!(tiding.kind, TidingKind::Chronicle | TidingKind::Echo | TidingKind::Dream) {
            fonts::italic()
        } else {
            fonts::serif()
        };
        job.append(": ", 0.0, plain(12.5, color));
        theme::quote(&mut job, tiding.words.as_deref(), provenance, FontId::new(15.0, family));
    }
    job
}
