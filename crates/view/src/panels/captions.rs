//! Draws the captions over the island: each ruler's order above its capital, and a dream or an Echo below.

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{
    Align2, Area, Context, FontId, Id, LayerId, Order, Pos2, Rect, Stroke, TextFormat, pos2, vec2,
};
use gilded_void_core::history::{Provenance, RealmYear};
use gilded_void_core::world::{CivId, Tick};
use gilded_void_text::{clip, reading_seconds};

use super::{PanelContext, PanelLayout, fonts, theme};
use crate::island::sites::IslandShape;
use crate::palette::ink;

const WIDTH: f32 = 250.0;
const MAX_CHARS: usize = 220;
/// With less height, the captions would hide the island and each other.
const MIN_ISLAND_HEIGHT: f32 = 280.0;
/// More would hide the island, so further realms take turns.
const MAX_SPEAKERS: usize = 2;
const TURN_SECONDS: f64 = 6.0;

/// A caption outlasts its year when years go by faster than it can be read.
pub struct Caption {
    tick: Tick,
    heading: String,
    /// The petition that the words answer.
    petition: Option<String>,
    words: Option<String>,
    provenance: Provenance,
    read_by: f64,
}

impl Caption {
    fn of(tick: Tick, record: &RealmYear, now: f64) -> Self {
        let decision = &record.decision;
        let answers =
            if record.laws.iter().any(|law| law.tick == tick) { ", in answer to the law" } else { "" };
        let (heading, words, provenance) = match &record.fall {
            Some(fall) => (
                format!("fallen to {}", fall.ancestor.cause.name()),
                &fall.ancestor.narrative,
                &fall.provenance,
            ),
            None => (format!("{}{answers}", decision.heading()), &decision.text, &decision.provenance),
        };
        let words = words.as_deref().map(|words| clip(words, MAX_CHARS));
        let petition = record.petition.as_ref().filter(|_| record.fall.is_none()).map(|petition| {
            format!(
                "{} the {} asks about {}",
                petition.citizen.name, petition.citizen.trade, petition.subject
            )
        });
        let shown = [Some(&heading), petition.as_ref(), words.as_ref()].into_iter().flatten();
        let read_by = now + f64::from(shown.map(|text| reading_seconds(text)).sum::<f32>());
        Self {
            tick,
            heading: format!("Year {tick} · {heading}"),
            petition,
            words,
            provenance: provenance.clone(),
            read_by,
        }
    }
}

pub fn show(ctx: &Context, panel: &mut PanelContext, layout: &PanelLayout) {
    if panel.playback.twin.is_some() {
        return label_islands(ctx, panel);
    }
    if layout.island_area.height() < MIN_ISLAND_HEIGHT {
        return;
    }
    // Speakers are taken from opposite seats, so that their captions lie apart.
    let turns = panel.view().scenario().realms.len().div_ceil(MAX_SPEAKERS);
    let turn = (ctx.input(|input| input.time) / TURN_SECONDS) as usize % turns;
    for civ in panel.view().scenario().civs() {
        update_caption(ctx, panel, civ);
        if turns > 1 {
            name_tag(ctx, panel, civ);
        }
        if civ.index() % turns != turn {
            continue;
        }
        if let Some(keep) = panel.anchors.keeps[civ.index()].filter(|keep| layout.island_area.contains(*keep))
        {
            order_bubble(ctx, panel, civ, keep, layout.island_area);
        }
        if let Some(citizen) = panel.anchors.citizens[civ.index()]
            .filter(|citizen| layout.island_area.contains(*citizen) && turns == 1)
        {
            dream_or_echo_bubble(ctx, panel, civ, citizen, layout.island_area);
        }
    }
}

fn name_tag(ctx: &Context, panel: &PanelContext, civ: CivId) {
    let Some(keep) = panel.anchors.keeps[civ.index()] else { return };
    let (painter, name) = (ctx.layer_painter(LayerId::background()), panel.view().scenario().name_of(civ));
    let text = painter.layout_no_wrap(name.into(), FontId::new(14.0, fonts::serif()), ink::realm(civ));
    let place = Align2::CENTER_BOTTOM.anchor_size(keep - vec2(0.0, 8.0), text.size());
    painter.rect_filled(place.expand2(vec2(5.0, 1.0)), 4, ink::GLASS);
    painter.galley(place.min, text, ink::TEXT);
}

fn update_caption(ctx: &Context, panel: &mut PanelContext, civ: CivId) {
    let (now, year) = (ctx.input(|input| input.time), panel.view().shown().year.as_ref());
    let caption = &mut panel.ui_state.captions[civ.index()];
    let Some(year) = year else { return *caption = None };
    let is_being_read =
        |caption: &Caption| panel.playback.is_playing() && caption.tick < year.tick && now < caption.read_by;
    if !caption.as_ref().is_some_and(|caption| caption.tick == year.tick || is_being_read(caption)) {
        *caption = Some(Caption::of(year.tick, year.realm(civ), now));
    }
}

