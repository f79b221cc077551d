//! Draws the viewers' ballot and its tally.

use bevy_egui::egui::{Align, Context, Layout, Rect, RichText, Ui};
use egui_phosphor::regular as icon;
use gilded_void_text::counted;

use super::{PanelContext, theme};
use crate::audience::Ballot;
use crate::palette::ink;

pub const WIDTH: f32 = 236.0;

/// In the top right corner of `area`.
pub fn show(ctx: &Context, panel: &mut PanelContext, area: Rect) {
    let (view, Some(audience)) = (panel.view(), &panel.ui_state.audience) else { return };
    theme::panel(ctx, "chat vote", area.with_min_x(area.right() - WIDTH), |ui, _| {
        if let Some((outcome, _)) = &audience.outcome {
            ui.label(theme::world_text(outcome).color(ink::GOLD));
        }
        if let Some(ballot) = &audience.ballot {
            ui.label(theme::world_text(&ballot.question).size(17.0).color(ink::realm(ballot.civ)));
            let prayer = view.live.year.as_ref().and_then(|year| year.realm(ballot.civ).prayer.as_ref());
            if let Some(prayer) = prayer.filter(|_| ballot.is_for_prayer) {
                ui.label(theme::small_text(prayer.quote().excerpt(110).to_string()));
            }
            tally(ui, ballot);
        }
        let status = match (&audience.ballot, audience.next_law) {
            _ if !audience.is_connected => format!("{} Chat is not connected", icon::WARNING),
            (Some(ballot), _) => {
                let (votes, left) = (counted(ballot.voters(), "vote"), ballot.left.as_secs_f32().ceil());
                format!("Type a number in chat · {votes} · {left} s")
            }
            (None, Some(year)) if year > view.shown().tick() => {
                format!("Chat votes again in year {year}. Suggest with !law")
            }
            (None, _) => "Chat votes soon. Suggest a law with !law".into(),
        };
        ui.label(theme::small_text(status).color(ink::TEXT));
        if let Some(ballot) = &audience.ballot {
            theme::meter(ui, ballot.left.div_duration_f32(ballot.length), ink::PRAYER);
        }
    });
}

fn tally(ui: &mut Ui, ballot: &Ballot) {
    for (option, number) in ballot.options.iter().zip(1..) {
        ui.horizontal_top(|ui| {
            ui.label(RichText::new(format!("{number}")).size(15.0).color(ink::GOLD));
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                ui.label(RichText::new(option.votes.to_string()).color(ink::MUTED));
                ui.with_layout(Layout::top_down(Align::Min), |ui| ui.label(&option.label));
            });
        });
        theme::meter(ui, option.votes as f32 / ballot.voters().max(1) as f32, ink::GOLD);
    }
}
