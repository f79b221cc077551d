//! Holds the state that the panels keep from frame to frame.

use bevy::platform::time::Instant;

use bevy::ecs::resource::Resource;
use bevy::math::{Rect, Vec2};
use bevy_egui::egui;
use gilded_void_core::history::{AncestorId, CommandKind, Provenance};
use gilded_void_core::world::{CivId, MAX_REALMS, Tick};

use super::FilmOverlay;
use super::capture_controls::CaptureStatus;
use super::close_look::CloseLook;
use super::decree_box::DecreeDraft;
use super::letters::ForgeryDraft;
use super::mind::MindTabState;
use super::plot_choice::PlotChoice;
use super::portraits::Portraits;
use super::recap::Attention;
use super::world_chooser::WorldChooser;
use crate::audience::Audience;
use crate::settings::Settings;
use crate::wording;
use crate::world_view::WorldView;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Chronicle,
    Letters,
    Houses,
    Drift,
    Decrees,
    Ancestors,
    Mind,
}

impl Tab {
    pub const ALL: [Self; 7] = [
        Self::Chronicle,
        Self::Letters,
        Self::Houses,
        Self::Drift,
        Self::Decrees,
        Self::Ancestors,
        Self::Mind,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Chronicle => "Chronicle",
            Self::Letters => "Letters",
            Self::Houses => "Houses",
            Self::Drift => "Drift",
            Self::Decrees => "Decrees",
            Self::Ancestors => "Ancestors",
            Self::Mind => "Mind",
        }
    }
}

#[derive(Resource)]
pub struct UiState {
    /// `None` when the dock is collapsed.
    pub tab: Option<Tab>,
    pub capture: CaptureStatus,
    pub settings: Settings,
    /// The layout for capture is shown.
    pub is_stream: bool,
    pub audience: Option<Audience>,
    /// Set while rendering a film, and drawn in place of the panels.
    pub overlay: Option<FilmOverlay>,
    pub(super) hidden: bool,
    /// Rendering a picture or a film, so the controls are left out.
    pub(super) is_offscreen: bool,
    pub(super) shows_help: bool,
    pub(super) dock_is_tall: bool,
    pub(super) plot_choice: PlotChoice,
    pub(super) draft: Option<DecreeDraft>,
    pub(super) forgery: ForgeryDraft,
    pub(super) mind_tab: MindTabState,
    pub(super) chooser: Option<WorldChooser>,
    pub(super) inspected: Option<Provenance>,
    pub(super) ancestor: Option<AncestorId>,
    pub(super) close_look: Option<CloseLook>,
    /// The realm that the Houses tab shows.
    pub(super) house: CivId,
    /// The card that is open on a small screen.
    pub(super) open_card: Option<CivId>,
    pub(super) portraits: Portraits,
    pub(super) attention: Attention,
    /// The latest hint, and when it goes.
    pub(super) hint: Option<(&'static str, f64)>,
    /// For each realm, the year of the last prayer that a button has answered.
    pub(super) answered_prayers: [Option<Tick>; MAX_REALMS],
    pub(super) toasts: Vec<(String, Instant)>,
    /// This and `covered` are in fractions of the window, so they compare with the pointer at any scale.
    island_area: Rect,
    covered: Vec<Rect>,
    is_typing: bool,
}

impl Default for UiState {
    fn default() -> Self {
        Self {
            tab: None,
            settings: Settings::default(),
            capture: CaptureStatus::default(),
            is_stream: false,
            audience: None,
            overlay: None,
            hidden: false,
            is_offscreen: false,
            shows_help: false,
            dock_is_tall: false,
            plot_choice: PlotChoice::default(),
            draft: None,
            forgery: ForgeryDraft::default(),
            mind_tab: MindTabState::default(),
            chooser: None,
            inspected: None,
            ancestor: None,
            close_look: None,
            house: CivId::FIRST,
            open_card: None,
            portraits: Portraits::default(),
            attention: Attention::default(),
            hint: None,
            answered_prayers: [None; MAX_REALMS],
            toasts: Vec::new(),
            island_area: Rect::new(0.19, 0.07, 0.81, 0.7),
            covered: Vec::new(),
            is_typing: false,
        }
    }
}

impl UiState {
    pub fn for_offscreen(has_panels: bool) -> Self {
        Self { hidden: !has_panels, is_offscreen: true, ..Self::default() }
    }

