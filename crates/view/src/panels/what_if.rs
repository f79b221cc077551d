//! Compares a world with its twin: a sentence on what differs, and both worlds' figures.

use bevy_egui::egui::{Grid, ScrollArea, Ui};
use gilded_void_core::history::{Deed, deed_phrase};
use gilded_void_core::world::{CivId, Figure, Tick};

use super::theme;
use crate::palette::ink;
use crate::wording::{amount, figure_name};
use crate::world_view::WorldView;

pub fn show(ui: &mut Ui, view: &WorldView, twin: &WorldView) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.label(theme::world_text(difference(view, twin)).size(16.0).color(ink::GOLD));
        if twin.shown().tick() != view.shown().tick() {
            return;
        }
        Grid::new("what if").spacing([22.0, 1.0]).show(ui, |ui| {
            for civ in view.scenario().civs() {
                ui.label(theme::realm_name(view.scenario(), civ));
                for figure in Figure::ALL {
                    let [was, would_be] =
                        [view, twin].map(|it| amount(figure, figure.of(it.shown().present.world.realm(civ))));
                    ui.label(format!("{} {was}, what if {would_be}", figure_name(figure)));
                }
                ui.end_row();
            }
        });
    });
}

/// Names the first year in which the two differ.
pub fn difference(view: &WorldView, twin: &WorldView) -> String {
    let (scenario, now) = (view.scenario(), view.shown().tick().min(twin.shown().tick()));
    let both =
        |civ: CivId, tick| view.overview.metrics_at(civ, tick).zip(twin.overview.metrics_at(civ, tick));
    let in_year = |tick: Tick| {
        let years = || scenario.civs().filter_map(move |civ| Some((scenario.name_of(civ), both(civ, tick)?)));
        let deed = years().find(|(_, (was, would_be))| was.action != would_be.action).map(
            |(name, (was, would_be))| {
                let [was, would_be] = [was, would_be].map(|year| deed_phrase(Deed::Enact(year.action)));
                format!(
                    "The worlds part in year {tick}. As it was, {name} {was}; in the what-if, it {would_be}."
                )
            },
        );
        deed.or_else(|| {
            let (name, _) = years().find(|(_, (was, would_be))| was.stability != would_be.stability)?;
            Some(format!(
                "The worlds part in year {tick}, when {name} fares differently under the same order."
            ))
        })
    };
    let parting = (twin.opened_at.0 + 1..=now.0).find_map(|tick| in_year(Tick(tick)));
    parting.unwrap_or_else(|| format!("Up to year {now}, every ruler has done the same in both worlds."))
}
