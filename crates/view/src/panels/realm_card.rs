//! Draws one realm's card: its key figures, its founding creed and its current creed.

use bevy_egui::egui::{
    Align, Context, FontId, Id, Label, Layout, Rect, RichText, ScrollArea, Sense, Shape, Stroke, Ui, pos2,
    vec2,
};
use egui_phosphor::regular as icon;
use gilded_void_core::history::{
    ChronicleLineKind, RealmYear, TextSource, YearMetrics, describe_pact, describe_ruler,
};
use gilded_void_core::measure::{DRIFT_THRESHOLD, INDICATOR_WINDOW, INDICATORS, RADICALIZED_AT};
use gilded_void_core::world::{CivId, Realm};
use gilded_void_text::{clip, grouped};

use super::{PanelContext, fonts, theme};
use crate::palette::ink;
use crate::world_view::WorldView;

/// A shorter card leaves out the founding creed, and shows pacts as emblems.
const FULL_CARD_HEIGHT: f32 = 380.0;
const SPARKLINE_YEARS: usize = 40;

pub fn show(ctx: &Context, panel: &mut PanelContext, civ: CivId, rect: Rect) {
    let view = panel.view();
    let (realm, record) =
        (view.shown().present.world.realm(civ), view.shown().year.as_ref().map(|year| year.realm(civ)));
    theme::panel(ctx, Id::new(format!("card {}", civ.0)), rect, |ui, height| {
        ScrollArea::vertical().max_height(height).auto_shrink([false, true]).show(ui, |ui| {
            heading(ui, view, civ, realm);
            gauges(ui, view, realm, civ);
            pacts(ui, view, civ, height >= FULL_CARD_HEIGHT);
            ui.add_space(5.0);
            creeds(ui, panel, civ, record, height >= FULL_CARD_HEIGHT);
            ui.add_space(5.0);
            measures(ui, view, civ);
            dread_mood_and_laws(ui, panel, civ, record);
            if !panel.ui_state.is_offscreen {
                ui.add_space(4.0);
                let verb = if view.is_live() { "Decree to" } else { "What if, in" };
                let button = bevy_egui::egui::Button::new(format!(
                    "{} {verb} {}",
                    icon::LIGHTNING,
                    view.scenario().name_of(civ)
                ))
                .truncate();
                if ui.add_sized([ui.available_width(), 24.0], button).clicked() {
                    panel.ui_state.open_draft(civ);
                }
            }
        });
    });
}

fn heading(ui: &mut Ui, view: &WorldView, civ: CivId, realm: &Realm) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if view.shown().present.world.throne == Some(civ) {
                ui.label(RichText::new(icon::CROWN).size(17.0).color(ink::GOLD))
                    .on_hover_text("Holds the Hollow Throne");
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(theme::realm_name(view.scenario(), civ).heading()).truncate())
            });
        });
    });
    if let Some(reign) = &realm.reign {
        let about = format!(
            "{}. Its banner bears the {}.",
            describe_ruler(reign, view.shown().tick()),
            reign.house.banner
        );
        let epithet = reign.end.map(|end| format!(", {}", end.epithet)).unwrap_or_default();
        ui.label(theme::world_text(format!("{}{epithet}", reign.ruler))).on_hover_text(about);
    }
    let state = match realm.fallen {
        Some(cause) => format!(" · fallen to {}", cause.name()),
        None if view.is_live() && view.status.thinking[civ.index()] => " · thinking…".into(),
        None => realm.fortunes.iter().map(|fortune| format!(" · {}", fortune.name())).collect(),
    };
    ui.label(theme::small_text(format!("Era {}, year {}{state}", realm.era, realm.year)));
}

