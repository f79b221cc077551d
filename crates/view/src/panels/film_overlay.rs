//! Draws what a film shows over the island: cards, captions, and its own small panels.

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{
    Align, Align2, Color32, Context, FontFamily, FontId, LayerId, Mesh, Painter, Pos2, Rect, Shape, Stroke,
    TextFormat, pos2, vec2,
};
use egui_phosphor::regular as icon;
use gilded_void_core::chart::series;
use gilded_void_core::history::TurningPointKind;
use gilded_void_core::world::CivId;
use gilded_void_text::{clip, grouped};

use super::{fonts, theme};
use crate::film::{FilmOverlay, ShotCaption, ShotSubject};
use crate::palette::ink;
use crate::world_view::WorldView;

/// A frame's painter, with a unit of length that suits its size and shape.
#[derive(Clone)]
struct OverlayPainter {
    painter: Painter,
    screen: Rect,
    unit: f32,
}

/// Returns the space that is left for the island.
pub fn show(ctx: &Context, view: &WorldView, overlay: &FilmOverlay, has_panels: bool) -> Rect {
    let screen = ctx.viewport_rect();
    // Small frames get larger type, or a GIF could not be read.
    let pixels = (screen.area().sqrt() * ctx.pixels_per_point())
        .min(screen.size().min_elem() * ctx.pixels_per_point() * 1.4);
    let unit = pixels / 960.0 * (960.0 / pixels).clamp(1.0, 2.5).powf(0.33) / ctx.pixels_per_point();
    let painter = OverlayPainter { painter: ctx.layer_painter(LayerId::background()), screen, unit };
    let is_card = matches!(overlay.subject, ShotSubject::Title | ShotSubject::Closing);

    let surroundings = painter.faded(if is_card { 1.0 - overlay.opacity } else { 1.0 });
    if overlay.subject != ShotSubject::Title {
        surroundings.corner(screen.left_bottom() + vec2(12.0, -8.0) * unit, &view.shown().model_summary());
        if has_panels {
            surroundings.panels(view, overlay);
        }
    }
    match (&overlay.caption, overlay.subject) {
        (Some(caption), ShotSubject::Scene(civ, kind)) => {
            painter.faded(overlay.opacity).caption(caption, civ, kind)
        }
        (Some(caption), _) => painter.faded(overlay.opacity).card(caption),
        (None, _) => {}
    }
    screen.with_min_y(screen.height() * 0.03).with_max_y(screen.height() * 0.88)
}

impl OverlayPainter {
    fn faded(&self, opacity: f32) -> Self {
        let mut faded = self.clone();
        faded.painter.multiply_opacity(opacity);
        faded
    }

    fn format(&self, size: f32, family: FontFamily, color: Color32) -> TextFormat {
        TextFormat::simple(FontId::new(size * self.unit, family), color)
    }

    /// Darkens the frame from an edge, fully as far as `solid` and not at all past `clear`.
    fn shade(&self, edge: f32, solid: f32, clear: f32) {
        let mut mesh = Mesh::default();
        for (y, depth) in [(edge, 0.93), (solid, 0.85), ((solid + clear) / 2.0, 0.55), (clear, 0.0)] {
            for x in [self.screen.left(), self.screen.right()] {
                mesh.colored_vertex(pos2(x, y), ink::WELL.gamma_multiply(depth));
            }
        }
        (0..6).for_each(|corner| mesh.add_triangle(corner, corner + 1, corner + 2));
        self.painter.add(mesh);
    }

    /// Stacks centred paragraphs up from the foot of the frame, over a shade.
    fn paragraphs(&self, foot: f32, jobs: Vec<LayoutJob>) {
        let width = (self.screen.width() - 56.0 * self.unit).min(960.0 * self.unit);
        let galleys = jobs.into_iter().map(|job| {
            let within = |max_width| {
                let mut job = LayoutJob { halign: Align::Center, ..job.clone() };
                job.wrap.max_width = max_width;
                self.painter.layout_job(job)
            };
            // The narrowest wrapping that adds no rows, so that no word is left alone on the last.
            let (widest, narrower) =
                (within(width), (11..20).rev().map(|twentieths| within(width * twentieths as f32 / 20.0)));
            let rows = widest.rows.len();
            narrower.take_while(|galley| galley.rows.len() == rows).last().unwrap_or(widest)
        });
        let (galleys, gap): (Vec<_>, _) = (galleys.collect(), 5.0 * self.unit);
        // Phones draw their own controls over the bottom of a portrait film.
        let foot = foot * self.unit + (self.screen.height() - self.screen.width()).max(0.0) * 0.2;
        let mut y =
            self.screen.bottom() - foot - galleys.iter().map(|galley| galley.size().y + gap).sum::<f32>();
        self.shade(self.screen.bottom(), y + 6.0 * self.unit, y - 80.0 * self.unit);
        for galley in galleys {
            let height = galley.size().y;
            self.painter.galley(pos2(self.screen.center().x, y), galley, ink::TEXT);
            y += height + gap;
        }
    }

    fn caption(&self, caption: &ShotCaption, civ: CivId, kind: TurningPointKind) {
        let is_bare = caption.inscription.is_none() && caption.quote.is_none();
        let heading = self.format(if is_bare { 29.0 } else { 22.0 }, fonts::serif(), ink::realm(civ));
        let mut jobs = vec![LayoutJob::single_section(caption.heading.clone(), heading)];
        if let Some(inscription) = &caption.inscription {
            let color = if kind == TurningPointKind::Dread { ink::DREAD } else { ink::GOLD };
            jobs.push(LayoutJob::single_section(
                inscription.clone(),
                self.format(29.0, fonts::italic(), color),
            ));
        }
        if let Some(quote) = &caption.quote {
            let mut job = LayoutJob::default();
            theme::append_words(&mut job, quote, FontId::new(29.0 * self.unit, fonts::serif()));
            let tag = self.format(17.0, FontFamily::Proportional, ink::GOLD);
            job.append(quote.path.tag(), 0.0, TextFormat { valign: Align::Center, ..tag });
            jobs.push(job);
        }
        self.paragraphs(30.0, jobs);
    }

