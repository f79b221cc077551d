//! Shows where a text came from: its prompt, its raw reply, and every reply rejected on the way.

use bevy_egui::egui::{Context, Frame, Label, RichText, ScrollArea, Ui};
use gilded_void_core::history::{Provenance, TextSource};

use super::{PanelContext, theme};
use crate::palette::ink;

pub fn show(ctx: &Context, panel: &mut PanelContext) {
    let Some(provenance) = &panel.ui_state.inspected else { return };
    let height = ctx.viewport_rect().height() * 0.7;
    let is_open = theme::dialog(ctx, "Provenance", 640.0, |ui| {
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| contents(ui, provenance));
    });
    if !is_open {
        panel.ui_state.inspected = None;
    }
}

fn contents(ui: &mut Ui, provenance: &Provenance) {
    let explanation = match provenance.path {
        TextSource::Model => "valid as the model gave it",
        TextSource::Repaired => "the model's own answer, found after stripping its wrapping or on a retry",
        TextSource::Fallback => "the model gave no usable answer",
        TextSource::Scripted => "written by a rule, which did not read this prompt",
        TextSource::Habit => "no drive pressed in a quiet year, so the model was not asked",
    };
    ui.label(RichText::new(format!("{}: {explanation}", provenance.path.name())).color(ink::GOLD));
    let count = |tokens: Option<u32>| tokens.map_or("?".into(), |tokens| tokens.to_string());
    let Provenance { model, seed, latency_ms, .. } = provenance;
    ui.label(theme::small_text(match provenance.path {
        TextSource::Scripted => format!("script {model}"),
        TextSource::Habit => model.clone(),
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
    if provenance.prompt.is_empty() && provenance.path != TextSource::Habit {
        ui.label(theme::small_text("The prompt was left out of this copy of the history."));
    }
}

fn passage(ui: &mut Ui, title: &str, text: &str) {
    if text.is_empty() {
        return;
    }
    ui.add_space(5.0);
    ui.label(theme::small_text(title));
    Frame::new().fill(ink::WELL).corner_radius(5).inner_margin(7).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.add(Label::new(text).wrap().selectable(true));
    });
}