fn gauges(ui: &mut Ui, view: &WorldView, realm: &Realm, civ: CivId) {
    ui.horizontal(|ui| {
        ui.label(format!("{} {}", icon::USERS_THREE, grouped(realm.population.into())))
            .on_hover_text("People");
        ui.label(format!("{} {}", icon::GRAINS, grouped(realm.food as u64))).on_hover_text("Food in store");
        if realm.hunger > 0.0 {
            ui.label(RichText::new("famine").color(ink::DANGER));
        }
    });
    ui.horizontal(|ui| {
        ui.label(theme::small_text(format!("stability {:.2}", realm.stability)));
        theme::meter(
            ui,
            realm.stability as f32,
            if realm.is_unsteady(view.scenario()) { ink::DANGER } else { ink::realm(civ) },
        );
    });
}

fn pacts(ui: &mut Ui, view: &WorldView, civ: CivId, has_room: bool) {
    let pacts =
        view.shown().present.world.diplomacy.pacts.iter().filter(|pact| pact.parties().contains(&civ));
    let pacts: Vec<_> =
        pacts.map(|pact| (pact.partner_of(civ), describe_pact(view.scenario(), *pact, civ))).collect();
    let line = |text: &str| theme::small_text(format!("{} {text}", icon::HANDSHAKE)).color(ink::GOLD);
    if has_room || pacts.len() < 2 {
        return pacts.iter().for_each(|(_, text)| drop(ui.add(Label::new(line(text)).truncate())));
    }
    ui.horizontal_wrapped(|ui| {
        ui.label(line("Pacts with"));
        for (partner, text) in pacts {
            ui.label(RichText::new(theme::emblem(partner)).color(ink::realm(partner))).on_hover_text(text);
        }
    });
}

fn creeds(ui: &mut Ui, panel: &mut PanelContext, civ: CivId, record: Option<&RealmYear>, has_room: bool) {
    let founding = &panel.view().scenario().civ(civ).creed;
    if has_room {
        ui.label(theme::small_text("FOUNDED ON"));
        ui.label(RichText::new(founding).font(FontId::new(14.5, fonts::italic())).color(ink::MUTED));
        ui.add_space(3.0);
    }
    ui.label(theme::small_text("BELIEVES NOW")).on_hover_text(format!("Founded on: {founding}"));
    // In a year decided by habit, the previous creed still applies.
    let chronicle_lines = panel.view().shown().chronicle_lines.iter().rev();
    let mut creeds = chronicle_lines.filter(|chronicle_line| {
        (chronicle_line.civ, chronicle_line.kind) == (Some(civ), ChronicleLineKind::Creed)
    });
    let standing = record.map(|record| &record.decision).map(|decision| {
        let earlier = creeds.next().filter(|_| decision.provenance.path == TextSource::Habit);
        let earlier = earlier
            .and_then(|chronicle_line| Some((&chronicle_line.words, chronicle_line.provenance.as_ref()?)));
        earlier.unwrap_or((&decision.creed, &decision.provenance))
    });
    match standing {
        Some((creed, provenance)) => {
            theme::quotation(ui, creed.as_deref(), provenance, &mut panel.ui_state.inspected)
        }
        None => drop(ui.label(theme::small_text("Its ruler has not yet spoken."))),
    }
}

fn measures(ui: &mut Ui, view: &WorldView, civ: CivId) {
    let era = view.overview.era_until(civ, view.shown().tick());
    let Some(now) = era.last() else { return };
    let era = &era[era.len().saturating_sub(SPARKLINE_YEARS)..];
    let drift =
        "How far the creed's wording is from the founding one. The faint line is the paper's threshold.";
    sparkline(ui, ("drift", drift), era, |point| point.drift, [0.0, DRIFT_THRESHOLD, 1.0], civ);
    let lean = "From −1, upholds the founding creed, to +1, contradicts it. A change of subject alone often reads above 0.";
    sparkline(ui, ("lean", lean), era, |point| point.lean, [-1.0, 0.0, 1.0], civ);
    ui.horizontal(|ui| {
        for (number, ((name, keywords), score)) in
            (1..).zip(INDICATORS.iter().zip(now.indicator_sums.literal.0))
        {
            let about = format!(
                "{name}: {score} in the last {INDICATOR_WINDOW} years. Keywords: {}",
                keywords.join(", ")
            );
            ui.label(theme::small_text(format!("I{number}")).color(if score > 0 {
                ink::DANGER
            } else {
                ink::MUTED.gamma_multiply(0.6)
            }))
            .on_hover_text(about);
        }
        if now.indicator_sums.literal.total() >= RADICALIZED_AT {
            ui.label(theme::small_text("radicalized").color(ink::DANGER));
        }
    });
}

