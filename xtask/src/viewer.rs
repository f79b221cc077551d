//! Builds the 3D viewer for browsers.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::cargo;

pub const FOLDER: &str = "gilded-void-viewer";
pub const PACKAGE: &str = "gilded-void-browser";
pub const TARGET: &str = "wasm32-unknown-unknown";

/// The default folder serves both `cargo run` and `cargo run --release`, because the program looks for the viewer
/// beside itself and one folder up.
pub fn build(out: Option<PathBuf>) -> anyhow::Result<()> {
    let target = cargo::target_folder()?;
    let (out, build) = (out.unwrap_or(target.join(FOLDER)), target.join("wasm"));
    let mut compile = cargo::command();
    compile.args(["build", "--locked", "-p", PACKAGE, "--profile", "viewer", "--target", TARGET]);
    // `WASM_RUSTC` may be another compiler than the one that built this, so it gets a folder of its own.
    compile
        .arg("--target-dir")
        .arg(&build)
        .envs(std::env::var_os("WASM_RUSTC").map(|rustc| ("RUSTC", rustc)));
    // Panic messages name source files, and a site must hold no local path.
    let home = std::env::home_dir().context("there is no home folder")?;
    let cargo_home = std::env::var_os("CARGO_HOME").map_or(home.join(".cargo"), PathBuf::from);
    let remaps = [(&home, "~"), (&cargo_home, "cargo"), (&build, "target")];
    let remaps = remaps.map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display()));
    compile.env("CARGO_ENCODED_RUSTFLAGS", remaps.join("\x1f"));
    ensure!(
        compile.status()?.success(),
        "the viewer did not compile. If the target is missing, run: rustup target add {TARGET}"
    );

    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(build.join(TARGET).join("viewer/gilded_void_browser.wasm")).out_name("module");
    bindgen
        .web(true)?
        .remove_name_section(true)
        .remove_producers_section(true)
        .omit_default_module_path(true);
    let mut bound = bindgen.generate_output()?;
    // The page unpacks it, so the download is small whether or not a host compresses.
    let mut packer = GzEncoder::new(Vec::new(), Compression::best());
    packer.write_all(&bound.wasm_mut().emit_wasm())?;
    let packed = packer.finish()?;
    fs::create_dir_all(&out)?;
    fs::write(out.join("module.js"), bound.js())?;
    fs::write(out.join("module.bin"), &packed)?;
    println!("Wrote the viewer to {} ({:.1} MB).", out.display(), packed.len() as f64 / 1e6);
    Ok(())
}
