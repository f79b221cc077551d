//! Draws what a film shows over the island: captions, cards, and its own small panels.

use std::sync::Arc;

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{
    Align, Align2, Color32, Context, FontFamily, FontId, Galley, LayerId, Mesh, Painter, Pos2, Rect,
    TextFormat, pos2, vec2,
};
use gilded_void_core::history::Quote;
use gilded_void_core::world::CivId;
use gilded_void_text::{clip, grouped};

use super::{PanelContext, fonts, theme};
use crate::palette::ink;
use crate::stage::BeatKind;
use crate::wording::steadiness;

/// What is drawn over the island in one frame.
#[derive(Default)]
pub struct FilmOverlay {
    /// The realm in view.
    pub civ: Option<CivId>,
    pub banner: Option<&'static str>,
    pub heading: Option<String>,
    pub label: String,
    pub caption: Option<Caption>,
    /// The caption keeps its room and is not drawn, so that nothing else moves.
    pub is_caption_over: bool,
    /// Goes beside the model's name.
    pub mark: String,
    pub is_thumbnail: bool,
}

#[derive(Clone)]
pub struct Caption {
    pub text: String,
    pub style: CaptionStyle,
    /// The same text with the program's openers marked, if it is a ruler's own.
    pub quote: Option<Quote>,
    /// Such as " [edited]" or " [scripted]".
    pub tag: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaptionStyle {
    Narrator,
    Architect,
    Speech,
    Thought,
}

/// A frame's painter, with a unit of length that suits its size and shape.
struct OverlayPainter {
    painter: Painter,
    screen: Rect,
    unit: f32,
}

/// Returns the space that is left for the island.
pub fn show(ctx: &Context, panel: &PanelContext, overlay: &FilmOverlay) -> Rect {
    let screen = ctx.viewport_rect();
    // Small frames get larger type, or a GIF could not be read.
    let pixels = (screen.area().sqrt() * ctx.pixels_per_point())
        .min(screen.size().min_elem() * ctx.pixels_per_point() * 1.4);
    let unit = pixels / 960.0 * (960.0 / pixels).clamp(1.0, 2.5).powf(0.33) / ctx.pixels_per_point();
    let painter = OverlayPainter { painter: ctx.layer_painter(LayerId::background()), screen, unit };

    painter.words(overlay);
    match overlay.banner {
        Some(banner) => painter.banner(banner, if overlay.is_thumbnail { 46.0 } else { 32.0 }),
        None if !panel.ui_state.hidden && overlay.heading.is_none() => painter.plates(panel, overlay.civ),
        None => {}
    }
    let source = panel.view().shown().model_summary() + &overlay.mark;
    let (corner, small) = (screen.left_bottom() + vec2(12.0, -8.0) * unit, FontId::proportional(13.0 * unit));
    painter.painter.text(corner, Align2::LEFT_BOTTOM, source, small, ink::MUTED);
    screen.with_min_y(screen.height() * 0.03).with_max_y(screen.height() * 0.85)
}

impl OverlayPainter {
    /// Phones draw their own controls over the top and the bottom of an upright film.
    fn upright_margin(&self) -> f32 {
        (self.screen.height() - self.screen.width()).max(0.0)
    }

    fn format(&self, size: f32, family: FontFamily, color: Color32) -> TextFormat {
        TextFormat::simple(FontId::new(size * self.unit, family), color)
    }

    /// Darkens the frame from an edge, fully as far as `solid` and not at all past `clear`.
    fn shade(&self, edge: f32, solid: f32, clear: f32) {
        let mut mesh = Mesh::default();
        for (y, depth) in [(edge, 0.88), (solid, 0.8), ((solid + clear) / 2.0, 0.5), (clear, 0.0)] {
            for x in [self.screen.left(), self.screen.right()] {
                mesh.colored_vertex(pos2(x, y), ink::WELL.gamma_multiply(depth));
            }
        }
        (0..6).for_each(|corner| mesh.add_triangle(corner, corner + 1, corner + 2));
        self.painter.add(mesh);
    }

    /// Centred, in the narrowest wrapping that adds no rows, so that no word is left alone on the last.
    fn paragraph(&self, job: &LayoutJob) -> Arc<Galley> {
        let width = (self.screen.width() - 64.0 * self.unit).min(1_080.0 * self.unit);
        let within = |max_width| {
            let mut job = LayoutJob { halign: Align::Center, ..job.clone() };
            job.wrap.max_width = max_width;
            self.painter.layout_job(job)
        };
        let (widest, narrower) =
            (within(width), (11..20).rev().map(|twentieths| within(width * twentieths as f32 / 20.0)));
        let rows = widest.rows.len();
        narrower.take_while(|galley| galley.rows.len() == rows).last().unwrap_or(widest)
    }

