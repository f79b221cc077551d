//! Draws the boxes that a click opens on a letter, a citizen or a number.

use bevy_egui::egui::{Context, Grid, RichText, ScrollArea, Ui};
use gilded_void_core::history::{ChronicleLineKind, Decision, Hearing, Year, describe_letter, ruler_of};
use gilded_void_core::world::{CivId, Figure, Scenario};

use super::{PanelContext, chronicle, theme};
use crate::actors::ruler_likeness;
use crate::figure::{Likeness, Pose};
use crate::palette::ink;
use crate::wording::{amount, causes, figure_name, signed};
use crate::world_view::WorldView;

const PORTRAIT: f32 = 84.0;

pub enum CloseLook {
    Letter { civ: CivId, heading: String, decision: Box<Decision> },
    Citizen(CivId, Hearing),
    Causes(CivId, Figure),
}

impl CloseLook {
    pub fn letter(scenario: &Scenario, year: &Year, civ: CivId) -> Option<Self> {
        let (record, writer) = (year.realm(civ), ruler_of(scenario, civ, year.world.realm(civ)));
        let heading = describe_letter(scenario, &writer, record, record.decision.letter.as_ref()?);
        Some(Self::Letter { civ, heading, decision: Box::new(record.decision.clone()) })
    }

    /// The year's first letter, or the one after that which is `open`.
    pub fn next_letter(view: &WorldView, open: Option<&Self>) -> Option<Self> {
        let (year, read) = (
            view.shown().year.as_ref()?,
            if let Some(Self::Letter { civ, .. }) = open { civ.index() + 1 } else { 0 },
        );
        year.world.civs().skip(read).find_map(|civ| Self::letter(view.scenario(), year, civ))
    }
}

pub fn show(ctx: &Context, panel: &mut PanelContext) {
    let Some(look) = panel.ui_state.close_look.take() else { return };
    let is_open = match &look {
        CloseLook::Letter { civ, heading, decision } => {
            theme::dialog(ctx, "A letter", 600.0, |ui| letter(ui, panel, *civ, heading, decision))
        }
        CloseLook::Citizen(civ, hearing) => {
            theme::dialog(ctx, "A citizen", 520.0, |ui| citizen(ui, panel, *civ, hearing))
        }
        CloseLook::Causes(civ, figure) => {
            theme::dialog(ctx, "Why", 300.0, |ui| why(ui, panel, *civ, *figure))
        }
    };
    panel.ui_state.close_look = is_open.then_some(look);
}

fn letter(ui: &mut Ui, panel: &mut PanelContext, civ: CivId, heading: &str, decision: &Decision) {
    ui.label(theme::world_text(heading).size(17.0).color(ink::realm(civ)));
    ui.separator();
    let writer = ruler_likeness(panel.view(), &panel.playback.stage, civ);
    let text = decision.letter.as_ref().map(|letter| &letter.text);
    let sides =
        [("WRITES", Pose::Reading, text), ("THINKS, IN PRIVATE", Pose::Thinking, decision.thought.as_ref())];
    ui.columns(2, |columns| {
        for (ui, (title, pose, words)) in columns.iter_mut().zip(sides) {
            ui.vertical(|ui| {
                panel.ui_state.portraits.show(ui, writer.posed(pose), PORTRAIT, true);
                ui.label(theme::small_text(title));
                match words {
                    Some(words) => {
                        theme::quotation(ui, Some(words), &decision.provenance, &mut panel.ui_state.inspected)
                    }
                    None => drop(ui.label(theme::small_text("No thought is on record."))),
                }
            });
        }
    });
}

fn citizen(ui: &mut Ui, panel: &mut PanelContext, civ: CivId, hearing: &Hearing) {
    let (citizen, view) = (&hearing.citizen, panel.view());
    ui.horizontal_top(|ui| {
        panel.ui_state.portraits.show(ui, Likeness::of_citizen(civ, citizen), PORTRAIT, true);
        ui.vertical(|ui| {
            ui.label(RichText::new(&citizen.name).heading().color(ink::realm(civ)));
            ui.label(format!(
                "The {} of {}, in {}.",
                citizen.trade,
                citizen.village,
                view.scenario().name_of(civ)
            ));
            ui.label(theme::small_text(format!("Last came to court about {}.", hearing.subject)));
        });
    });
    ui.separator();
    let (lines, full_name) = (&view.shown().chronicle_lines, citizen.to_string());
    let of_realm = |kind| lines.iter().rev().filter(move |line| (line.civ, line.kind) == (Some(civ), kind));
    ScrollArea::vertical().max_height(240.0).show(ui, |ui| {
        for visit in of_realm(ChronicleLineKind::Petition).filter(|line| line.fact.contains(&full_name)) {
            let answer = of_realm(ChronicleLineKind::Decision).find(|line| line.tick == visit.tick);
            [visit].into_iter().chain(answer).for_each(|line| chronicle::row(ui, panel, line));
            ui.add_space(5.0);
        }
    });
}

fn why(ui: &mut Ui, panel: &PanelContext, civ: CivId, figure: Figure) {
    let (view, shown) = (panel.view(), panel.view().shown());
    let [before, now] =
        [&shown.last_world, &shown.present.world].map(|world| amount(figure, figure.of(world.realm(civ))));
    let (name, what) = (view.scenario().name_of(civ), figure_name(figure));
    ui.label(theme::world_text(format!(
        "In year {}, {name}'s {what} went from {before} to {now}.",
        shown.tick()
    )));
    ui.separator();
    Grid::new("causes").spacing([12.0, 3.0]).show(ui, |ui| {
        for cause in causes(&view.founding, shown, civ, figure) {
            let color = if cause.amount < 0.0 { ink::DANGER } else { ink::ACTIONS[2] };
            ui.label(RichText::new(signed(figure, cause.amount)).color(color));
            ui.label(cause.reason);
            ui.end_row();
        }
    });
}
