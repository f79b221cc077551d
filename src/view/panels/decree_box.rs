//! The box that a click on a realm opens. In the live year it decrees; in a past one it asks
//! "what if", and forks the world.

use bevy_egui::egui::{
    Align2, Area, Button, Context, Id, Key, KeyboardShortcut, Modifiers, Order, Rect, RichText, ScrollArea,
    Stroke, TextEdit, Ui,
};

use super::{Board, Intent, fonts, theme};
use crate::history::{Command, MAX_DECREE_CHARS, Will};
use crate::view::palette::ink;
use crate::world::{Act, CivId};

const WIDTH: f32 = 310.0;
const SUGGESTIONS: [&str; 4] = [
    "Share the grain with the hungry.",
    "Make peace and trade with your neighbour.",
    "Let the fields rest.",
    "Make war and take their land.",
];

pub struct Draft {
    civ: CivId,
    pub text: String,
    to_both: bool,
    /// Ending an era takes a second click.
    is_reset_armed: bool,
    /// The box stays until the command is safely saved.
    pub is_sent: bool,
    pub refusal: Option<String>,
}

impl Draft {
    pub fn to(civ: CivId, text: String) -> Self {
        Self { civ, text, to_both: false, is_reset_armed: false, is_sent: false, refusal: None }
    }
}

pub fn show(ctx: &Context, board: &mut Board, screen: Rect) {
    let Some(mut draft) = board.desk.draft.take() else { return };
    let story = board.story();
    let place = board.landmarks.keeps[draft.civ.index()].unwrap_or(screen.center());
    let area = Area::new(Id::new("decree box"))
        .order(Order::Foreground)
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(place)
        .constrain_to(screen.shrink(8.0));
    let frame = theme::glass().fill(ink::PANE).stroke(Stroke::new(1.0, ink::GOLD));
    let mut is_open = true;
    area.fade_in(false).show(ctx, |ui| {
        frame.show(ui, |ui| {
            ui.set_width(WIDTH);
            let name = story.scenario().name_of(draft.civ);
            let title = if story.is_live() {
                format!("Decree to {name}")
            } else {
                format!("What if, in {name} after year {}", story.shown().tick())
            };
            ui.label(RichText::new(title).heading().color(ink::realm(draft.civ)));
            let mut will = write(ui, &mut draft);
            ui.horizontal(|ui| {
                if ui.button(if story.is_live() { "Decree" } else { "Fork with this decree" }).clicked() {
                    will = Some(Will::Decree(draft.text.clone()));
                }
                is_open = !ui.button("Cancel").clicked();
                if story.scenario().realms.len() == 2 {
                    ui.checkbox(&mut draft.to_both, "to both realms");
                }
            });
            ui.separator();
            will = acts(ui, &mut draft).or(will);
            ui.label(theme::aside(if story.is_live() {
                "Enter sends. Time slows while this is open."
            } else {
                "Enter forks. This world is left as it is."
            }));

            if let Some(will) = will.filter(|_| !draft.is_sent) {
                let command = Command {
                    to: if draft.to_both { story.scenario().civs().collect() } else { vec![draft.civ] },
                    will,
                };
                board.intents.push(if story.is_live() {
                    Intent::Command(command)
                } else {
                    Intent::Fork(Some(command))
                });
                (draft.is_sent, draft.refusal) = (true, None);
            }
        });
    });
    board.desk.draft = is_open.then_some(draft);
}

fn write(ui: &mut Ui, draft: &mut Draft) -> Option<Will> {
    // Enter is read after the box has taken this frame's letters, so none typed before it is lost.
    let edit = TextEdit::multiline(&mut draft.text)
        .font(bevy_egui::egui::FontId::new(16.0, fonts::serif()))
        .hint_text("Write a law…")
        .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter))
        .desired_rows(2)
        .desired_width(f32::INFINITY);
    let field =
        ScrollArea::vertical().max_height(110.0).min_scrolled_height(110.0).show(ui, |ui| ui.add(edit)).inner;
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    let length = draft.text.chars().count();
    if length > MAX_DECREE_CHARS * 4 / 5 {
        ui.label(
            theme::aside(format!("{length} of {MAX_DECREE_CHARS} characters"))
                .color(if length > MAX_DECREE_CHARS { ink::DANGER } else { ink::MUTED }),
        );
    }
    if let Some(refusal) = &draft.refusal {
        ui.label(RichText::new(refusal).color(ink::DANGER));
    }
    for suggestion in SUGGESTIONS {
        if ui
            .add(
                Button::new(theme::voice(suggestion).size(14.0).color(ink::MUTED))
                    .frame_when_inactive(false)
                    .small(),
            )
            .clicked()
        {
            draft.text = suggestion.into();
        }
    }
    let entered =
        field.has_focus() && ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift);
    entered.then(|| Will::Decree(draft.text.clone()))
}

fn acts(ui: &mut Ui, draft: &mut Draft) -> Option<Will> {
    let mut chosen = None;
    ui.horizontal_wrapped(|ui| {
        for (act, label) in
            [(Act::Famine, "Famine"), (Act::Prosperity, "Prosperity"), (Act::Plague, "Plague")]
        {
            chosen = chosen.or(ui.button(label).clicked().then_some(act));
        }
        let reset = RichText::new(if draft.is_reset_armed { "End the era?" } else { "Great Reset" })
            .color(ink::DANGER);
        if ui.button(reset).clicked() && std::mem::replace(&mut draft.is_reset_armed, true) {
            chosen = Some(Act::Reset);
        }
    });
    chosen.map(Will::Act)
}
