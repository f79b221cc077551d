//! Draws what floats over the island: the names of realms, of citizens and of a twin, and each rider's letter.

use bevy_egui::egui::{
    Align2, Area, Button, Context, FontId, Id, LayerId, Pos2, Rect, RichText, Stroke, vec2,
};
use egui_phosphor::regular as icon;
use gilded_void_core::world::CivId;

use super::close_look::CloseLook;
use super::{PanelContext, fonts, theme};
use crate::actors::Hotspot;
use crate::palette::ink;

/// A citizen is named once one unit of the island covers this many points.
const NAMING_SCALE: f32 = 17.0;

pub fn show(ctx: &Context, panel: &mut PanelContext, island_area: Rect) {
    if panel.playback.twin.is_some() {
        return label_islands(ctx, panel);
    }
    let is_between_beats = panel.playback.stage.is_idle() || !panel.playback.is_playing();
    for civ in panel.view().scenario().civs().filter(|_| is_between_beats) {
        name_tag(ctx, panel, civ, island_area);
    }
    for (hotspot, at, scale) in std::mem::take(&mut panel.anchors.hotspots) {
        let (Some(year), false) = (&panel.view().shown().year, panel.ui_state.is_offscreen) else { return };
        let (label, hint, look) = match hotspot {
            Hotspot::Rider(civ) => {
                let look = CloseLook::letter(panel.view().scenario(), year, civ);
                (
                    RichText::new(icon::ENVELOPE_SIMPLE).size(16.0).color(ink::realm(civ)),
                    "Open the letter",
                    look,
                )
            }
            Hotspot::Citizen(civ, index) if scale >= NAMING_SCALE && is_between_beats => {
                let Some(hearing) =
                    panel.view().shown().present.ruler_state(civ).petitioners.hearings.get(index)
                else {
                    continue;
                };
                let look = Some(CloseLook::Citizen(civ, hearing.clone()));
                (theme::small_text(&hearing.citizen.name).color(ink::TEXT), "Read of this life", look)
            }
            Hotspot::Citizen(..) => continue,
        };
        if island_area.shrink(12.0).contains(at) && tag(ctx, hotspot, at, label, hint) {
            panel.ui_state.close_look = look;
        }
    }
}

fn tag(ctx: &Context, hotspot: Hotspot, at: Pos2, label: RichText, hint: &str) -> bool {
    let area = Area::new(Id::new(hotspot)).pivot(Align2::CENTER_BOTTOM).fixed_pos(at).fade_in(false);
    let button = Button::new(label).small().fill(ink::GLASS).stroke(Stroke::new(1.0, ink::OLD_GOLD));
    area.show(ctx, |ui| {
        ui.add(button.wrap_mode(bevy_egui::egui::TextWrapMode::Extend)).on_hover_text(hint).clicked()
    })
    .inner
}

fn name_tag(ctx: &Context, panel: &PanelContext, civ: CivId, island_area: Rect) {
    let Some(keep) = panel.anchors.keeps[civ.index()].filter(|keep| island_area.contains(*keep)) else {
        return;
    };
    let name = format!("{} {}", theme::emblem(civ), panel.view().scenario().name_of(civ));
    let painter = ctx.layer_painter(LayerId::background());
    let text = painter.layout_no_wrap(name, FontId::new(14.0, fonts::serif()), ink::realm(civ));
    let place = Align2::CENTER_BOTTOM.anchor_size(keep - vec2(0.0, 8.0), text.size());
    painter.rect_filled(place.expand2(vec2(5.0, 1.0)), 4, ink::GLASS);
    painter.galley(place.min, text, ink::TEXT);
}

fn label_islands(ctx: &Context, panel: &PanelContext) {
    let painter = ctx.layer_painter(LayerId::background());
    for (is_twin, sky) in [false, true].into_iter().zip(panel.anchors.skies) {
        if let (Some(view), Some(sky)) = (panel.playback.get(is_twin), sky) {
            let name =
                format!("{}, year {}", if is_twin { "What if" } else { "As it was" }, view.shown().tick());
            painter.text(sky, Align2::CENTER_BOTTOM, name, FontId::new(19.0, fonts::serif()), ink::GOLD);
        }
    }
}
