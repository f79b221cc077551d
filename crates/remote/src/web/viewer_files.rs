//! Finds the files of the 3D viewer. Its page is part of the program, and its module is built apart.

use std::path::PathBuf;

use anyhow::Context;
use axum::body::Bytes;
use gilded_void_platform::env::path_variable;

const FOLDER: &str = "gilded-void-viewer";
const MODULE_FILES: [&str; 2] = ["module.js", "module.bin"];

macro_rules! files {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../../../web/viewer/", $name)))),+] };
}

const PAGE_FILES: [(&str, &str); 8] =
    files!["index.html", "viewer.css", "boot.js", "main.js", "download.js", "site.js", "live.js", "sound.js"];

/// Where the viewer gets its history.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ViewerSource {
    Site,
    Live,
}

/// Each by its name. The error says how to get the module.
pub fn viewer_files(source: ViewerSource) -> anyhow::Result<Vec<(&'static str, Bytes)>> {
    let folder = module_folder()?;
    let module = MODULE_FILES.into_iter().map(|name| {
        let bytes = std::fs::read(folder.join(name)).map_err(|error| {
            anyhow::anyhow!(
                "the 3D viewer is not installed: {error}. If you have a release archive, unpack all of it. \
                 If you have the source, run `rustup target add wasm32-unknown-unknown` there, \
                 and then `cargo xtask viewer \"{}\"`",
                folder.display()
            )
        })?;
        Ok((name, bytes.into()))
    });
    let (name, unused) = if source == ViewerSource::Live { ("live", "site.js") } else { ("site", "live.js") };
    let page = PAGE_FILES.into_iter().filter(|(file, _)| *file != unused);
    page.map(|(file, text)| Ok((file, text.replace("{{ source }}", name).into()))).chain(module).collect()
}

/// One folder up is where `cargo xtask viewer` leaves it for `cargo run`.
fn module_folder() -> anyhow::Result<PathBuf> {
    if let Some(named) = path_variable("GILDED_VOID_VIEWER") {
        return Ok(named);
    }
    let program = std::env::current_exe()?;
    let near: Vec<PathBuf> = program.ancestors().skip(1).take(2).map(|folder| folder.join(FOLDER)).collect();
    near.iter()
        .find(|folder| folder.is_dir())
        .or(near.first())
        .cloned()
        .context("the program is in no folder")
}
