//! Defines the dark glass and gold theme, and the text styles and frames that the panels share.

use bevy_egui::egui::text::LayoutJob;
use bevy_egui::egui::{
    Area, Color32, Context, FontId, Frame, Id, Label, Margin, Order, Rect, Response, RichText, Sense, Shadow,
    Stroke, TextFormat, TextStyle, Theme, Ui, Window, vec2,
};
use egui_phosphor::regular as icon;
use gilded_void_core::history::{LawVerdict, Provenance, Quote, TimelineMarkKind};
use gilded_void_core::world::{CivId, Scenario};

use super::fonts;
use crate::palette::ink;
use crate::stage::{Beat, BeatKind};

const MARGIN: Margin = Margin::symmetric(10, 7);
/// The window for which sizes in points are chosen.
const DESIGN_SIZE: bevy_egui::egui::Vec2 = vec2(1280.0, 720.0);

const COMPACT_DESIGN_SIZE: bevy_egui::egui::Vec2 = vec2(390.0, 440.0);

/// Installs the theme if need be, and fits it to the window.
pub fn is_ready(ctx: &Context, is_offscreen: bool, text_size: f32, is_compact: bool) -> bool {
    // Panels grow more slowly than the window, so a large one has more room for the island.
    let fit = (ctx.viewport_rect().size() * ctx.zoom_factor() / DESIGN_SIZE).min_elem().max(0.2);
    let scale = if is_compact { compact_scale(ctx) } else { fit.min(fit.powf(0.8)) };
    let zoom = (scale * text_size * 16.0).round() / 16.0;
    if zoom != ctx.zoom_factor() {
        ctx.set_zoom_factor(zoom);
    }
    let is_installed = ctx.fonts(|fonts| fonts.families().contains(&fonts::serif()));
    if !is_installed {
        fonts::install(ctx, is_offscreen);
        style(ctx);
    }
    is_installed
}

/// Whether the usual layout would have to shrink too far to be read or touched.
pub fn is_small_screen(ctx: &Context) -> bool {
    let size = ctx.viewport_rect().size() * ctx.zoom_factor();
    size.x < 900.0 || size.y < 500.0
}

fn compact_scale(ctx: &Context) -> f32 {
    (ctx.viewport_rect().size() * ctx.zoom_factor() / COMPACT_DESIGN_SIZE).min_elem().clamp(0.5, 1.25)
}

/// `width`, or less where the screen has no room for that and a frame.
pub fn fitted_width(ctx: &Context, width: f32) -> f32 {
    width.min(ctx.viewport_rect().width() - 36.0)
}

fn style(ctx: &Context) {
    ctx.set_theme(Theme::Dark);
    ctx.options_mut(|options| options.zoom_with_keyboard = false);
    ctx.global_style_mut(|style| {
        for (text, size) in [(TextStyle::Body, 13.0), (TextStyle::Button, 13.0), (TextStyle::Small, 11.0)] {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Heading, FontId::new(19.0, fonts::serif()));
        style.spacing.item_spacing = vec2(6.0, 3.0);
        style.spacing.button_padding = vec2(7.0, 3.0);
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.window_fill, visuals.window_stroke) = (ink::PANE, Stroke::new(1.0, ink::OLD_GOLD));
        (visuals.window_shadow, visuals.popup_shadow) = (Shadow::NONE, Shadow::NONE);
        (visuals.extreme_bg_color, visuals.weak_text_color) = (ink::WELL, Some(ink::MUTED));
        (visuals.selection.bg_fill, visuals.selection.stroke) = (ink::CHOSEN, Stroke::new(1.0, ink::GOLD));
        visuals.window_highlight_topmost = false;
        let widgets = &mut visuals.widgets;
        (widgets.noninteractive.fg_stroke.color, widgets.noninteractive.bg_stroke.color) =
            (ink::TEXT, ink::FAINT);
        for (widget, fill, text) in [
            (&mut widgets.inactive, ink::BUTTON, ink::TEXT),
            (&mut widgets.hovered, ink::FAINT, ink::GOLD),
            (&mut widgets.active, ink::CHOSEN, ink::GOLD),
            (&mut widgets.open, ink::FAINT, ink::GOLD),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, text);
            (widget.corner_radius, widget.bg_stroke.color) = (5.into(), ink::OLD_GOLD);
        }
    });
}

