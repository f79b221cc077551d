//! Draws semantic memory as a graph, from causes on the left to effects on the right.

use bevy_egui::egui::epaint::CubicBezierShape;
use bevy_egui::egui::{Align2, Color32, FontId, Sense, Shape, Stroke, Ui, pos2, vec2};
use gilded_void_core::history::deep_mind::FactView;
use gilded_void_core::history::years_listed;
use gilded_void_core::world::CivId;

use crate::palette::ink;
use crate::panels::theme;

const ROW: f32 = 17.0;
/// Room for the longest name on each side.
const MARGINS: [f32; 2] = [60.0, 74.0];

pub fn show(ui: &mut Ui, facts: &[FactView], civ: CivId) {
    if facts.is_empty() {
        ui.label(theme::small_text("None yet. They are counted from its episodes as it dreams."));
        return;
    }
    let nodes = |name: fn(&FactView) -> &'static str| {
        let mut names: Vec<&str> = facts.iter().map(name).collect();
        names.sort_unstable();
        names.dedup();
        names
    };
    let sides = [nodes(|fact| fact.cause), nodes(|fact| fact.effect)];
    let height = ROW * sides[0].len().max(sides[1].len()) as f32;
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let place = |side: usize, name: &str| {
        let row = sides[side].iter().position(|node| *node == name).unwrap_or(0) as f32;
        let x = [rect.left() + MARGINS[0], rect.right() - MARGINS[1]][side];
        pos2(x, rect.top() + height * (row + 0.5) / sides[side].len() as f32)
    };

    let painter = ui.painter();
    for fact in facts {
        let (from, to) = (place(0, fact.cause), place(1, fact.effect));
        let bend = vec2((to.x - from.x) / 2.0, 0.0);
        let stroke = Stroke::new(
            1.3,
            if fact.retired.is_some() { ink::MUTED.gamma_multiply(0.6) } else { ink::realm(civ) },
        );
        let edge = CubicBezierShape::from_points_stroke(
            [from, from + bend, to - bend, to],
            false,
            Color32::TRANSPARENT,
            stroke,
        );
        match fact.retired {
            Some(_) => painter.extend(Shape::dashed_line(&edge.flatten(Some(0.2)), stroke, 2.0, 3.0)),
            None => drop(painter.add(edge)),
        }
    }
    for (side, anchor, gap) in [(0, Align2::RIGHT_CENTER, -5.0), (1, Align2::LEFT_CENTER, 5.0)] {
        for name in &sides[side] {
            painter.circle_filled(place(side, name), 2.5, ink::GOLD);
            painter.text(
                place(side, name) + vec2(gap, 0.0),
                anchor,
                name,
                FontId::proportional(10.5),
                ink::TEXT,
            );
        }
    }
    response.on_hover_ui(|ui| {
        for FactView { cause, effect, sources, retired } in facts {
            let ending = retired.map(|tick| format!("; retired in year {tick}")).unwrap_or_default();
            ui.label(format!("{cause} brings {effect}: years {}{ending}", years_listed(sources)));
        }
    });
}
