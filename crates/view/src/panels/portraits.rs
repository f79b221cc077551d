//! Shows portraits, and keeps each as a texture for as long as it is needed.

use std::collections::HashMap;

use bevy_egui::egui::{
    ColorImage, Image, Response, Sense, Stroke, StrokeKind, TextureHandle, TextureOptions, Ui, Vec2,
};

use crate::figure::{Likeness, portrait};
use crate::palette::ink;

/// Past this many, those that are not on screen are dropped.
const MAX_KEPT: usize = 40;

#[derive(Default)]
pub struct Portraits {
    /// By likeness, pixels and direction, each with the last pass in which it was shown.
    textures: HashMap<(Likeness, usize, bool), (TextureHandle, u64)>,
}

impl Portraits {
    pub fn show(&mut self, ui: &mut Ui, likeness: Likeness, size: f32, looks_right: bool) -> Response {
        let (rect, response) = ui.allocate_exact_size(Vec2::splat(size), Sense::click());
        if !ui.is_rect_visible(rect) {
            return response;
        }
        let (pixels, pass) =
            ((size * ui.pixels_per_point()).round().max(1.0) as usize, ui.ctx().cumulative_pass_nr());
        if self.textures.len() > MAX_KEPT {
            self.textures.retain(|_, (_, shown)| *shown + 2 > pass);
        }
        let (texture, shown) = self.textures.entry((likeness, pixels, looks_right)).or_insert_with(|| {
            let image = ColorImage::from_rgb([pixels; 2], &portrait(&likeness, pixels, looks_right));
            (ui.ctx().load_texture("portrait", image, TextureOptions::LINEAR), pass)
        });
        *shown = pass;
        Image::new(&*texture).corner_radius(6).paint_at(ui, rect);
        ui.painter().rect_stroke(rect, 6, Stroke::new(1.0, ink::OLD_GOLD), StrokeKind::Inside);
        response
    }
}
