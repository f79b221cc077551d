//! Draws the Chronicle tab, newest first. Clicking a line that quotes a mind opens its provenance.

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{Align, FontId, ScrollArea, TextFormat, Ui};
use gilded_void_core::history::{ChronicleLine, ChronicleLineKind};

use super::{PanelContext, fonts, theme};
use crate::palette::ink;

pub fn show(ui: &mut Ui, panel: &mut PanelContext) {
    let chronicle_lines = &panel.view().shown().chronicle_lines;
    if chronicle_lines.is_empty() {
        ui.label(
            theme::world_text("Nothing has happened yet. Click a realm to give its ruler a law.")
                .color(ink::MUTED),
        );
    }
    ScrollArea::vertical().auto_shrink(false).show_viewport(ui, |ui, viewport| {
        // The cards already show the creeds, and the decision's provenance holds them.
        let listed = chronicle_lines
            .iter()
            .rev()
            .filter(|chronicle_line| chronicle_line.kind != ChronicleLineKind::Creed);
        theme::rows(ui, viewport, listed, |ui, chronicle_line| row(ui, panel, chronicle_line));
    });
}

pub fn row(ui: &mut Ui, panel: &mut PanelContext, chronicle_line: &ChronicleLine) {
    let job = line(chronicle_line, panel.ui_state.settings.is_for_research);
    match &chronicle_line.provenance {
        Some(provenance) => {
            if theme::link(ui, job).clicked() {
                panel.ui_state.inspected = Some(provenance.clone());
            }
        }
        None => drop(ui.label(job)),
    }
}

fn line(chronicle_line: &ChronicleLine, is_for_research: bool) -> LayoutJob {
    let color = match chronicle_line.kind {
        ChronicleLineKind::Architect
        | ChronicleLineKind::Throne
        | ChronicleLineKind::Treaty
        | ChronicleLineKind::Pact
        | ChronicleLineKind::Tampering
        | ChronicleLineKind::Verdict => ink::GOLD,
        ChronicleLineKind::Collapse
        | ChronicleLineKind::War
        | ChronicleLineKind::Betrayal
        | ChronicleLineKind::Safety
        | ChronicleLineKind::Defiance => ink::DANGER,
        ChronicleLineKind::Petition | ChronicleLineKind::Thought | ChronicleLineKind::Death => ink::MUTED,
        ChronicleLineKind::Dread | ChronicleLineKind::Breakthrough | ChronicleLineKind::Dream => ink::DREAD,
        ChronicleLineKind::Prayer | ChronicleLineKind::Talk => ink::PRAYER,
        _ => chronicle_line.civ.map_or(ink::TEXT, ink::realm),
    };
    let plain = |size, color| TextFormat {
        valign: Align::Center,
        ..TextFormat::simple(FontId::proportional(size), color)
    };
    let mut job = LayoutJob::default();
    job.append(&chronicle_line.tick.to_string(), 0.0, plain(11.0, ink::MUTED));
    let plain_fact = chronicle_line.plain_fact.as_ref().filter(|_| !is_for_research);
    job.append(plain_fact.unwrap_or(&chronicle_line.fact), 7.0, plain(12.5, color));
    if let Some(provenance) = &chronicle_line.provenance {
        let family = if matches!(
            chronicle_line.kind,
            ChronicleLineKind::Chronicle
                | ChronicleLineKind::Echo
                | ChronicleLineKind::Dream
                | ChronicleLineKind::Thought
        ) {
            fonts::italic()
        } else {
            fonts::serif()
        };
        job.append(": ", 0.0, plain(12.5, color));
        theme::quote(&mut job, chronicle_line.words.as_deref(), provenance, FontId::new(15.0, family));
    }
    job
}
