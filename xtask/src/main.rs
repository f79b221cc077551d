//! `cargo xtask viewer [FOLDER]` builds the 3D viewer for browsers. The program looks for it beside itself, or
//! one folder up, so the default folder serves both `cargo run` and `cargo run --release`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;

const TARGET: &str = "wasm32-unknown-unknown";

fn main() -> anyhow::Result<()> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    match &args[..] {
        [task] if task == "viewer" => build_viewer(None),
        [task, folder] if task == "viewer" => build_viewer(Some(folder.into())),
        _ => bail!("usage: cargo xtask viewer [FOLDER]"),
    }
}

fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    cargo
}

fn target_folder() -> anyhow::Result<PathBuf> {
    let output = cargo().args(["metadata", "--no-deps", "--format-version", "1"]).output()?;
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    Ok(metadata["target_directory"].as_str().context("cargo names no target folder")?.into())
}

fn build_viewer(out: Option<PathBuf>) -> anyhow::Result<()> {
    let target = target_folder()?;
    let (out, build) = (out.unwrap_or(target.join("gilded-void-viewer")), target.join("wasm"));
    let mut compile = cargo();
    compile.args([
        "build",
        "--locked",
        "-p",
        "gilded-void-browser",
        "--profile",
        "viewer",
        "--target",
        TARGET,
    ]);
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
