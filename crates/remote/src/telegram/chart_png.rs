//! Renders charts as a PNG image.

use anyhow::Context;
use gilded_void_core::chart::{Chart, SIZE};
use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

const SCALE: f32 = 2.0;

/// Stacks the charts vertically in one image.
pub fn png(charts: &[Chart]) -> anyhow::Result<Vec<u8>> {
    let (options, resolvers) =
        (Options::default(), Resolvers { font: &BundledFontResolver, ..Resolvers::default() });
    let [width, height] = SIZE.map(|side| side as f32 * SCALE);
    let mut pixmap =
        Pixmap::new(width as u32, height as u32 * charts.len() as u32).context("there is no chart")?;
    pixmap.fill(Color::from_rgba8(0x13, 0x10, 0x28, 0xFF));
    for (row, chart) in charts.iter().enumerate() {
        let transform = Transform::from_scale(SCALE, SCALE).post_translate(0.0, row as f32 * height);
        resvg::render(
            &Tree::from_str(&chart.to_string(), &options, &resolvers)?,
            transform,
            &mut pixmap.as_mut(),
        );
    }
    Ok(pixmap.encode_png()?)
}

/// Always uses the bundled font, because a server may have none installed.
struct BundledFontResolver;

impl FontResolver for BundledFontResolver {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(epaint_default_fonts::UBUNTU_LIGHT, 0))
    }
}