fn order_bubble(ctx: &Context, panel: &mut PanelContext, civ: CivId, keep: Pos2, island_area: Rect) {
    let Some(caption) = &panel.ui_state.captions[civ.index()] else { return };
    let mut job = LayoutJob::default();
    job.append(
        &format!("{}\n", caption.heading),
        0.0,
        TextFormat::simple(FontId::proportional(11.0), ink::realm(civ)),
    );
    if let Some(petition) = &caption.petition {
        job.append(&format!("{petition}\n"), 0.0, TextFormat::simple(FontId::proportional(11.0), ink::MUTED));
    }
    theme::quote(&mut job, caption.words.as_deref(), &caption.provenance, FontId::new(15.0, fonts::serif()));
    // Shift the bubble toward the rim, which leaves the throne and the crown in view.
    let outward = (keep.x - island_area.center().x).signum() * WIDTH * 0.1;
    // Above a realm at the front of a ring, it would hide the realm behind.
    let island = panel.view().layout();
    let is_in_front = island.shape == IslandShape::Ring && island.sites(civ).town.y > island.centre().y + 1.0;
    let (drop, pivot) = if is_in_front { (0.19, Align2::CENTER_TOP) } else { (-0.17, Align2::CENTER_BOTTOM) };
    let place = pos2(keep.x + outward, keep.y + island_area.height() * drop);
    let (bubble, clicked) = bubble(ctx, Id::new(("order", civ)), place, pivot, job, island_area);
    leader_line(ctx, bubble.clamp(keep), keep, civ);
    if clicked {
        panel.ui_state.inspected = Some(caption.provenance.clone());
    }
}

fn dream_or_echo_bubble(
    ctx: &Context,
    panel: &mut PanelContext,
    civ: CivId,
    citizen: Pos2,
    island_area: Rect,
) {
    let year_view = panel.view().shown();
    let dream = year_view.year.as_ref().and_then(|year| year.realm(civ).dream());
    let echo = year_view.narration.as_ref().and_then(|narration| narration.realms[civ.index()].echo.as_ref());
    let (speaker, color, utterance) = match (dream, echo) {
        (Some(dream), _) => ("The ruler dreams: ".into(), ink::DREAD, dream),
        (None, Some(echo)) => (format!("{}, {}: ", echo.citizen, echo.trade), ink::realm(civ), &echo.words),
        (None, None) => return,
    };
    let mut job = LayoutJob::default();
    job.append(&speaker, 0.0, TextFormat::simple(FontId::new(14.0, fonts::serif()), color));
    let words = utterance.text.as_deref().map(|words| clip(words, MAX_CHARS * 2 / 3));
    theme::quote(&mut job, words.as_deref(), &utterance.provenance, FontId::new(14.0, fonts::italic()));
    let (bubble, clicked) = bubble(
        ctx,
        Id::new(("whisper", civ)),
        pos2(citizen.x, citizen.y + island_area.height() * 0.17),
        Align2::CENTER_TOP,
        job,
        island_area,
    );
    let source = panel.anchors.keeps[civ.index()].filter(|_| dream.is_some()).unwrap_or(citizen);
    leader_line(ctx, pos2(source.x.clamp(bubble.left(), bubble.right()), bubble.top()), source, civ);
    if clicked {
        panel.ui_state.inspected = Some(utterance.provenance.clone());
    }
}

fn bubble(ctx: &Context, id: Id, at: Pos2, pivot: Align2, job: LayoutJob, island_area: Rect) -> (Rect, bool) {
    let area =
        Area::new(id).pivot(pivot).fixed_pos(at).constrain_to(island_area.shrink(2.0)).fade_in(false).show(
            ctx,
            |ui| {
                ui.set_max_width(WIDTH);
                theme::glass()
                    .fill(ink::GLASS.gamma_multiply(0.97))
                    .stroke(Stroke::NONE)
                    .show(ui, |ui| theme::link(ui, job).clicked())
                    .inner
            },
        );
    (area.response.rect, area.inner)
}

fn leader_line(ctx: &Context, from: Pos2, to: Pos2, civ: CivId) {
    ctx.layer_painter(LayerId::background())
        .line_segment([from, to], Stroke::new(1.0, ink::realm(civ).gamma_multiply(0.45)));
}

fn label_islands(ctx: &Context, panel: &PanelContext) {
    let painter = ctx.layer_painter(LayerId::new(Order::Background, Id::new("island names")));
    for (is_twin, sky) in [false, true].into_iter().zip(panel.anchors.skies) {
        if let (Some(view), Some(sky)) = (panel.playback.get(is_twin), sky) {
            let name =
                format!("{}, year {}", if is_twin { "What if" } else { "As it was" }, view.shown().tick());
            painter.text(sky, Align2::CENTER_BOTTOM, name, FontId::new(19.0, fonts::serif()), ink::GOLD);
        }
    }
}
