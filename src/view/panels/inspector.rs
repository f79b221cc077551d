//! Where a text came from: its prompt, its raw reply, and every reply rejected on the way.

use bevy_egui::egui::{Context, Frame, Label, RichText, ScrollArea, Ui};

use super::{Board, theme};
use crate::history::{Path, Provenance};
use crate::view::palette::ink;

pub fn show(ctx: &Context, board: &mut Board) {
    let Some(provenance) = &board.desk.inspected else { return };
    let height = ctx.viewport_rect().height() * 0.7;
    let is_open = theme::dialog(ctx, "Provenance", 640.0, |ui| {
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| contents(ui, provenance));
    });
    if !is_open {
        board.desk.inspected = None;
    }
}

fn contents(ui: &mut Ui, provenance: &Provenance) {
    let meaning = match provenance.path {
        Path::Model => "valid as the model gave it",
        Path::Repaired => "the model's own answer, found after stripping its wrapping or on a retry",
        Path::Fallback => "the model gave no usable answer",
        Path::Scripted => "written by a rule, which did not read this prompt",
        Path::Habit => "no drive pressed in a quiet year, so the model was not asked",
    };
    ui.label(RichText::new(format!("{}: {meaning}", provenance.path.name())).color(ink::GOLD));
    let count = |tokens: Option<u32>| tokens.map_or("?".into(), |tokens| tokens.to_string());
    let Provenance { model, seed, latency_ms, .. } = provenance;
    ui.label(theme::aside(match provenance.path {
        Path::Scripted => format!("script {model}"),
        Path::Habit => model.clone(),
        _ => format!(
            "{model} · seed {seed} · {} tokens in, {} out · {latency_ms} ms",
            count(provenance.prompt_tokens),
            count(provenance.reply_tokens)
        ),
    }));
    passage(ui, "RAW REPLY", &provenance.raw);
    let starts: Vec<String> = provenance
        .leads
        .iter()
        .zip(&provenance.openers)
        .map(|(lead, opener)| format!("{lead} {opener}…").trim().to_owned())
        .collect();
    passage(ui, "BEGUN FOR THE MODEL BY THE PROGRAM", &starts.join("\n"));
    for rejected in &provenance.rejected {
        passage(
            ui,
            &format!("REJECTED: {}", rejected.reason),
            if rejected.raw.is_empty() { "(nothing)" } else { &rejected.raw },
        );
    }
    passage(ui, "PROMPT", &provenance.prompt);
}

fn passage(ui: &mut Ui, title: &str, text: &str) {
    if text.is_empty() {
        return;
    }
    ui.add_space(5.0);
    ui.label(theme::aside(title));
    Frame::new().fill(ink::WELL).corner_radius(5).inner_margin(7).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(text).wrap().selectable(true));
    });
}
