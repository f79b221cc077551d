//! Copies the two faces of Libertinus Serif that the panels use. Their crate holds 6 MB of fonts, and linking
//! it would put all of them in the browser's download.

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    // The crate lists Libertinus Serif first: regular, bold, italic.
    let mut faces = ["serif.otf", "italic.otf"].into_iter().zip(typst_assets::fonts().step_by(2));
    faces.try_for_each(|(name, face)| std::fs::write(out.join(name), face))
}
