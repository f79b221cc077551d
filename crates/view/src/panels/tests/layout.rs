//! Tests that the panels stay in their places, whatever the screen and the text.

use super::*;
use crate::Access;
use crate::panels::usual_layout::PanelLayout;

#[test]
fn long_and_foreign_decrees_never_break_the_layout() {
    let world = eventful_world();
    let laws = [
        "W".repeat(1_000),
        "Élevez des forêts à Noël. ".repeat(38),
        "穀物を飢えた人々と分かち合え".repeat(70),
        "شارك الحبوب ".repeat(80),
        "Делитесь зерном 🌾 ".repeat(50),
    ];
    for law in &laws {
        world.command(CivId::FIRST, CommandKind::Decree(law.clone()));
    }
    world.run_until("steward", 15);
    for size in [SIZE, [1920.0, 1080.0], [3840.0, 2160.0]] {
        let mut harness = open(&world, size);
        write_decree(&mut harness, &laws.concat());
        for tab in Tab::ALL {
            harness.state_mut().ui_state.tab = Some(tab);
            harness.run_steps(3);
            let screen = harness.ctx.viewport_rect();
            let layout = PanelLayout::of(screen, 0.3 * screen.height());
            let places = [
                ("card 0", layout.columns[0]),
                ("top bar", layout.top_bar),
                ("dock", layout.dock),
                ("timeline", layout.timeline),
                ("decree box", screen),
            ];
            for (name, place) in places {
                let drawn = harness.ctx.memory(|memory| memory.area_rect(egui::Id::new(name))).unwrap();
                assert!(
                    place.expand(1.5).contains_rect(drawn),
                    "{name} at {size:?} on {tab:?}: {drawn} is not in {place}"
                );
            }
        }
    }
}

#[test]
fn the_row_of_tabs_stays_put_and_uncovered_whichever_is_open() {
    let mut harness = open(&court(), [1024.0, 640.0]);
    let place = harness.get_by_label("Mind").rect().expand(0.5);
    for tab in Tab::ALL {
        harness.get_by_label(tab.name()).click();
        harness.run_steps(3);
        assert_eq!(harness.state().ui_state.tab, Some(tab));
        assert!(place.contains_rect(harness.get_by_label("Mind").rect()), "{tab:?}");
    }
}

#[test]
fn on_a_phone_every_measure_of_the_drift_tab_is_on_the_screen() {
    let mut harness = open(&eventful_world(), [390.0, 800.0]);
    harness.state_mut().playback.main.access = Access::RemoteWatcher;
    harness.run_steps(5);
    harness.get_by_label("Drift").click();
    harness.run_steps(5);
    for label in ["of decisions", "drift", "harshness", "eras"] {
        let rect = harness.get_by_label(label).rect();
        assert!(rect.left() >= 0.0 && rect.right() <= 390.0 && rect.height() < 30.0, "{label}: {rect:?}");
    }
}
