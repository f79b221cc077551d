//! Draws the strip under the island. It tells the beat that is playing, or shows what a ruler is writing, or
//! lists the year's outcomes.

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{
    Align, Button, Context, FontId, Label, Layout, Rect, RichText, ScrollArea, TextFormat, Ui, vec2,
};
use egui_phosphor::regular as icon;
use gilded_void_core::history::{Draft, DraftPart, Quote, ruler_of};
use gilded_void_core::world::CivId;

use super::{PanelContext, UiAction, fonts, theme, what_if};
use crate::actors::ruler_likeness;
use crate::figure::{Likeness, Pose};
use crate::palette::ink;
use crate::stage::{Beat, BeatKind, BeatLine, LineStyle};

pub const HEIGHT: f32 = 116.0;
/// A narrower strip has one small portrait.
const NARROW_WIDTH: f32 = 480.0;
const SMALL_PORTRAIT: f32 = 56.0;
const MAX_OUTCOMES: usize = 12;
const DRAFT_TURN_SECONDS: f64 = 7.0;

pub fn show(ctx: &Context, panel: &mut PanelContext, rect: Rect) {
    theme::panel(ctx, "scene strip", rect, |ui, height| {
        ui.set_height(height);
        let (playback, view) = (panel.playback, panel.view());
        let drafts: Vec<&Draft> = view.status.drafts.iter().flatten().filter(|_| view.is_live()).collect();
        let turn = (ui.input(|input| input.time) / DRAFT_TURN_SECONDS) as usize % drafts.len().max(1);
        match (playback.stage.current(), drafts.get(turn), &playback.twin) {
            (.., Some(twin)) => what_if::show(ui, view, twin),
            (Some((beat, elapsed)), ..) => {
                drop(ui.horizontal_top(|ui| tell(ui, panel, beat, elapsed, height)))
            }
            (None, Some(draft), _) => drop(ui.horizontal_top(|ui| show_draft(ui, panel, draft, height))),
            (None, None, _) => outcomes(ui, panel),
        }
    });
}

fn tell(ui: &mut Ui, panel: &mut PanelContext, beat: &Beat, elapsed: f32, height: f32) {
    let ([speaker, listener], is_narrow) = (faces(panel, beat), ui.available_width() < NARROW_WIDTH);
    let listener = listener.filter(|_| !is_narrow);
    speaker.map(|likeness| {
        panel.ui_state.portraits.show(ui, likeness, if is_narrow { SMALL_PORTRAIT } else { height }, true)
    });
    let listener_width = listener.map_or(0.0, |_| 0.62 * height + ui.spacing().item_spacing.x);
    let size = vec2(ui.available_width() - listener_width, height);
    ui.allocate_ui_with_layout(size, Layout::top_down(Align::Min), |ui| {
        ui.set_min_size(size);
        let (symbol, color) = theme::beat(beat);
        let is_bare = beat.lines.is_empty();
        if is_bare {
            ui.add_space(height * 0.3);
        }
        ScrollArea::vertical().id_salt(panel.playback.stage.current_id()).stick_to_bottom(true).show(
            ui,
            |ui| {
                let heading = theme::world_text(format!("{symbol} {}", beat.heading)).color(color);
                ui.add(Label::new(heading.size(if is_bare { 22.0 } else { 16.5 })).wrap());
                let is_instant = panel.ui_state.settings.reduces_motion || !panel.playback.is_playing();
                for (line, told) in beat.lines.iter().zip(beat.letters_told(if is_instant {
                    beat.seconds()
                } else {
                    elapsed
                })) {
                    if theme::link(ui, line_job(line, told)).clicked() {
                        panel.ui_state.inspected.clone_from(&line.provenance);
                    }
                }
            },
        );
    });
    listener.map(|likeness| panel.ui_state.portraits.show(ui, likeness, 0.62 * height, false));
    if panel.ui_state.has_controls() {
        let corner =
            Rect::from_min_size(ui.max_rect().right_top() + vec2(-22.0, height - 19.0), vec2(22.0, 19.0));
        let skip = Button::new(theme::small_text(icon::SKIP_FORWARD)).small();
        if ui.place(corner, skip).on_hover_text("Next scene (N)").clicked() {
            panel.actions.push(UiAction::SkipBeat);
        }
    }
}

