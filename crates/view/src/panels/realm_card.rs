//! Draws one realm's card: its ruler, its figures, how it stands with others, and what its ruler believes.
//! It shows nothing that the stage has yet to tell.

use std::cmp::Reverse;

use bevy_egui::egui::{
    Button, Color32, Context, FontId, Id, Label, Rect, Response, RichText, ScrollArea, Sense, Ui,
};
use egui_phosphor::regular as icon;
use gilded_void_core::history::{
    ChronicleLine, ChronicleLineKind, RealmYear, WrongKind, describe_pact, describe_ruler, standing_laws,
};
use gilded_void_core::world::{CivId, Dealing, Figure, Pact, Proposal, Realm, Tick};
use gilded_void_text::clip;

use super::close_look::CloseLook;
use super::{PanelContext, Tab, card_measures, fonts, theme};
use crate::actors::ruler_likeness;
use crate::palette::ink;
use crate::stage::{BeatKind, BeatProgress};
use crate::wording::{amount, creed_standing, figure_name, grievance, steadiness};

/// A shorter card has a smaller portrait, and leaves out the founding creed and the lesser grudges.
const FULL_CARD_HEIGHT: f32 = 380.0;
const BUTTON_HEIGHT: f32 = 22.0;
const GRUDGE_YEARS: u32 = 20;

struct Card<'a, 'b> {
    panel: &'a mut PanelContext<'b>,
    civ: CivId,
    realm: &'b Realm,
    record: Option<&'b RealmYear>,
    now: Tick,
    has_room: bool,
}

pub fn show(ctx: &Context, panel: &mut PanelContext, civ: CivId, rect: Rect, is_on_left: bool) {
    let (view, shown) = (panel.view(), panel.view().shown());
    let (realm, record) = (shown.present.world.realm(civ), shown.year.as_ref().map(|year| year.realm(civ)));
    theme::panel(ctx, Id::new(format!("card {}", civ.0)), rect, |ui, height| {
        let mut card =
            Card { panel, civ, realm, record, now: shown.tick(), has_room: height >= FULL_CARD_HEIGHT };
        ui.spacing_mut().item_spacing.y = if card.has_room { 3.0 } else { 1.0 };
        let list = ScrollArea::vertical().max_height(height - BUTTON_HEIGHT - 4.0).min_scrolled_height(0.0);
        list.auto_shrink([false, true]).show(ui, |ui| {
            ui.horizontal_top(|ui| card.heading(ui, is_on_left));
            card.figures(ui);
            card.relations(ui);
            card.laws(ui);
            card.mind(ui);
            if card.panel.ui_state.settings.is_for_research {
                ui.add_space(5.0);
                card_measures::show(ui, view, civ);
            }
        });
        if panel.offers_commands() {
            let verb = if view.is_live() || view.is_recording { "Decree to" } else { "What if, in" };
            let button = Button::new(format!("{} {verb} {}", icon::LIGHTNING, view.scenario().name_of(civ)))
                .truncate();
            if ui.add_sized([ui.available_width(), BUTTON_HEIGHT], button).clicked() {
                panel.ui_state.open_draft(civ);
            }
        }
    });
}

