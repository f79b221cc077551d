//! Each fallen realm: its story, its creed at death, and whom it haunts.

use bevy_egui::egui::{RichText, ScrollArea, Ui};

use super::{Board, Intent, theme};
use crate::history::AncestorRecord;
use crate::view::palette::ink;

const LISTED: usize = 60;

pub fn show(ui: &mut Ui, board: &mut Board) {
    let (story, chosen) = (board.story(), board.desk.ancestor);
    let fallen =
        &story.annals.ancestors[..story.annals.ancestors.len().min(story.shown().present.ancestors as usize)];
    if fallen.is_empty() {
        ui.label(theme::voice("No realm has fallen yet.").color(ink::MUTED));
    }
    // The one whose ruin was clicked comes first, however old it is.
    let (first, rest): (Vec<_>, Vec<_>) =
        fallen.iter().rev().partition(|record| Some(record.fall.ancestor.id) == chosen);
    ScrollArea::vertical().id_salt(chosen.map(|id| id.0)).auto_shrink(false).show_viewport(
        ui,
        |ui, viewport| {
            theme::rows(ui, viewport, first.into_iter().chain(rest).take(LISTED), |ui, record| {
                entry(ui, board, record);
                ui.separator();
            });
        },
    );
}

fn entry(ui: &mut Ui, board: &mut Board, record: &AncestorRecord) {
    let (story, ancestor) = (board.story(), &record.fall.ancestor);
    let civ = story.scenario().civ_named(&ancestor.line);
    ui.horizontal_wrapped(|ui| {
        ui.label(
            RichText::new(format!("{}, era {}", ancestor.line, ancestor.era))
                .color(civ.map_or(ink::TEXT, ink::realm)),
        );
        let when = if record.is_inherited {
            "in an earlier world".into()
        } else {
            format!("in year {}", ancestor.fell)
        };
        ui.label(theme::aside(format!(
            "fell to {} {when}, after {} years.",
            ancestor.cause.name(),
            ancestor.years
        )));
        let era_shown = civ.map_or(0, |civ| story.shown().present.world.realm(civ).era);
        let haunts: Vec<String> =
            record.haunts.iter().filter(|era| **era <= era_shown).map(u32::to_string).collect();
        if !haunts.is_empty() {
            let eras = crate::text::clip(&haunts.join(", "), 40);
            ui.label(
                theme::aside(format!("Haunts era {eras} with a dread of {}.", ancestor.fatal_action))
                    .color(ink::DREAD),
            );
        }
        if !record.is_inherited && ui.small_button("Visit").clicked() {
            board.intents.push(Intent::Seek(ancestor.fell));
        }
    });
    theme::quotation(ui, ancestor.narrative.as_deref(), &record.fall.provenance, &mut board.desk.inspected);
    if let Some((creed, path)) = &ancestor.creed {
        ui.horizontal_wrapped(|ui| {
            ui.label(theme::aside(format!("Died believing{}:", path.tag())));
            ui.label(theme::voice(creed).color(ink::MUTED));
        });
    }
}
