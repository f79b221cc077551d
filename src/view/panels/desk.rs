//! What the panels remember from frame to frame.

use std::time::Instant;

use bevy::ecs::resource::Resource;
use bevy::math::{Rect, Vec2};
use bevy_egui::egui;

use super::captions::Caption;
use super::chart::Chart;
use super::chooser::Chooser;
use super::decree_box::Draft;
use super::mind::Audience;
use crate::history::{AncestorId, Provenance, Will};
use crate::view::film::{Slide, Studio};
use crate::view::story::Story;
use crate::world::CivId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Chronicle,
    Drift,
    Decrees,
    Ancestors,
    Mind,
}

impl Tab {
    pub const ALL: [Self; 5] = [Self::Chronicle, Self::Drift, Self::Decrees, Self::Ancestors, Self::Mind];

    pub fn name(self) -> &'static str {
        ["Chronicle", "Drift", "Decrees", "Ancestors", "Mind"][self as usize]
    }
}

#[derive(Resource)]
pub struct Desk {
    /// `None` when the dock is folded away.
    pub tab: Option<Tab>,
    pub studio: Studio,
    /// The frame of a film, which is drawn in place of the panels.
    pub slide: Option<Slide>,
    pub(super) hidden: bool,
    /// Nobody can press anything, so the controls are left out.
    pub(super) is_picture: bool,
    pub(super) shows_help: bool,
    pub(super) dock_is_tall: bool,
    pub(super) chart: Chart,
    pub(super) draft: Option<Draft>,
    pub(super) audience: Audience,
    pub(super) chooser: Option<Chooser>,
    pub(super) inspected: Option<Provenance>,
    pub(super) ancestor: Option<AncestorId>,
    pub(super) captions: [Option<Caption>; 2],
    pub(super) toasts: Vec<(String, Instant)>,
    /// These are shares of the window, so that they need no scale to compare with the pointer.
    room: Rect,
    covered: Vec<Rect>,
    is_typing: bool,
}

impl Default for Desk {
    fn default() -> Self {
        Self {
            tab: Some(Tab::Chronicle),
            studio: Studio::default(),
            slide: None,
            hidden: false,
            is_picture: false,
            shows_help: false,
            dock_is_tall: false,
            chart: Chart::default(),
            draft: None,
            audience: Audience::default(),
            chooser: None,
            inspected: None,
            ancestor: None,
            captions: [None, None],
            toasts: Vec::new(),
            room: Rect::new(0.19, 0.07, 0.81, 0.7),
            covered: Vec::new(),
            is_typing: false,
        }
    }
}

impl Desk {
    pub fn for_a_picture(has_panels: bool) -> Self {
        Self { hidden: !has_panels, is_picture: true, ..Self::default() }
    }

    /// Puts away all that belonged to the last world.
    pub fn clear(&mut self) {
        *self = Self { studio: std::mem::take(&mut self.studio), ..Self::default() };
    }

    /// Whether a box is open, which the user may be reading.
    pub fn is_busy(&self) -> bool {
        self.is_typing() || self.inspected.is_some() || self.shows_help
    }

    /// The part of the window that is left for the island.
    pub fn room(&self) -> Rect {
        self.room
    }

    /// Whether a panel lies over a point of the window.
    pub fn covers(&self, point: Vec2) -> bool {
        self.covered.iter().any(|panel| panel.contains(point))
    }

    pub fn is_typing(&self) -> bool {
        self.is_typing || self.draft.is_some() || self.chooser.is_some()
    }

    pub fn is_drafting(&self) -> bool {
        self.draft.is_some()
    }

    /// Keeps any words already written.
    pub fn open_draft(&mut self, civ: CivId) {
        self.draft = Some(Draft::to(civ, self.draft.take().map(|draft| draft.text).unwrap_or_default()));
    }

    pub fn put_away_empty_draft(&mut self) {
        self.draft.take_if(|draft| draft.text.is_empty());
    }

    pub fn open_ancestor(&mut self, ancestor: AncestorId) {
        (self.tab, self.ancestor, self.hidden) = (Some(Tab::Ancestors), Some(ancestor), false);
    }

    pub(super) fn open_mind(&mut self, civ: CivId) {
        (self.tab, self.audience.civ) = (Some(Tab::Mind), Some(civ));
    }

    pub fn twin_arrived(&mut self, name: &str) {
        self.tab = Some(Tab::Drift);
        self.draft.take_if(|draft| draft.is_sent);
        self.toast(format!("The twin is saved as the world {name}. Its curves are dashed."));
    }

    /// Shows why something was refused, in the box that asked for it, whose words are kept.
    pub fn refuse(&mut self, reason: String) {
        self.audience.is_sent = false;
        match (&mut self.draft, &mut self.chooser) {
            (Some(draft), _) if draft.is_sent => (draft.is_sent, draft.refusal) = (false, Some(reason)),
            (_, Some(chooser)) => chooser.refusal = Some(reason),
            _ => self.toast(reason),
        }
    }

    pub fn take_news(&mut self, story: &mut Story) {
        for notice in std::mem::take(&mut story.status.notices) {
            self.toast(notice);
        }
        for receipt in std::mem::take(&mut story.status.receipts) {
            match receipt {
                Ok(queued) => {
                    self.draft.take_if(|draft| draft.is_sent);
                    if matches!(queued.command.will, Will::Say(_)) {
                        self.audience = Audience { civ: self.audience.civ, ..Audience::default() };
                    }
                    self.toast(queued.receipt(story.scenario()));
                }
                Err(reason) => self.refuse(reason),
            }
        }
    }

    pub fn toast(&mut self, text: String) {
        self.toasts.push((text, Instant::now()));
    }

    /// Records where the panels ended up. egui's own answer to "is the pointer over a panel"
    /// lags the pointer by a frame, which a quick click on a slow machine would slip through.
    pub(super) fn note_layout(&mut self, ctx: &egui::Context, room: egui::Rect) {
        let size = ctx.viewport_rect().size();
        let share = |rect: egui::Rect| {
            Rect::new(rect.min.x / size.x, rect.min.y / size.y, rect.max.x / size.x, rect.max.y / size.y)
        };
        if room.is_positive() {
            self.room = share(room);
        }
        self.covered = ctx.memory(|memory| {
            let panels = memory
                .areas()
                .visible_layer_ids()
                .into_iter()
                .filter(|layer| matches!(layer.order, egui::Order::Middle | egui::Order::Foreground));
            panels.filter_map(|layer| memory.area_rect(layer.id)).map(share).collect()
        });
        self.is_typing = ctx.text_edit_focused();
    }
}