impl<'b> Card<'_, 'b> {
    fn awaits(&self, civ: CivId, is_it: impl Fn(BeatKind) -> bool) -> bool {
        self.panel.playback.stage.awaits(civ, is_it)
    }

    fn heading(&mut self, ui: &mut Ui, looks_right: bool) {
        let (view, civ) = (self.panel.view(), self.civ);
        let likeness = ruler_likeness(view, &self.panel.playback.stage, civ);
        let is_crowned = self.realm.reign.is_some() || !view.scenario().has_named_rulers();
        if is_crowned {
            let portrait = self.panel.ui_state.portraits.show(
                ui,
                likeness,
                if self.has_room { 76.0 } else { 52.0 },
                looks_right,
            );
            let about = self
                .realm
                .reign
                .as_ref()
                .map(|reign| format!("{}. Click for the family tree.", describe_ruler(reign, self.now)));
            if about.is_some_and(|about| portrait.on_hover_text(about).clicked()) {
                (self.panel.ui_state.tab, self.panel.ui_state.house) = (Some(Tab::Houses), civ);
            }
        }
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let crown = self.panel.crown(civ);
            let name = format!("{} {} {crown}", theme::emblem(civ), view.scenario().name_of(civ));
            ui.add(Label::new(theme::world_text(name).size(17.0).color(ink::realm(civ))).truncate());
            if let Some(reign) = &self.realm.reign {
                ui.add(Label::new(theme::world_text(reign.ruler.to_string())).truncate());
                let has_ended = reign.end.is_some() && !self.awaits(civ, |kind| kind == BeatKind::Death);
                let about = match reign.end.filter(|_| has_ended) {
                    Some(end) => format!("{}, dead", end.epithet),
                    None if reign.ruler.about.is_some() => format!("aged {}", reign.age(self.now)),
                    None => format!("aged {}, {}", reign.age(self.now), reign.ruler.temperament.name()),
                };
                ui.add(Label::new(theme::small_text(about)).truncate());
            }
            if self.has_room || self.realm.reign.is_none() {
                ui.label(theme::small_text(format!("Era {}, year {}", self.realm.era, self.realm.year)));
            }
        });
    }

    /// The numbers move when the year's famine or deed is seen.
    fn figures(&mut self, ui: &mut Ui) {
        let (view, civ) = (self.panel.view(), self.civ);
        let famine = self.panel.playback.stage.progress(civ, |kind| kind == BeatKind::Famine);
        let is_settled = !self.awaits(civ, |kind| kind == BeatKind::Deed)
            || matches!(famine, BeatProgress::Playing(_) | BeatProgress::Over)
            || (self.realm.year == 1 && self.realm.era > 1);
        let last_year = view.shown().last_world.realm(civ);
        let realm = if is_settled { self.realm } else { last_year };
        let seconds = if self.panel.ui_state.settings.reduces_motion || self.panel.ui_state.is_offscreen {
            0.0
        } else {
            1.2
        };
        let moving = |ui: &Ui, figure: Figure| {
            let value = ui.ctx().animate_value_with_time(
                Id::new((civ, figure as u8)),
                figure.of(realm) as f32,
                seconds,
            );
            let trend = match figure.of(realm) - figure.of(last_year) {
                ..-0.005 => icon::ARROW_DOWN,
                0.005.. => icon::ARROW_UP,
                _ => "",
            };
            (value, amount(figure, value.into()), trend)
        };
        let mut asked = None;
        let mut number = |ui: &mut Ui, figure, text: RichText| {
            let button = ui.add(Button::new(text).frame_when_inactive(false).small());
            asked = asked.or(button
                .on_hover_text(format!("Why the {} changed", figure_name(figure)))
                .clicked()
                .then_some(figure));
        };
        ui.spacing_mut().button_padding.x = 1.0;
        ui.horizontal(|ui| {
            for figure in [Figure::People, Figure::Food] {
                let (_, text, trend) = moving(ui, figure);
                number(
                    ui,
                    figure,
                    RichText::new(format!("{text} {}{trend}", figure_name(figure))).size(12.5),
                );
            }
        });
        ui.horizontal(|ui| {
            let (share, text, trend) = moving(ui, Figure::Stability);
            let color = if realm.is_unsteady(view.scenario()) { ink::DANGER } else { ink::realm(civ) };
            number(
                ui,
                Figure::Stability,
                RichText::new(format!("{} {text}{trend}", steadiness(view.scenario(), realm))).color(color),
            );
            theme::meter(ui, share, color);
        });
        if let Some(figure) = asked {
            self.panel.ui_state.close_look = Some(CloseLook::Causes(civ, figure));
        }
        let famine = (self.realm.hunger > 0.0).then_some("famine");
        let conditions: Vec<&str> =
            famine.into_iter().chain(self.realm.fortunes.iter().map(|it| it.name())).collect();
        match self.realm.fallen.filter(|_| !self.awaits(civ, |kind| kind == BeatKind::Fall)) {
            Some(cause) => {
                drop(status(ui, icon::SKULL, format!("Has fallen to {}", cause.name()), ink::DANGER))
            }
            None if conditions.is_empty() || !is_settled => {}
            None => {
                let color = if famine.is_some() { ink::DANGER } else { ink::MUTED };
                status(ui, icon::CLOUD_SUN, format!("This year: {}", conditions.join(", ")), color);
            }
        }
    }

    fn relations(&mut self, ui: &mut Ui) {
        let (view, civ) = (self.panel.view(), self.civ);
        let scenario = view.scenario();
        let letter = self.record.and_then(|record| record.decision.letter.as_ref());
        let letter = letter.filter(|_| !self.awaits(civ, |kind| matches!(kind, BeatKind::Letter { .. })));
        if let Some((wish, to)) = letter.and_then(|letter| Some((wish(letter.proposal)?, letter.to))) {
            status(ui, icon::ENVELOPE_SIMPLE, format!("Wants {wish} {}", scenario.name_of(to)), ink::TEXT);
        }

        let is_told = |by, kind| match kind {
            WrongKind::Betrayed => !self.awaits(by, |it| matches!(it, BeatKind::Betrayal(_))),
            WrongKind::Attacked => !self.awaits(by, |it| matches!(it, BeatKind::Battle(_))),
            _ => !self.awaits(by, |it| matches!(it, BeatKind::Letter { .. })),
        };
        // A realm remembers nothing from before its birth.
        let first = self.now.minus(GRUDGE_YEARS.min(self.realm.year.saturating_sub(1)));
        let wrongs = view.overview.court.wrongs_between(first, self.now).iter();
        let mut wrongs: Vec<_> =
            wrongs.filter(|it| it.to == civ && (it.tick < self.now || is_told(it.by, it.kind))).collect();
        wrongs.sort_by_key(|wrong| Reverse((wrong.kind, wrong.tick)));
        wrongs.dedup_by(|lesser, graver| {
            lesser.by == graver.by && (lesser.kind == graver.kind || lesser.tick == graver.tick)
        });
        for wrong in wrongs.into_iter().take(if self.has_room { 2 } else { 1 }) {
            status(ui, icon::HEART_BREAK, grievance(scenario, wrong), ink::DANGER);
        }

        let is_sworn = |pact: &&Pact| {
            pact.parties().contains(&civ) && !self.awaits(pact.proposer, |it| it == BeatKind::Pact(**pact))
        };
        let world = &view.shown().present.world;
        let not_yet_broken = world.dealings.iter().filter_map(|dealing| match dealing {
            Dealing::Betrayal { by, pact } if self.awaits(*by, |it| it == BeatKind::Betrayal(*pact)) => {
                Some(pact)
            }
            _ => None,
        });
        let pacts: Vec<Pact> =
            world.diplomacy.pacts.iter().chain(not_yet_broken).filter(is_sworn).copied().collect();
        if self.has_room || pacts.len() < 2 {
            return pacts.into_iter().for_each(|pact| {
                drop(status(ui, icon::HANDSHAKE, describe_pact(scenario, pact, civ), ink::GOLD))
            });
        }
        ui.horizontal_wrapped(|ui| {
            status(ui, icon::HANDSHAKE, "Pacts with".into(), ink::GOLD);
            for (pact, partner) in pacts.into_iter().map(|pact| (pact, pact.partner_of(civ))) {
                ui.label(RichText::new(theme::emblem(partner)).color(ink::realm(partner)))
                    .on_hover_text(describe_pact(scenario, pact, civ));
            }
        });
    }

    fn laws(&mut self, ui: &mut Ui) {
        let view = self.panel.view();
        for law in standing_laws(&view.shown().present, view.pending_shown(), self.civ) {
            ui.add_space(if self.has_room { 6.0 } else { 2.0 });
            let text = theme::world_text(format!("{} {}", icon::SCROLL, clip(&law.text, 90)))
                .size(14.0)
                .color(ink::GOLD);
            ui.add(if self.has_room { Label::new(text) } else { Label::new(text).truncate() });
            ui.label(match self.panel.playback.stage.verdict(&view.overview, self.civ, &law) {
                Some(verdict) => theme::verdict(verdict),
                None if law.tick <= self.now => theme::small_text("The law is before the ruler"),
                None => theme::small_text("The law is on its way"),
            });
        }
    }

    /// The realm's latest line of a kind that the stage has told, in this reign.
    fn latest(&self, kind: ChronicleLineKind) -> Option<&'b ChronicleLine> {
        let until =
            if self.awaits(self.civ, |kind| kind == BeatKind::Deed) { self.now.minus(1) } else { self.now };
        let since =
            self.realm.reign.as_ref().map_or(self.now.minus(self.realm.year).next(), |reign| reign.since);
        let mut lines = self.panel.view().shown().chronicle_lines.iter().rev();
        lines.find(|line| {
            (line.civ, line.kind) == (Some(self.civ), kind) && (since..=until).contains(&line.tick)
        })
    }

    fn mind(&mut self, ui: &mut Ui) {
        let (view, civ) = (self.panel.view(), self.civ);
        let mut dread: Vec<_> = self.record.iter().flat_map(|record| &record.dread).collect();
        dread.dedup_by_key(|dread| dread.recoils_from);
        for dread in dread {
            let text = format!("Dreads {}", dread.recoils_from.noun());
            if status(ui, icon::GHOST, text, ink::DREAD).on_hover_text(&dread.text).clicked() {
                self.panel.ui_state.open_ancestor(dread.ancestor);
            }
        }
        if let Some(deep_mind) = &view.shown().present.ruler_state(civ).deep_mind {
            let text = format!("Feels {}", deep_mind.mood.name());
            if status(ui, icon::BRAIN, text, ink::PRAYER).on_hover_text("Open its mind").clicked() {
                self.panel.ui_state.open_mind(civ);
            }
        }
        for (title, kind) in [("THINKS", ChronicleLineKind::Thought), ("BELIEVES", ChronicleLineKind::Creed)]
        {
            if let Some((line, provenance)) =
                self.latest(kind).and_then(|line| Some((line, line.provenance.as_ref()?)))
            {
                ui.add_space(4.0);
                ui.label(theme::small_text(title));
                theme::quotation(ui, line.words.as_deref(), provenance, &mut self.panel.ui_state.inspected);
            }
        }
        let founding = &view.scenario().civ(civ).creed;
        if self.latest(ChronicleLineKind::Creed).is_some_and(|line| line.words.as_ref() == Some(founding)) {
            return drop(ui.label(theme::small_text(creed_standing(-1.0))));
        }
        if let Some(trend) = view.overview.metrics_at(civ, self.now).and_then(|year| year.lean_trend) {
            ui.add_space(2.0);
            let colon = if self.has_room { ":" } else { "" };
            ui.label(theme::small_text(format!("{}{colon}", creed_standing(trend))))
                .on_hover_text(format!("As a meter reads its last five creeds against: {founding}"));
        } else if self.has_room {
            ui.add_space(4.0);
            ui.label(theme::small_text("FOUNDED ON"));
        }
        if self.has_room {
            ui.label(RichText::new(founding).font(FontId::new(13.5, fonts::italic())).color(ink::MUTED));
        }
    }
}

fn status(ui: &mut Ui, symbol: &str, text: String, color: Color32) -> Response {
    ui.add(
        Label::new(RichText::new(format!("{symbol} {text}")).size(12.0).color(color)).sense(Sense::click()),
    )
}

/// To stand between "Wants" and a realm's name.
fn wish(proposal: Proposal) -> Option<&'static str> {
    match proposal {
        Proposal::Peace => Some("peace with"),
        Proposal::AskAid => Some("grain from"),
        Proposal::DemandTribute => Some("tribute from"),
        Proposal::Alliance => Some("an alliance with"),
        Proposal::None | Proposal::Accept | Proposal::Refuse => None,
    }
}