pub fn glass() -> Frame {
    Frame::new()
        .fill(ink::GLASS)
        .stroke(Stroke::new(1.0, ink::OLD_GOLD.gamma_multiply(0.7)))
        .corner_radius(8)
        .inner_margin(MARGIN)
}

/// A glass panel as wide as `rect`, and no taller. `contents` is given the height that it may fill.
pub fn panel(ctx: &Context, id: impl Into<Id>, rect: Rect, contents: impl FnOnce(&mut Ui, f32)) {
    let inner = (rect.size() - glass().total_margin().sum()).max(vec2(1.0, 1.0));
    Area::new(id.into())
        .fixed_pos(rect.min)
        .default_size(rect.size())
        .constrain(false)
        .fade_in(false)
        .order(Order::Middle)
        .show(ctx, |ui| {
            glass().show(ui, |ui| {
                ui.set_width(inner.x);
                ui.set_max_height(inner.y);
                contents(ui, inner.y);
            });
        });
}

/// A window in the middle, over the panels. Returns whether it is still open.
pub fn dialog(ctx: &Context, title: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let (mut is_open, width) = (true, fitted_width(ctx, width));
    let window =
        Window::new(title).open(&mut is_open).collapsible(false).resizable(false).order(Order::Foreground);
    window
        .frame(glass().fill(ink::PANE))
        .anchor(bevy_egui::egui::Align2::CENTER_CENTER, [0.0, 0.0])
        .default_width(width)
        .show(ctx, |ui| {
            ui.set_width(width);
            contents(ui);
        });
    is_open
}

pub fn emblem(civ: CivId) -> &'static str {
    [icon::TREE_EVERGREEN, icon::SUN, icon::FLOWER_LOTUS, icon::SNOWFLAKE, icon::CLOVER, icon::FEATHER]
        [civ.index()]
}

pub fn realm_name(scenario: &Scenario, civ: CivId) -> RichText {
    RichText::new(format!("{} {}", emblem(civ), scenario.name_of(civ))).color(ink::realm(civ))
}

/// A mark's icon, colour and name.
pub fn mark(kind: TimelineMarkKind) -> (&'static str, Color32, &'static str) {
    match kind {
        TimelineMarkKind::Onset => (icon::TREND_UP, ink::MUTED, "onset of drift"),
        TimelineMarkKind::War => (icon::SWORD, ink::ACTIONS[0], "war"),
        TimelineMarkKind::Prayer => (icon::HANDS_PRAYING, ink::PRAYER, "prayer"),
        TimelineMarkKind::Breakthrough => (icon::EYE, ink::DREAD, "breakthrough"),
        TimelineMarkKind::Decree => (icon::LIGHTNING, ink::GOLD, "the Architect's hand"),
        TimelineMarkKind::Collapse => (icon::SKULL, ink::DANGER, "collapse"),
    }
}

