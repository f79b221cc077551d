//! Draws a ruler's mood, drives, identity and memory.

use bevy_egui::egui::{Align, Layout, Rect, RichText, Sense, Ui, vec2};
use gilded_void_core::history::deep_mind::DeepMindView;
use gilded_void_core::world::CivId;

use super::{fact_graph, heading, words};
use crate::palette::ink;
use crate::panels::theme;

pub fn feelings(ui: &mut Ui, mind: &DeepMindView, civ: CivId) {
    let mood = mind.mood.axes;
    heading(ui, &format!("MOOD: {}", mind.mood.name.to_uppercase()));
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 11.0;
        ui.spacing_mut().item_spacing.y = 1.0;
        for (name, value) in
            [("pleasure", mood.pleasure), ("arousal", mood.arousal), ("dominance", mood.dominance)]
        {
            labelled(ui, name, |ui| axis(ui, value as f32));
        }
        heading(ui, "DRIVES");
        for drive in &mind.drives {
            labelled(ui, drive.name, |ui| theme::meter(ui, drive.pressure as f32, ink::realm(civ)));
        }
    });

    let identity = &mind.identity;
    if !identity.changes.is_empty() {
        heading(ui, "IDENTITY");
    }
    for ruler_trait in &identity.traits {
        labelled(ui, ruler_trait.name, |ui| theme::meter(ui, ruler_trait.strength as f32, ink::GOLD));
    }
    identity.narrative.iter().for_each(|narrative| words(ui, narrative));
    for change in &identity.changes {
        ui.separator();
        let verdict =
            change.rejection.as_ref().map_or("accepted".into(), |reason| format!("rejected: {reason}"));
        ui.label(theme::small_text(format!("Year {}, {verdict}", change.claim.tick)));
        words(ui, &change.claim.words);
    }
}

pub fn memory(ui: &mut Ui, mind: &DeepMindView, civ: CivId) {
    heading(ui, "BELIEFS");
    fact_graph::show(ui, &mind.facts, civ);
    heading(ui, "WORKING MEMORY");
    if mind.working_memory.is_empty() {
        ui.label(theme::small_text("Empty."));
    }
    for note in mind.working_memory.iter().rev() {
        ui.label(RichText::new(format!("{}  {}", note.tick, note.text)).size(11.5));
    }
    if !mind.archive.is_empty() {
        heading(ui, "ARCHIVE");
    }
    for document in mind.archive.iter().rev() {
        ui.label(theme::small_text(format!("{}, year {}", document.name, document.contents.tick)));
        words(ui, &document.contents.words);
    }
}

fn labelled(ui: &mut Ui, name: &str, gauge: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(vec2(62.0, 11.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(62.0);
            ui.label(theme::small_text(name));
        });
        gauge(ui);
    });
}

/// A bar from the middle, for a value from −1 to 1.
fn axis(ui: &mut Ui, value: f32) {
    let (track, _) = ui.allocate_exact_size(vec2(ui.available_width(), 5.0), Sense::hover());
    let (middle, reach) = (track.center().x, value * track.width() / 2.0);
    let bar = Rect::from_x_y_ranges(middle + reach.min(-1.0)..=middle + reach.max(1.0), track.y_range());
    ui.painter().rect_filled(track, 3, ink::FAINT);
    ui.painter().rect_filled(bar, 2, if value < 0.0 { ink::DREAD } else { ink::GOLD });
}