    fn card(&self, caption: &ShotCaption) {
        let heading = TextFormat {
            extra_letter_spacing: 2.0 * self.unit,
            ..self.format(62.0, fonts::serif(), ink::GOLD)
        };
        let body = caption.inscription.clone().unwrap_or_default();
        let body = LayoutJob::single_section(body, self.format(27.0, fonts::italic(), ink::TEXT));
        self.paragraphs(48.0, vec![LayoutJob::single_section(caption.heading.clone(), heading), body]);
    }

    /// Drawn over any shade, so that the model's name is never hidden.
    fn corner(&self, at: Pos2, text: &str) {
        let mut painter = self.painter.clone();
        painter.set_layer_id(LayerId::debug());
        painter.text(at, Align2::LEFT_BOTTOM, text, FontId::proportional(13.0 * self.unit), ink::MUTED);
    }

    /// A plate for each realm, and one between them with the year and the drift so far.
    fn panels(&self, view: &WorldView, overlay: &FilmOverlay) {
        let (unit, top) = (self.unit, self.screen.shrink(14.0 * self.unit));
        let width = (232.0 * unit).min(top.width() / 2.05);
        // In a narrow frame the year's plate has a row of its own.
        let first_row = usize::from(3.1 * width > top.width());
        let realms = view.scenario().civs().map(|civ| {
            let left = if civ.index().is_multiple_of(2) { top.left() } else { top.right() - width };
            (pos2(left, top.top() + (first_row + civ.index() / 2) as f32 * 72.0 * unit), Some(civ))
        });
        for (corner, contents) in realms.chain([(pos2(top.center().x - width / 2.0, top.top()), None)]) {
            let plate = Rect::from_min_size(corner, vec2(width, 66.0 * unit));
            self.painter.rect_filled(plate, 8.0 * unit, ink::GLASS);
            let inner = plate.shrink2(vec2(11.0, 8.0) * unit);
            match contents {
                Some(civ) => self.realm(inner, view, civ),
                None => self.drift(inner, view, overlay),
            }
        }
    }

    fn realm(&self, plate: Rect, view: &WorldView, civ: CivId) {
        let (world, color) = (&view.shown().present.world, ink::realm(civ));
        let (realm, painter) = (world.realm(civ), self.painter.with_clip_rect(plate.expand(2.0)));
        let name = format!("{} {}", theme::emblem(civ), clip(view.scenario().name_of(civ), 16));
        painter.text(
            plate.left_top(),
            Align2::LEFT_TOP,
            name,
            FontId::new(21.0 * self.unit, fonts::serif()),
            color,
        );
        if world.throne == Some(civ) {
            painter.text(
                plate.right_top(),
                Align2::RIGHT_TOP,
                icon::CROWN,
                FontId::proportional(20.0 * self.unit),
                ink::GOLD,
            );
        }
        let line = plate.bottom() - 8.0 * self.unit;
        let facts = format!("era {} · {} {}", realm.era, icon::USERS_THREE, grouped(realm.population.into()));
        painter.text(
            pos2(plate.left(), line),
            Align2::LEFT_BOTTOM,
            facts,
            FontId::proportional(14.0 * self.unit),
            ink::TEXT,
        );
        let stability = format!("stability {:.2}", realm.stability);
        painter.text(
            pos2(plate.right(), line),
            Align2::RIGHT_BOTTOM,
            stability,
            FontId::proportional(12.0 * self.unit),
            ink::MUTED,
        );
        let bar = plate.with_min_y(plate.bottom() - 4.0 * self.unit);
        painter.rect_filled(bar, 2.0 * self.unit, ink::FAINT);
        painter.rect_filled(
            bar.with_max_x(bar.lerp_inside([realm.stability as f32, 0.0]).x),
            2.0 * self.unit,
            color,
        );
    }

    fn drift(&self, plate: Rect, view: &WorldView, overlay: &FilmOverlay) {
        let (now, first, last) = (view.shown().tick(), overlay.years.start().0, overlay.years.end().0);
        let year = FontId::new(21.0 * self.unit, fonts::serif());
        self.painter.text(plate.left_top(), Align2::LEFT_TOP, format!("Year {now}"), year, ink::GOLD);
        let small = FontId::proportional(12.0 * self.unit);
        self.painter.text(plate.left_bottom(), Align2::LEFT_BOTTOM, "drift, 0 to 1", small, ink::MUTED);
        let chart = plate.with_min_x(plate.left() + plate.width() * 0.45);
        self.painter.rect_filled(chart, 2.0 * self.unit, ink::WELL);
        let place = |[year, drift]: [f64; 2]| {
            let along = (year as f32 - first as f32) / (last - first).max(1) as f32;
            chart.lerp_inside([along.clamp(0.0, 1.0), 1.0 - (drift as f32).clamp(0.0, 1.0)])
        };
        for civ in view.scenario().civs() {
            let points = view.overview.metrics(civ);
            for run in series::runs(first as usize - 1..last as usize, |at| points.get(at)?.drift) {
                let so_far = run.into_iter().filter(|[year, _]| *year <= f64::from(now.0));
                self.painter.add(Shape::line(
                    so_far.map(place).collect(),
                    Stroke::new(1.3 * self.unit, ink::realm(civ)),
                ));
            }
        }
    }
}
