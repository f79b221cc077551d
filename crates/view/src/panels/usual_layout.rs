//! Draws the usual layout: a bar above, the cards at the sides, and the strip, the dock and the timeline below.

use bevy_egui::egui::{Context, Rect};
use gilded_void_core::world::CivId;

use super::{
    PanelContext, banners, chat_vote, dock, hints, map_labels, realm_card, recap, scene_strip, timeline,
    top_bar,
};
use crate::island::IslandLayout;

/// Where the fixed panels go, in points.
pub struct PanelLayout {
    pub top_bar: Rect,
    /// The cards stand in a column on each side.
    pub columns: [Rect; 2],
    /// `None` when the dock leaves no room for it.
    strip: Option<Rect>,
    pub dock: Rect,
    pub timeline: Rect,
    /// The space that the panels leave for the island.
    island_area: Rect,
}

impl PanelLayout {
    pub const GAP: f32 = 8.0;
    const LEAST_ISLAND_HEIGHT: f32 = 60.0;

    pub fn of(screen: Rect, dock_height: f32) -> Self {
        let inner = screen.shrink(Self::GAP);
        let top_bar = inner.with_max_y(inner.top() + 38.0);
        let timeline = inner.with_min_y(inner.bottom() - 38.0);
        let middle = inner.with_min_y(top_bar.bottom() + Self::GAP).with_max_y(timeline.top() - Self::GAP);
        let columns = [middle.with_max_x(middle.left() + 226.0), middle.with_min_x(middle.right() - 226.0)];
        let between =
            middle.with_min_x(columns[0].right() + Self::GAP).with_max_x(columns[1].left() - Self::GAP);
        let dock = between.with_min_y(between.bottom() - dock_height);
        let strip = between.with_min_y(dock.top() - 4.0 - scene_strip::HEIGHT).with_max_y(dock.top() - 4.0);
        let strip = Some(strip).filter(|strip| strip.top() - between.top() >= Self::LEAST_ISLAND_HEIGHT);
        Self {
            top_bar,
            columns,
            strip,
            dock,
            timeline,
            island_area: between.with_max_y(strip.unwrap_or(dock).top()),
        }
    }

    /// Each card is on the same side as its realm, and higher up for a realm that is further back.
    fn card(&self, island: &IslandLayout, civ: CivId) -> Rect {
        let town = |side: CivId| island.sites(side).town;
        let is_east = |side: CivId| town(side).x > -1.0;
        let sharing = island.sides().filter(|side| is_east(*side) == is_east(civ));
        let row = sharing.clone().filter(|side| town(*side).y < town(civ).y).count() as f32;
        let column = self.columns[usize::from(is_east(civ))];
        let pitch = (column.height() + Self::GAP) / sharing.count() as f32;
        let top = column.top() + row * pitch;
        column.with_min_y(top).with_max_y(top + pitch - Self::GAP)
    }
}

/// Returns the space that is left for the island.
pub fn show(ctx: &Context, panel: &mut PanelContext, screen: Rect) -> Rect {
    let layout = PanelLayout::of(screen, dock::height(panel, screen));
    if !panel.ui_state.hidden {
        map_labels::show(ctx, panel, layout.island_area);
        layout.strip.into_iter().for_each(|rect| scene_strip::show(ctx, panel, rect));
        top_bar::show(ctx, panel, layout.top_bar);
        for civ in panel.view().scenario().civs() {
            let rect = layout.card(panel.view().layout(), civ);
            realm_card::show(ctx, panel, civ, rect, rect.left() < screen.center().x);
        }
        dock::show(ctx, panel, layout.dock);
        timeline::show(ctx, panel, layout.timeline);
        chat_vote::show(ctx, panel, layout.island_area);
    }
    banners::show(ctx, panel, layout.island_area);
    if !panel.ui_state.is_offscreen {
        hints::show(ctx, panel, layout.island_area);
        recap::show(ctx, panel);
    }
    layout.island_area
}
