//! `cargo xtask` builds what `cargo build` cannot: the viewer for browsers, and release archives.

mod archive;
mod cargo;
mod licences;
mod viewer;

use std::ffi::OsString;

const USAGE: &str = "usage: cargo xtask viewer [FOLDER]\n       cargo xtask dist [--target TRIPLE]";

fn main() -> anyhow::Result<()> {
    let args: Vec<OsString> = std::env::args_os().skip(1).collect();
    match &args[..] {
        [task] if task == "viewer" => viewer::build(None),
        [task, folder] if task == "viewer" => viewer::build(Some(folder.into())),
        [task] if task == "dist" => archive::build(None),
        [task, option, target] if task == "dist" && option == "--target" => {
            archive::build(Some(&target.to_string_lossy()))
        }
        _ => anyhow::bail!(USAGE),
    }
}
