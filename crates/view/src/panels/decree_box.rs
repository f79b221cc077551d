//! Draws the box that a click on a realm opens. In the live year it sends a decree, and in a past year it
//! forks the world.

use bevy_egui::egui::{
    Align2, Area, Button, Context, Id, Key, KeyboardShortcut, Modifiers, Order, Pos2, Rect, RichText,
    ScrollArea, Stroke, TextEdit, Ui,
};
use gilded_void_core::history::{Command, CommandKind, MAX_DECREE_CHARS};
use gilded_void_core::world::{ArchitectAct, CivId};

use super::{PanelContext, fonts, theme};
use crate::answers::fitting_laws;
use crate::palette::ink;

const WIDTH: f32 = 310.0;
const SUGGESTIONS: [&str; 4] = [
    "Share the grain with the hungry.",
    "Make peace and trade with your neighbour.",
    "Let the fields rest.",
    "Make war and take their land.",
];

pub struct DecreeDraft {
    civ: CivId,
    pub text: String,
    /// Where it opened. It stays there if the camera moves.
    place: Option<Pos2>,
    to_all: bool,
    /// Ending an era takes a second click.
    is_reset_armed: bool,
    /// The box stays open until the command is saved.
    pub is_sent: bool,
    pub error: Option<String>,
}

impl DecreeDraft {
    pub fn to(civ: CivId, text: String) -> Self {
        Self { civ, text, place: None, to_all: false, is_reset_armed: false, is_sent: false, error: None }
    }
}

pub fn show(ctx: &Context, panel: &mut PanelContext, screen: Rect) {
    let Some(mut draft) = panel.ui_state.draft.take() else { return };
    let view = panel.view();
    let place = *draft.place.get_or_insert(
        panel.anchors.keeps[draft.civ.index()]
            .filter(|keep| screen.shrink(100.0).contains(*keep))
            .unwrap_or(screen.center()),
    );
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
            let name = view.scenario().name_of(draft.civ);
            if !view.takes_commands() {
                ui.label(format!("Return to the live year to send your words to {name}."));
                return is_open = !ui.button("Cancel").clicked();
            }
            let title = if view.is_recording {
                format!("Take over, with a decree to {name}")
            } else if view.is_live() {
                format!("Decree to {name}")
            } else {
                format!("What if, in {name} after year {}", view.shown().tick())
            };
            ui.label(RichText::new(title).heading().color(ink::realm(draft.civ)));
            let realm = view.shown().present.world.realm(draft.civ);
            let fitting = fitting_laws(view.scenario(), realm);
            let mut kind = text_field(ui, &mut draft, if realm.desperate { &fitting } else { &SUGGESTIONS });
            ui.horizontal(|ui| {
                if ui
                    .button(if view.is_live() || view.is_recording {
                        "Decree"
                    } else {
                        "Fork with this decree"
                    })
                    .clicked()
                {
                    kind = Some(CommandKind::Decree(draft.text.clone()));
                }
                if ui.button("Ask").on_hover_text("The ruler answers, and no law is made").clicked() {
                    kind = Some(CommandKind::Say(draft.text.clone()));
                }
                is_open = !ui.button("Cancel").clicked();
                if view.scenario().realms.len() > 1 {
                    ui.checkbox(&mut draft.to_all, "to every realm");
                }
            });
            ui.separator();
            kind = acts(ui, &mut draft, view.scenario().has_named_rulers()).or(kind);
            ui.label(theme::small_text(if view.is_recording {
                "Enter makes a world of your own from this year."
            } else if !view.is_local() {
                "Enter sends."
            } else if view.is_live() {
                "Enter sends. Time slows while this is open."
            } else {
                "Enter forks. This world is left as it is."
            }));

            if let Some(kind) = kind.filter(|_| !draft.is_sent) {
                let command = Command {
                    to: if draft.to_all { view.scenario().civs().collect() } else { vec![draft.civ] },
                    kind,
                };
                panel.command_or_fork(command);
                (draft.is_sent, draft.error) = (true, None);
            }
        });
    });
    panel.ui_state.draft = is_open.then_some(draft);
}

fn text_field(ui: &mut Ui, draft: &mut DecreeDraft, suggestions: &[&str]) -> Option<CommandKind> {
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
            theme::small_text(format!("{length} of {MAX_DECREE_CHARS} characters"))
                .color(if length > MAX_DECREE_CHARS { ink::DANGER } else { ink::MUTED }),
        );
    }
    if let Some(error) = &draft.error {
        ui.label(RichText::new(error).color(ink::DANGER));
    }
    for &suggestion in suggestions {
        if ui
            .add(
                Button::new(theme::world_text(suggestion).size(14.0).color(ink::MUTED))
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
    entered.then(|| CommandKind::Decree(draft.text.clone()))
}

fn acts(ui: &mut Ui, draft: &mut DecreeDraft, has_heirs: bool) -> Option<CommandKind> {
    let mut chosen = None;
    ui.horizontal_wrapped(|ui| {
        for (act, label) in [
            (ArchitectAct::Famine, "Famine"),
            (ArchitectAct::Prosperity, "Prosperity"),
            (ArchitectAct::Plague, "Plague"),
        ] {
            chosen = chosen.or(ui.button(label).clicked().then_some(act));
        }
        if has_heirs
            && ui.button("Strike down").on_hover_text("The ruler dies, and the heir succeeds").clicked()
        {
            chosen = Some(ArchitectAct::Strike);
        }
        let reset = RichText::new(if draft.is_reset_armed { "End the era?" } else { "Great Reset" })
            .color(ink::DANGER);
        if ui.button(reset).clicked() && std::mem::replace(&mut draft.is_reset_armed, true) {
            chosen = Some(ArchitectAct::Reset);
        }
    });
    chosen.map(CommandKind::Act)
}