    /// Stacks the heading, the label and the caption up from the foot of the frame, over a shade.
    fn words(&self, overlay: &FilmOverlay) {
        let heading = overlay.heading.as_ref().map(|heading| {
            let size = if overlay.is_thumbnail { 104.0 } else { 66.0 };
            LayoutJob::single_section(clip(heading, 80), self.format(size, fonts::serif(), ink::GOLD))
        });
        let label = (!overlay.label.is_empty()).then(|| {
            let color = overlay.civ.map_or(ink::TEXT, ink::realm);
            let format = TextFormat {
                background: ink::WELL,
                expand_bg: 4.0 * self.unit,
                ..self.format(22.0, FontFamily::Proportional, color)
            };
            LayoutJob::single_section(overlay.label.clone(), format)
        });
        let caption = overlay.caption.as_ref().filter(|caption| !caption.text.is_empty());
        let jobs =
            [(heading, true), (label, true), (caption.map(|it| self.caption(it)), !overlay.is_caption_over)];
        let galleys: Vec<_> = jobs
            .iter()
            .filter_map(|(job, is_shown)| Some((self.paragraph(job.as_ref()?), is_shown)))
            .collect();
        let (gap, foot) = (9.0 * self.unit, 28.0 * self.unit + 0.3 * self.upright_margin());
        let mut y =
            self.screen.bottom() - foot - galleys.iter().map(|(it, _)| it.size().y + gap).sum::<f32>();
        if !galleys.is_empty() {
            self.shade(self.screen.bottom(), y + 6.0 * self.unit, y - 70.0 * self.unit);
        }
        for (galley, is_shown) in galleys {
            let top = y;
            y += galley.size().y + gap;
            if *is_shown {
                self.painter.galley(pos2(self.screen.center().x, top), galley, ink::TEXT);
            }
        }
    }

    fn caption(&self, caption: &Caption) -> LayoutJob {
        let size = if self.upright_margin() > 0.0 { 46.0 } else { 37.0 };
        let format = match caption.style {
            CaptionStyle::Narrator | CaptionStyle::Speech => self.format(size, fonts::serif(), ink::TEXT),
            CaptionStyle::Thought => self.format(size, fonts::italic(), ink::TEXT),
            CaptionStyle::Architect => self.format(size, fonts::italic(), ink::GOLD),
        };
        let [open, close] = if caption.style == CaptionStyle::Narrator { [""; 2] } else { ["“", "”"] };
        let mut job = LayoutJob::single_section(open.into(), format.clone());
        match &caption.quote {
            Some(quote) => theme::append_words(&mut job, quote, format.font_id.clone()),
            None => job.append(&caption.text, 0.0, format.clone()),
        }
        job.append(close, 0.0, format);
        let tag = self.format(22.0, FontFamily::Proportional, ink::GOLD);
        job.append(&caption.tag, 0.0, TextFormat { valign: Align::Center, ..tag });
        job
    }

    fn top_left(&self) -> Pos2 {
        self.screen.left_top() + vec2(16.0 * self.unit, 16.0 * self.unit + 0.12 * self.upright_margin())
    }

    fn banner(&self, text: &str, size: f32) {
        let galley = self
            .paragraph(&LayoutJob::single_section(text.into(), self.format(size, fonts::serif(), ink::GOLD)));
        let top = pos2(self.screen.center().x, self.top_left().y + 6.0 * self.unit);
        let plate = galley.rect.translate(top.to_vec2()).expand2(vec2(20.0, 6.0) * self.unit);
        self.painter.rect_filled(plate, 10.0 * self.unit, ink::WELL);
        self.painter.galley(top, galley, ink::GOLD);
    }

    /// The year on the left, and how the realm in view fares on the right.
    fn plates(&self, panel: &PanelContext, civ: Option<CivId>) {
        let (view, left) = (panel.view(), self.top_left());
        let year = format!("Year {}", view.shown().tick());
        self.plate(
            left,
            Align2::LEFT_TOP,
            LayoutJob::single_section(year, self.format(28.0, fonts::serif(), ink::GOLD)),
        );
        let Some(civ) = civ else { return };
        let (realm, stage) = (view.shown().present.world.realm(civ), &panel.playback.stage);
        let crown = panel.crown(civ);
        let name = format!("{} {} {crown}", theme::emblem(civ), clip(view.scenario().name_of(civ), 16));
        let has_fallen = realm.fallen.is_some() && !stage.awaits(civ, |kind| kind == BeatKind::Fall);
        let state = match has_fallen {
            true => "\nFallen".into(),
            false => format!(
                "\n{} people · {}",
                grouped(realm.population.into()),
                steadiness(view.scenario(), realm)
            ),
        };
        let mut job = LayoutJob::single_section(name, self.format(26.0, fonts::serif(), ink::realm(civ)));
        job.append(&state, 0.0, self.format(18.0, FontFamily::Proportional, ink::TEXT));
        self.plate(pos2(self.screen.right() - left.x, left.y), Align2::RIGHT_TOP, job);
    }

    fn plate(&self, corner: Pos2, anchor: Align2, job: LayoutJob) {
        let (galley, padding) = (self.painter.layout_job(job), vec2(13.0, 7.0) * self.unit);
        let plate = anchor.anchor_size(corner, galley.size() + 2.0 * padding);
        self.painter.rect_filled(plate, 8.0 * self.unit, ink::GLASS);
        self.painter.galley(plate.min + padding, galley, ink::TEXT);
    }
}
