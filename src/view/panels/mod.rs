//! The panels. Each is a function that reads a [`Board`] and asks for changes with [`Intent`]s,
//! so all of them can be drawn and tested without Bevy.

mod ancestors;
mod banners;
mod captions;
mod card;
mod chart;
mod chooser;
mod chronicle;
mod decree_box;
mod decrees;
mod desk;
mod dock;
mod eras;
mod fonts;
mod inspector;
mod keys;
mod mind;
mod plots;
mod slide;
mod studio;
mod theme;
mod timeline;
mod top_bar;

#[cfg(test)]
mod tests;

use bevy::asset::AssetEventSystems;
use bevy::prelude::*;
use bevy_egui::egui::{self, Pos2, Rect, pos2};
use bevy_egui::{EguiContexts, EguiPlugin, EguiPostUpdateSet, EguiPrimaryContextPass};

pub use desk::{Desk, Tab};

use super::film::Capture;
use super::island::sites::Sites;
use super::realm::KEEP_HEIGHT;
use super::stage::TWIN_OFFSET;
use super::story::{Speed, Stories, Story};
use super::{Choice, Quality, Step};
use crate::history::Command;
use crate::world::Tick;

pub fn plugin(app: &mut App) {
    app.add_plugins(EguiPlugin::default())
        .init_resource::<Desk>()
        .add_systems(EguiPrimaryContextPass, show.in_set(Step::Draw));
    // Otherwise a letter that is new to the font atlas may be missing for a frame.
    app.configure_sets(PostUpdate, AssetEventSystems.after(EguiPostUpdateSet::PostProcessOutput));
}

/// What a panel asks for.
#[derive(Message, Debug, Clone, PartialEq)]
pub enum Intent {
    TogglePlay,
    Speed(Speed),
    /// [`Tick::LAST`] returns to the live year.
    Seek(Tick),
    Command(Command),
    Silence,
    /// A twin from the year on show, with a command or none.
    Fork(Option<Command>),
    CloseTwin,
    Open(Choice),
    Quality(Quality),
    Capture(Capture),
}

/// What the panels are drawn from, in one frame.
struct Board<'a> {
    stories: &'a Stories,
    desk: &'a mut Desk,
    quality: Quality,
    landmarks: Landmarks,
    intents: Vec<Intent>,
}

impl<'a> Board<'a> {
    fn story(&self) -> &'a Story {
        &self.stories.main
    }
}

/// Where things on the island are on the screen, if they are in front of the camera.
#[derive(Default, Clone, Copy)]
struct Landmarks {
    keeps: [Option<Pos2>; 2],
    /// Where each side's Echo is spoken.
    citizens: [Option<Pos2>; 2],
    /// The sky over the island, and over its twin.
    skies: [Option<Pos2>; 2],
}

/// Where the fixed panels go, in points.
struct Layout {
    top_bar: Rect,
    cards: [Rect; 2],
    dock: Rect,
    timeline: Rect,
    /// What is left for the island.
    room: Rect,
}

impl Layout {
    const GAP: f32 = 8.0;

    fn of(screen: Rect, dock_height: f32) -> Self {
        let inner = screen.shrink(Self::GAP);
        let top_bar = inner.with_max_y(inner.top() + 38.0);
        let timeline = inner.with_min_y(inner.bottom() - 38.0);
        let middle = inner.with_min_y(top_bar.bottom() + Self::GAP).with_max_y(timeline.top() - Self::GAP);
        let cards = [middle.with_max_x(middle.left() + 226.0), middle.with_min_x(middle.right() - 226.0)];
        let between = middle.with_min_x(cards[0].right() + Self::GAP).with_max_x(cards[1].left() - Self::GAP);
        let dock = between.with_min_y(between.bottom() - dock_height);
        Self { top_bar, cards, dock, timeline, room: between.with_max_y(dock.top()) }
    }
}

fn show(
    mut contexts: EguiContexts,
    stories: Res<Stories>,
    quality: Res<Quality>,
    camera: Single<(&Camera, &Transform)>,
    mut desk: ResMut<Desk>,
    mut intents: MessageWriter<Intent>,
) -> Result {
    let ctx = contexts.ctx_mut()?;
    let (screen, eye) = (ctx.viewport_rect(), GlobalTransform::from(*camera.1));
    let project = |point: Vec3| {
        let ndc = camera.0.world_to_ndc(&eye, point).filter(|ndc| ndc.z > 0.0)?;
        Some(pos2((ndc.x + 1.0) / 2.0 * screen.width(), (1.0 - ndc.y) / 2.0 * screen.height()))
    };
    let over = |spot: Vec2, height: f32| project(vec3(spot.x, height, spot.y));
    let landmarks = Landmarks {
        keeps: Sites::both().map(|sites| over(sites.town, KEEP_HEIGHT)),
        citizens: Sites::both().map(|sites| over(sites.speaker, 1.2)),
        skies: [Vec3::ZERO, TWIN_OFFSET].map(|origin| project(origin + vec3(0.0, 38.0, -12.0))),
    };
    intents.write_batch(draw(
        ctx,
        Board { stories: &stories, desk: &mut desk, quality: *quality, landmarks, intents: Vec::new() },
    ));
    Ok(())
}

fn draw(ctx: &egui::Context, mut board: Board) -> Vec<Intent> {
    // Fonts take effect a frame after they are set.
    if !theme::is_ready(ctx, board.desk.is_picture) {
        return Vec::new();
    }
    let screen = ctx.viewport_rect();
    if let Some(slide) = &board.desk.slide {
        let room = slide::show(ctx, board.story(), slide, !board.desk.hidden);
        board.desk.note_layout(ctx, room);
        return Vec::new();
    }
    let layout = Layout::of(screen, dock::height(&board, screen));
    keys::obey(ctx, &mut board);
    if !board.desk.hidden {
        captions::show(ctx, &mut board, &layout);
        top_bar::show(ctx, &mut board, layout.top_bar);
        for civ in board.story().scenario().civs() {
            card::show(ctx, &mut board, civ, layout.cards[civ.index()]);
        }
        dock::show(ctx, &mut board, layout.dock);
        timeline::show(ctx, &mut board, layout.timeline);
    }
    banners::show(ctx, &mut board, layout.room);
    decree_box::show(ctx, &mut board, screen);
    inspector::show(ctx, &mut board);
    chooser::show(ctx, &mut board);
    keys::show_help(ctx, &mut board);
    let room = if board.desk.hidden { screen.shrink2(screen.size() * 0.04) } else { layout.room };
    board.desk.note_layout(ctx, room);
    board.intents
}