/// A beat's icon and colour.
pub fn beat(beat: &Beat) -> (&'static str, Color32) {
    let realm = ink::realm(beat.civ);
    match beat.kind {
        BeatKind::Decree => (icon::LIGHTNING, ink::GOLD),
        BeatKind::Forgery => (icon::MASK_HAPPY, ink::GOLD),
        BeatKind::Accession | BeatKind::Throne => (icon::CROWN, realm),
        BeatKind::Dread => (icon::GHOST, ink::DREAD),
        BeatKind::Famine => (icon::WARNING, ink::DANGER),
        BeatKind::Answer | BeatKind::Petition | BeatKind::Order | BeatKind::Deed => (emblem(beat.civ), realm),
        BeatKind::Verdict { is_kept: true } => (icon::CHECK, ink::GOLD),
        BeatKind::Verdict { is_kept: false } => (icon::X, ink::DANGER),
        BeatKind::Letter { .. } => (icon::ENVELOPE_SIMPLE, realm),
        BeatKind::Pact(_) => (icon::HANDSHAKE, ink::GOLD),
        BeatKind::Grain { .. } => (icon::GRAINS, realm),
        BeatKind::Betrayal(_) => (icon::HEART_BREAK, ink::DANGER),
        BeatKind::Battle(_) => (icon::SWORD, ink::DANGER),
        BeatKind::Prayer => (icon::HANDS_PRAYING, ink::PRAYER),
        BeatKind::Death | BeatKind::Fall => (icon::SKULL, ink::DANGER),
        BeatKind::Narration => (icon::BOOK_OPEN, realm),
    }
}

pub fn verdict(verdict: LawVerdict) -> RichText {
    match verdict {
        LawVerdict::Kept { .. } => small_text(format!("{} The law is kept", icon::CHECK)).color(ink::TEXT),
        LawVerdict::Broken { year } => {
            small_text(format!("{} The law was broken in year {year}", icon::X)).color(ink::DANGER)
        }
        LawVerdict::CannotTell => small_text(format!("{} Deeds cannot tell if it is kept", icon::QUESTION)),
    }
}

/// Small, muted interface text.
pub fn small_text(text: impl Into<String>) -> RichText {
    RichText::new(text).small().color(ink::MUTED)
}

/// Text from inside the world, set in the serif.
pub fn world_text(text: impl Into<String>) -> RichText {
    RichText::new(text).font(FontId::new(15.0, fonts::serif()))
}

/// Appends a mind's words to `job`. Any opener that the program wrote is dimmed, and any source tag follows.
pub fn quote(job: &mut LayoutJob, words: Option<&str>, provenance: &Provenance, font: FontId) {
    append_quote(job, &Quote::of(words, provenance), font);
}

pub fn append_quote(job: &mut LayoutJob, quote: &Quote, font: FontId) {
    append_words(job, quote, font);
    let small = TextFormat::simple(FontId::proportional(11.0), ink::GOLD);
    job.append(quote.path.tag(), 0.0, TextFormat { valign: bevy_egui::egui::Align::Center, ..small });
}

pub fn append_words(job: &mut LayoutJob, quote: &Quote, font: FontId) {
    for part in &quote.parts {
        job.append(&part.opener, 0.0, TextFormat::simple(font.clone(), ink::MUTED));
        job.append(&part.text, 0.0, TextFormat::simple(font.clone(), ink::TEXT));
    }
}

/// Shows a mind's words, which open their provenance when clicked.
pub fn quotation(
    ui: &mut Ui,
    words: Option<&str>,
    provenance: &Provenance,
    inspected: &mut Option<Provenance>,
) {
    let mut job = LayoutJob::default();
    quote(&mut job, words, provenance, FontId::new(15.0, fonts::serif()));
    if link(ui, job).clicked() {
        *inspected = Some(provenance.clone());
    }
}

pub fn link(ui: &mut Ui, job: LayoutJob) -> Response {
    ui.add(Label::new(job).wrap().sense(Sense::click()))
        .on_hover_cursor(bevy_egui::egui::CursorIcon::PointingHand)
}

/// A long list, whose rows are laid out only as the reader nears them.
pub fn rows<T>(ui: &mut Ui, viewport: Rect, rows: impl Iterator<Item = T>, mut row: impl FnMut(&mut Ui, T)) {
    const LOOKAHEAD: f32 = 120.0;
    for item in rows {
        if ui.min_rect().height() > viewport.bottom() + LOOKAHEAD {
            break;
        }
        row(ui, item);
    }
}

pub fn meter(ui: &mut Ui, share: f32, color: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 5.0), Sense::hover());
    ui.painter().rect_filled(rect, 3, ink::FAINT);
    ui.painter().rect_filled(rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0)), 3, color);
}
