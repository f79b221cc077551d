//! Installs the fonts: a sans for the interface, a serif for text from the world, icons, and system fonts for
//! other scripts.

use std::sync::Arc;

use bevy_egui::egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use bevy_egui::egui::{Context, FontData, FontDefinitions, FontFamily};

const SERIF: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/serif.otf"));
const ITALIC: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/italic.otf"));

/// For each group of scripts, families that cover it on Linux, Windows and macOS.
const OTHER_SCRIPTS: [&[&str]; 5] = [
    &[
        "Noto Sans CJK SC",
        "WenQuanYi Micro Hei",
        "Droid Sans Fallback",
        "Microsoft YaHei",
        "Hiragino Sans GB",
    ],
    &["Malgun Gothic", "Apple SD Gothic Neo"],
    &["Noto Sans Arabic", "DejaVu Sans", "Segoe UI", "Geeza Pro"],
    &["Noto Sans Devanagari", "Nirmala UI", "Kohinoor Devanagari"],
    &["Noto Sans Thai", "Leelawadee UI", "Thonburi"],
];

pub fn serif() -> FontFamily {
    FontFamily::Name("serif".into())
}

pub fn italic() -> FontFamily {
    FontFamily::Name("italic".into())
}

/// A window opens without waiting for the system's fonts. A picture must have them from its first frame.
pub fn install(ctx: &Context, is_offscreen: bool) {
    let mut fonts = FontDefinitions::default();
    // Of egui's own fonts a browser gets only the sans. The others would add half a megabyte to the download.
    #[cfg(target_family = "wasm")]
    {
        fonts
            .font_data
            .insert("sans".into(), Arc::new(FontData::from_static(epaint_default_fonts::UBUNTU_LIGHT)));
        fonts.families.extend(
            [FontFamily::Proportional, FontFamily::Monospace].map(|family| (family, vec!["sans".into()])),
        );
    }
    egui_phosphor::add_to_fonts(&mut fonts, egui_phosphor::Variant::Regular);
    let fallbacks = fonts.families.get(&FontFamily::Proportional).cloned().unwrap_or_default();
    for (family, face) in [(serif(), SERIF), (italic(), ITALIC)] {
        let name = family.to_string();
        fonts.font_data.insert(name.clone(), Arc::new(FontData::from_static(face)));
        fonts.families.insert(family, [name].into_iter().chain(fallbacks.clone()).collect());
    }
    // The serif has the Greek and Hebrew letters that the sans lacks.
    fonts.families.entry(FontFamily::Proportional).or_default().push(serif().to_string());
    ctx.set_fonts(fonts);

    // A browser lets a page read no system font.
    #[cfg(target_family = "wasm")]
    let _ = is_offscreen;
    #[cfg(not(target_family = "wasm"))]
    if is_offscreen {
        add_system_fonts(ctx);
    } else {
        let ctx = ctx.clone();
        std::thread::spawn(move || add_system_fonts(&ctx));
    }
}

#[cfg(not(target_family = "wasm"))]
fn add_system_fonts(ctx: &Context) {
    let mut installed = fontdb::Database::new();
    installed.load_system_fonts();
    for names in OTHER_SCRIPTS {
        let families: Vec<_> = names.iter().copied().map(fontdb::Family::Name).collect();
        let face = installed.query(&fontdb::Query { families: &families, ..fontdb::Query::default() });
        let data = face.and_then(|face| {
            installed.with_face_data(face, |bytes, index| FontData {
                index,
                ..FontData::from_owned(bytes.to_vec())
            })
        });
        if let Some(data) = data {
            let everywhere = [FontFamily::Proportional, FontFamily::Monospace, serif(), italic()];
            ctx.add_font(FontInsert::new(
                names[0],
                data,
                everywhere.map(|family| InsertFontFamily { family, priority: FontPriority::Lowest }).into(),
            ));
        }
    }
}
