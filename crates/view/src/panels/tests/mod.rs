//! Tests the panels with egui alone, over a real log.

mod commands;
mod drama;
mod layout;
mod status;
mod tabs;

use std::time::Duration;

use bevy_egui::egui::{Event, Key, vec2};
use crossbeam_channel::{Receiver, Sender, unbounded};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use gilded_void_core::history::{CommandKind, EngineControl, EngineUpdate};
use gilded_void_core::world::{ArchitectAct, Scenario};
use gilded_void_engine::testing::TestWorld;

use super::*;
use crate::WorldLink;

const SIZE: [f32; 2] = [1280.0, 720.0];

struct PanelFixture {
    playback: Playback,
    ui_state: UiState,
    hotspots: Vec<(Hotspot, Pos2, f32)>,
    actions: Vec<UiAction>,
    updates: Sender<EngineUpdate>,
    controls: Receiver<EngineControl>,
}

/// Valdris is given a law in year 3 and is reset in year 6, and the world runs to year 14.
fn eventful_world() -> TestWorld {
    let world = TestWorld::new("");
    world
        .run_until("steward", 2)
        .command(CivId::SECOND, CommandKind::Decree("Plant orchards.".into()))
        .run_until("steward", 5);
    world.command(CivId::FIRST, CommandKind::Act(ArchitectAct::Reset)).run_until("steward", 14);
    world
}

/// Valdris's ruler is struck down in year 3, and its heir is given a law in year 5.
fn court() -> TestWorld {
    let world = TestWorld::new(Scenario::built_in("default").unwrap());
    world
        .run_until("faithful", 2)
        .command(CivId::FIRST, CommandKind::Act(ArchitectAct::Strike))
        .run_until("faithful", 4);
    world.command(CivId::FIRST, CommandKind::Decree("Make war.".into())).run_until("faithful", 5);
    world
}

fn open(world: &TestWorld, size: [f32; 2]) -> Harness<'static, PanelFixture> {
    let ((updates, update_receiver), (control_sender, controls)) = (unbounded(), unbounded());
    let read_only = WorldLink::for_test(world, Tick::LAST);
    let link = WorldLink { updates: update_receiver, controls: control_sender, ..read_only };
    let fixture = PanelFixture {
        playback: Playback::new(link),
        ui_state: UiState::default(),
        hotspots: Vec::new(),
        actions: Vec::new(),
        updates,
        controls,
    };
    let frame = |ui: &mut egui::Ui, fixture: &mut PanelFixture| {
        fixture.playback.advance(
            Duration::from_millis(250),
            fixture.ui_state.is_drafting(),
            fixture.ui_state.is_reading(),
        );
        while !fixture.playback.main.is_loaded() {
            fixture.playback.main.poll();
        }
        fixture.ui_state.take_notices(&mut fixture.playback.main);
        let panel = PanelContext {
            playback: &fixture.playback,
            ui_state: &mut fixture.ui_state,
            quality: Quality::Low,
            anchors: ScreenAnchors { hotspots: fixture.hotspots.clone(), ..ScreenAnchors::default() },
            actions: Vec::new(),
        };
        fixture.actions.extend(draw(ui.ctx(), panel));
    };
    let mut harness = Harness::builder().with_size(vec2(size[0], size[1])).build_ui_state(frame, fixture);
    harness.run_steps(4);
    harness
}

fn click(harness: &mut Harness<PanelFixture>, label: &str) {
    harness.get_by_label_contains(label).click();
    harness.run_steps(4);
}

fn send_update(harness: &mut Harness<PanelFixture>, update: EngineUpdate) {
    harness.state().updates.send(update).unwrap();
    harness.run_steps(3);
}

fn shows(harness: &Harness<PanelFixture>, text: &str) -> bool {
    harness.query_all_by_label_contains(text).next().is_some()
}

fn write_decree(harness: &mut Harness<PanelFixture>, text: &str) {
    harness.state_mut().ui_state.open_draft(CivId::FIRST);
    harness.run_steps(3);
    harness.event(Event::Text(text.into()));
    harness.run_steps(3);
}
