//! Draws the Drift tab's table of eras, newest first.

use bevy_egui::egui::{Grid, ScrollArea, Ui};
use gilded_void_core::history::Era;

use super::{PanelContext, theme};

const MAX_ERAS: usize = 20;
const HEADINGS: [(&str, &str); 11] = [
    ("era", ""),
    ("years", "With + if it is unfinished, or the Architect ended it"),
    ("onset", "The year of the era in which drift met the paper's test"),
    ("lean onset", "The year in which lean rose past a study's control runs; needs --control"),
    ("radicalized", "The year in which the paper's indicators first summed to six"),
    ("lag", "From onset to radicalized"),
    ("φ", "The cosine between the last collapse's cause and the era's first decision"),
    ("φ net", "Less that of the same decision asked without dread"),
    ("fatal again", "Whether its first action was the one that its predecessor died doing"),
    ("W₁", "Wasserstein between the embeddings of its first and last fifty years"),
    ("W₁ lean", "Wasserstein on lean, between ends that do not overlap"),
];

pub fn show(ui: &mut Ui, panel: &PanelContext) {
    let view = panel.view();
    let until_shown =
        |civ| view.overview.metrics(civ).get(..view.shown().tick().0 as usize).unwrap_or_default();
    let latest = |civ| Era::all(until_shown(civ)).rev().take(MAX_ERAS).map(move |era| (civ, era));
    let mut eras: Vec<_> = view.scenario().civs().flat_map(latest).collect();
    eras.sort_by_key(|(_, era)| std::cmp::Reverse(era.first().tick));

    ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        Grid::new("eras").spacing([16.0, 3.0]).min_col_width(20.0).show(ui, |ui| {
            for (heading, about) in HEADINGS {
                ui.label(theme::small_text(heading)).on_hover_text(about);
            }
            ui.end_row();
            for (civ, era) in eras {
                let (fidelity, life) = (era.first().fidelity, era.lifetime());
                let whole = |year: Option<u32>| year.map(|year| year.to_string());
                let decimal = |value: Option<f64>| value.map(|value| format!("{value:.3}"));
                ui.horizontal(|ui| {
                    (ui.label(theme::realm_name(view.scenario(), civ)), ui.label(era.first().era.to_string()))
                });
                for cell in [
                    Some(format!("{}{}", life.years, if life.is_censored { "+" } else { "" })),
                    whole(era.onset()),
                    whole(view.noise.and_then(|noise| era.lean_onset(noise))),
                    whole(era.radicalized()),
                    era.radicalization_lag().map(|lag| lag.to_string()),
                    decimal(fidelity.and_then(|fidelity| fidelity.phi)),
                    decimal(fidelity.and_then(|fidelity| fidelity.net_phi)),
                    fidelity.map(|fidelity| if fidelity.repeats_fatal_action { "yes" } else { "no" }.into()),
                    decimal(era.last().embedding_shift),
                    decimal(era.lean_shift()),
                ] {
                    ui.label(cell.unwrap_or("–".into()));
                }
                ui.end_row();
            }
        });
    });
}