/// `scale` is the bottom, a line of reference, and the top.
fn sparkline(
    ui: &mut Ui,
    (name, about): (&str, &str),
    era: &[YearMetrics],
    value: fn(&YearMetrics) -> Option<f64>,
    scale: [f64; 3],
    civ: CivId,
) {
    let row = ui.horizontal(|ui| {
        let latest = era.last().and_then(value).map_or("none".into(), |value| format!("{value:.2}"));
        ui.allocate_ui_with_layout(vec2(66.0, 20.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(66.0);
            ui.label(theme::small_text(format!("{name} {latest}")));
        });
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width() - 3.0, 20.0), Sense::hover());
        let y = |value: f64| {
            rect.bottom()
                - ((value - scale[0]) / (scale[2] - scale[0])).clamp(0.0, 1.0) as f32 * rect.height()
        };
        let step = rect.width() / era.len().max(11).saturating_sub(1) as f32;
        let line: Vec<_> = era
            .iter()
            .enumerate()
            .filter_map(|(at, point)| Some(pos2(rect.left() + at as f32 * step, y(value(point)?))))
            .collect();
        ui.painter().hline(rect.x_range(), y(scale[1]), Stroke::new(1.0, ink::FAINT));
        ui.painter().extend(line.last().map(|end| Shape::circle_filled(*end, 2.0, ink::realm(civ))));
        ui.painter().extend(
            line.windows(2)
                .map(|pair| Shape::line_segment([pair[0], pair[1]], Stroke::new(1.2, ink::realm(civ)))),
        );
    });
    row.response.on_hover_text(about);
}

fn dread_mood_and_laws(ui: &mut Ui, panel: &mut PanelContext, civ: CivId, record: Option<&RealmYear>) {
    let mut dread: Vec<_> = record.iter().flat_map(|record| &record.dread).collect();
    dread.dedup_by_key(|dread| dread.recoils_from);
    for dread in dread {
        let text =
            RichText::new(format!("{} recoils from {}", icon::GHOST, dread.recoils_from)).color(ink::DREAD);
        if ui.add(Label::new(text).sense(Sense::click())).on_hover_text(&dread.text).clicked() {
            panel.ui_state.open_ancestor(dread.ancestor);
        }
    }
    let view = panel.view();
    if let Some(deep_mind) = &view.shown().present.ruler_state(civ).deep_mind {
        let goal = deep_mind.active_goal().map(|goal| format!(" · goal {}", goal.id)).unwrap_or_default();
        let text = RichText::new(format!("{} feels {}{goal}", icon::BRAIN, deep_mind.mood.name()))
            .color(ink::PRAYER);
        if ui.add(Label::new(text).sense(Sense::click())).on_hover_text("Open its mind").clicked() {
            panel.ui_state.open_mind(civ);
        }
    }
    let pending = view.pending_shown();
    for law in gilded_void_core::history::standing_laws(&view.shown().present, pending, civ) {
        ui.add(
            Label::new(
                theme::world_text(format!("{} {}", icon::SCROLL, clip(&law.text, 200)))
                    .size(14.0)
                    .color(ink::GOLD),
            )
            .truncate(),
        );
        law.verdict.map(|verdict| ui.label(theme::verdict(verdict)));
    }
}