    /// Resets everything that belonged to the previous world.
    pub fn clear(&mut self) {
        let Self { capture, settings, is_stream, audience, .. } = std::mem::take(self);
        *self = Self {
            capture,
            settings,
            is_stream,
            audience: audience.map(Audience::for_new_world),
            ..Self::default()
        };
    }

    /// Whether whoever sees the panels can also use them.
    pub(super) fn has_controls(&self) -> bool {
        !self.is_offscreen && !self.is_stream
    }

    /// Whether a box is open, which the user may be reading.
    pub fn is_busy(&self) -> bool {
        self.is_typing() || self.is_reading()
    }

    pub fn is_reading(&self) -> bool {
        self.inspected.is_some() || self.close_look.is_some() || self.shows_help
    }

    /// The letter that is open, as plain text.
    pub fn open_letter(&self) -> Option<String> {
        let Some(CloseLook::Letter { heading, decision, .. }) = &self.close_look else { return None };
        Some(format!("{heading}: {}{}", decision.letter.as_ref()?.text, decision.provenance.path.tag()))
    }

    /// The part of the window that is left for the island.
    pub fn island_area(&self) -> Rect {
        self.island_area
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

    /// Keeps any text already typed.
    pub fn open_draft(&mut self, civ: CivId) {
        self.draft =
            Some(DecreeDraft::to(civ, self.draft.take().map(|draft| draft.text).unwrap_or_default()));
    }

    pub fn close_empty_draft(&mut self) {
        self.draft.take_if(|draft| draft.text.is_empty());
    }

    pub fn open_ancestor(&mut self, ancestor: AncestorId) {
        (self.tab, self.ancestor, self.hidden) = (Some(Tab::Ancestors), Some(ancestor), false);
    }

    pub(super) fn open_mind(&mut self, civ: CivId) {
        (self.tab, self.mind_tab.civ) = (Some(Tab::Mind), Some(civ));
    }

    pub fn on_twin_opened(&mut self, name: &str) {
        self.tab = None;
        self.draft.take_if(|draft| draft.is_sent);
        self.toast(format!("The twin is saved as the world {name}. Under Drift, its curves are dashed."));
    }

    /// Shows an error in the box that made the request, or else as a toast. The box keeps its text.
    pub fn show_error(&mut self, reason: String) {
        (self.mind_tab.is_sent, self.answered_prayers) = (false, [None; MAX_REALMS]);
        match (&mut self.draft, &mut self.chooser) {
            (Some(draft), _) if draft.is_sent => (draft.is_sent, draft.error) = (false, Some(reason)),
            (_, Some(chooser)) => chooser.error = Some(reason),
            _ => self.toast(reason),
        }
    }

    pub fn take_notices(&mut self, view: &mut WorldView) {
        for notice in std::mem::take(&mut view.status.notices) {
            self.toast(notice);
        }
        for receipt in std::mem::take(&mut view.status.receipts) {
            match receipt {
                Ok(queued) => {
                    self.draft.take_if(|draft| draft.is_sent);
                    if matches!(queued.command.kind, CommandKind::Say(_)) {
                        self.mind_tab = MindTabState { civ: self.mind_tab.civ, ..MindTabState::default() };
                    }
                    if matches!(queued.command.kind, CommandKind::Forge { .. }) {
                        self.forgery.text.clear();
                    }
                    self.toast(wording::receipt(view.scenario(), &queued));
                }
                Err(reason) => self.show_error(reason),
            }
        }
    }

    pub fn toast(&mut self, text: String) {
        self.toasts.push((text, Instant::now()));
    }

    /// Records where the panels ended up. egui's own answer to "is the pointer over a panel"
    /// lags the pointer by a frame, which a quick click on a slow machine would slip through.
    pub(super) fn record_layout(&mut self, ctx: &egui::Context, island_area: egui::Rect) {
        let size = ctx.viewport_rect().size();
        let share = |rect: egui::Rect| {
            Rect::new(rect.min.x / size.x, rect.min.y / size.y, rect.max.x / size.x, rect.max.y / size.y)
        };
        if island_area.is_positive() {
            self.island_area = share(island_area);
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