/// Whoever acts, and whoever it is done to.
fn faces(panel: &PanelContext, beat: &Beat) -> [Option<Likeness>; 2] {
    let ruler = |civ: CivId| Some(ruler_likeness(panel.view(), &panel.playback.stage, civ));
    let petition = panel.view().shown().year.as_ref().and_then(|year| year.realm(beat.civ).petition.as_ref());
    let petitioner = petition.map(|petition| Likeness::of_citizen(beat.civ, &petition.citizen));
    match beat.kind {
        BeatKind::Petition => [petitioner, ruler(beat.civ)],
        BeatKind::Order => [ruler(beat.civ), petitioner],
        BeatKind::Letter { to } | BeatKind::Grain { to } => [ruler(beat.civ), ruler(to)],
        BeatKind::Pact(pact) | BeatKind::Betrayal(pact) => {
            [ruler(beat.civ), ruler(pact.partner_of(beat.civ))]
        }
        BeatKind::Battle(war) => [ruler(beat.civ), ruler(war.foe_of(beat.civ))],
        BeatKind::Decree | BeatKind::Narration | BeatKind::Fall => [None; 2],
        _ => [ruler(beat.civ), None],
    }
}

/// The first `told` letters of a line.
fn line_job(line: &BeatLine, told: usize) -> LayoutJob {
    let mut left = told;
    let mut cut = |text: &str| {
        let shown: String = text.chars().take(left).collect();
        left -= shown.chars().count();
        shown
    };
    let (mut job, small) = (LayoutJob::default(), TextFormat::simple(FontId::proportional(11.0), ink::MUTED));
    if line.style == LineStyle::Thought {
        job.append("thinks  ", 0.0, TextFormat { valign: Align::Center, ..small });
    }
    let (font, color) = match line.style {
        LineStyle::Thought => (FontId::new(16.0, fonts::italic()), ink::TEXT),
        LineStyle::Speech => (FontId::new(18.0, fonts::serif()), ink::TEXT),
        LineStyle::Architect => (FontId::new(17.0, fonts::italic()), ink::GOLD),
        LineStyle::Fact => (FontId::proportional(15.0), ink::TEXT),
    };
    match &line.provenance {
        Some(provenance) => {
            let mut quote = Quote::of(Some(&line.text), provenance);
            quote
                .parts
                .iter_mut()
                .for_each(|part| (part.opener, part.text) = (cut(&part.opener), cut(&part.text)));
            theme::append_quote(&mut job, &quote, font);
        }
        None => job.append(&cut(&line.text), 0.0, TextFormat::simple(font, color)),
    }
    job
}

fn show_draft(ui: &mut Ui, panel: &mut PanelContext, Draft { civ, part, text }: &Draft, height: f32) {
    let view = panel.view();
    let (realm, next) = (view.live.present.world.realm(*civ), view.live.tick().next());
    // The next ruler has neither a name nor a face until its first year is committed.
    let is_known = !realm.loses_its_ruler() && view.live.year.is_some();
    let writer = match is_known {
        true => ruler_of(view.scenario(), *civ, realm),
        false => format!("The new ruler of {}", view.scenario().name_of(*civ)),
    };
    if is_known {
        let likeness = ruler_likeness(view, &panel.playback.stage, *civ).posed(Pose::Thinking);
        panel.ui_state.portraits.show(ui, likeness, height, true);
    }
    let verb = match part {
        DraftPart::Answer => "is answering the law",
        DraftPart::Thought => "is thinking",
        DraftPart::Order => "is wording an order",
        DraftPart::Creed => "is wording a creed",
        DraftPart::Letter => "is writing a letter",
    };
    ui.vertical(|ui| {
        ui.label(
            theme::world_text(format!("{} {writer} {verb}", icon::PENCIL_SIMPLE))
                .size(16.5)
                .color(ink::realm(*civ)),
        );
        ui.label(theme::small_text(format!("DRAFT for year {next}. It may yet be changed.")));
        ScrollArea::vertical().stick_to_bottom(true).show(ui, |ui| {
            ui.add(
                Label::new(RichText::new(text).font(FontId::new(16.0, fonts::italic())).color(ink::MUTED))
                    .wrap(),
            );
        });
    });
}

fn outcomes(ui: &mut Ui, panel: &mut PanelContext) {
    let stage = &panel.playback.stage;
    if stage.beats().is_empty() {
        let hint = "The island is new, and its rulers have yet to speak.";
        return drop(
            ui.centered_and_justified(|ui| ui.label(theme::world_text(hint).size(18.0).color(ink::MUTED))),
        );
    }
    let how = if panel.ui_state.has_controls() { " Click a line to watch it." } else { "" };
    ui.label(theme::small_text(format!("In year {}.{how}", panel.view().shown().tick())));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for index in stage.outcomes().into_iter().take(MAX_OUTCOMES) {
            let beat = &stage.beats()[index];
            let (symbol, color) = theme::beat(beat);
            let line = theme::world_text(format!("{symbol} {}", beat.heading)).color(color);
            if ui.add(Button::new(line).frame_when_inactive(false).small().truncate()).clicked() {
                panel.actions.push(UiAction::Encore(index));
            }
        }
    });
}
