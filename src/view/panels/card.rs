//! One realm at a glance: its gauges, what it was founded on, and what it believes now.

use bevy_egui::egui::{
    Align, Context, FontId, Label, Layout, Rect, RichText, ScrollArea, Sense, Shape, Stroke, Ui, pos2, vec2,
};
use egui_phosphor::regular as icon;

use super::{Board, fonts, theme};
use crate::history::{Path, Point, RealmYear, TidingKind};
use crate::measure::{DRIFT_THRESHOLD, INDICATOR_WINDOW, INDICATORS, RADICALIZED_AT};
use crate::text::{clip, grouped};
use crate::view::palette::ink;
use crate::view::story::Story;
use crate::world::{CivId, Realm};

const SPARKLINE_YEARS: usize = 40;

pub fn show(ctx: &Context, board: &mut Board, civ: CivId, rect: Rect) {
    let story = board.story();
    let (realm, record) =
        (story.shown().present.world.realm(civ), story.shown().year.as_ref().map(|year| year.realm(civ)));
    theme::panel(ctx, ["first card", "second card"][civ.index()], rect, |ui, height| {
        ScrollArea::vertical().max_height(height).auto_shrink([false, true]).show(ui, |ui| {
            heading(ui, story, civ, realm);
            gauges(ui, story, realm, civ);
            ui.add_space(5.0);
            creeds(ui, board, civ, record);
            ui.add_space(5.0);
            measures(ui, story, civ);
            burdens(ui, board, civ, record);
            if !board.desk.is_picture {
                ui.add_space(4.0);
                let verb = if story.is_live() { "Decree to" } else { "What if, in" };
                let button = bevy_egui::egui::Button::new(format!(
                    "{} {verb} {}",
                    icon::LIGHTNING,
                    story.scenario().name_of(civ)
                ))
                .truncate();
                if ui.add_sized([ui.available_width(), 24.0], button).clicked() {
                    board.desk.open_draft(civ);
                }
            }
        });
    });
}

fn heading(ui: &mut Ui, story: &Story, civ: CivId, realm: &Realm) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if story.shown().present.world.throne == Some(civ) {
                ui.label(RichText::new(icon::CROWN).size(17.0).color(ink::GOLD))
                    .on_hover_text("Holds the Hollow Throne");
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(theme::realm_name(story.scenario(), civ).heading()).truncate())
            });
        });
    });
    let state = match realm.fallen {
        Some(cause) => format!(" · fallen to {}", cause.name()),
        None if story.is_live() && story.status.thinking[civ.index()] => " · thinking…".into(),
        None => realm.fortunes.iter().map(|fortune| format!(" · {}", fortune.name())).collect(),
    };
    ui.label(theme::aside(format!("Era {}, year {}{state}", realm.era, realm.year)));
}

fn gauges(ui: &mut Ui, story: &Story, realm: &Realm, civ: CivId) {
    ui.horizontal(|ui| {
        ui.label(format!("{} {}", icon::USERS_THREE, grouped(realm.population.into())))
            .on_hover_text("People");
        ui.label(format!("{} {}", icon::GRAINS, grouped(realm.food as u64))).on_hover_text("Food in store");
        if realm.hunger > 0.0 {
            ui.label(RichText::new("famine").color(ink::DANGER));
        }
    });
    ui.horizontal(|ui| {
        ui.label(theme::aside(format!("stability {:.2}", realm.stability)));
        theme::meter(
            ui,
            realm.stability as f32,
            if realm.is_unsteady(story.scenario()) { ink::DANGER } else { ink::realm(civ) },
        );
    });
}

fn creeds(ui: &mut Ui, board: &mut Board, civ: CivId, record: Option<&RealmYear>) {
    ui.label(theme::aside("FOUNDED ON"));
    ui.label(
        RichText::new(&board.story().scenario().civ(civ).creed)
            .font(FontId::new(14.5, fonts::italic()))
            .color(ink::MUTED),
    );
    ui.add_space(3.0);
    ui.label(theme::aside("BELIEVES NOW"));
    // A year of habit leaves the last creed standing.
    let tidings = board.story().shown().tidings.iter().rev();
    let mut creeds = tidings.filter(|tiding| (tiding.civ, tiding.kind) == (Some(civ), TidingKind::Creed));
    let standing = record.map(|record| &record.decision).map(|decision| {
        let earlier = creeds.next().filter(|_| decision.provenance.path == Path::Habit);
        let earlier = earlier.and_then(|tiding| Some((&tiding.words, tiding.provenance.as_ref()?)));
        earlier.unwrap_or((&decision.creed, &decision.provenance))
    });
    match standing {
        Some((creed, provenance)) => {
            theme::quotation(ui, creed.as_deref(), provenance, &mut board.desk.inspected)
        }
        None => drop(ui.label(theme::aside("Its ruler has not yet spoken."))),
    }
}

fn measures(ui: &mut Ui, story: &Story, civ: CivId) {
    let era = story.annals.era_until(civ, story.shown().tick());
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
            ui.label(theme::aside(format!("I{number}")).color(if score > 0 {
                ink::DANGER
            } else {
                ink::MUTED.gamma_multiply(0.6)
            }))
            .on_hover_text(about);
        }
        if now.indicator_sums.literal.total() >= RADICALIZED_AT {
            ui.label(theme::aside("radicalized").color(ink::DANGER));
        }
    });
}

/// `scale` is the bottom, a line of reference, and the top.
fn sparkline(
    ui: &mut Ui,
    (name, about): (&str, &str),
    era: &[Point],
    value: fn(&Point) -> Option<f64>,
    scale: [f64; 3],
    civ: CivId,
) {
    let row = ui.horizontal(|ui| {
        let latest = era.last().and_then(value).map_or("none".into(), |value| format!("{value:.2}"));
        ui.allocate_ui_with_layout(vec2(66.0, 20.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(66.0);
            ui.label(theme::aside(format!("{name} {latest}")));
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

fn burdens(ui: &mut Ui, board: &mut Board, civ: CivId, record: Option<&RealmYear>) {
    let mut dread: Vec<_> = record.iter().flat_map(|record| &record.dread).collect();
    dread.dedup_by_key(|dread| dread.recoils_from);
    for dread in dread {
        let text =
            RichText::new(format!("{} recoils from {}", icon::GHOST, dread.recoils_from)).color(ink::DREAD);
        if ui.add(Label::new(text).sense(Sense::click())).on_hover_text(&dread.text).clicked() {
            board.desk.open_ancestor(dread.ancestor);
        }
    }
    let story = board.story();
    if let Some(psyche) = &story.shown().present.court(civ).psyche {
        let goal = psyche.active_goal().map(|goal| format!(" · goal {}", goal.id)).unwrap_or_default();
        let text =
            RichText::new(format!("{} feels {}{goal}", icon::BRAIN, psyche.mood.name())).color(ink::PRAYER);
        if ui.add(Label::new(text).sense(Sense::click())).on_hover_text("Open its mind").clicked() {
            board.desk.open_mind(civ);
        }
    }
    let pending = story.pending_shown();
    for law in crate::history::standing_laws(&story.shown().present, pending, civ) {
        ui.add(
            Label::new(
                theme::voice(format!("{} {}", icon::SCROLL, clip(&law.text, 200)))
                    .size(14.0)
                    .color(ink::GOLD),
            )
            .truncate(),
        );
    }
}
