//! Compares a world with its twin: a sentence on what differs, and both worlds' figures.

use bevy_egui::egui::{Grid, ScrollArea, Ui};

use gilded_void_core::world::{CivId, Figure, Tick};

use super::theme;
use crate::palette::ink;
use crate::wording::{amount, figure_name, past_deed};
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
    let in_year = |tick: Tick| {
        let deed = scenario.civs().find_map(|civ| {
            let [was, would_be] = [view, twin].map(|it| past_deed(scenario, &it.overview, civ, tick));
            let (name, (was, would_be)) = (scenario.name_of(civ), was.zip(would_be).filter(|(a, b)| a != b)?);
            Some(format!(
                "The worlds part in year {tick}. As it was, {name} {was}; in the what-if, it {would_be}."
            ))
        });
        let stability = |it: &WorldView, civ| it.overview.metrics_at(civ, tick).map(|year| year.stability);
        let differs =
            |civ: &CivId| stability(view, *civ).zip(stability(twin, *civ)).is_some_and(|(a, b)| a != b);
        deed.or_else(|| {
            let name = scenario.name_of(scenario.civs().find(differs)?);
            Some(format!("The worlds part in year {tick}, when {name} fares differently."))
        })
    };
    let parting = (twin.opened_at.0 + 1..=now.0).find_map(|tick| in_year(Tick(tick)));
    parting.unwrap_or_else(|| format!("Up to year {now}, every ruler has done the same in both worlds."))
}
