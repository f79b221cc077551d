//! Runs cargo in the main workspace, and reads what it knows of packages.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Metadata {
    pub packages: Vec<Package>,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub authors: Vec<String>,
    /// An SPDX expression.
    pub license: Option<String>,
    pub repository: Option<String>,
    /// `None` for this workspace's own.
    pub source: Option<String>,
    pub manifest_path: PathBuf,
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn command() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(root());
    cargo
}

pub fn output(args: &[&str]) -> anyhow::Result<String> {
    let output = command().args(args).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "`cargo {}` failed", args.join(" "));
    Ok(String::from_utf8(output.stdout)?)
}

pub fn metadata(options: &[&str]) -> anyhow::Result<Metadata> {
    Ok(serde_json::from_str(&output(
        &[&["metadata", "--locked", "--format-version", "1"], options].concat(),
    )?)?)
}

pub fn target_folder() -> anyhow::Result<PathBuf> {
    Ok(metadata(&["--no-deps"])?.target_directory)
}

pub fn host() -> anyhow::Result<String> {
    let version = output(&["-vV"])?;
    Ok(version.lines().find_map(|line| line.strip_prefix("host: ")).context("cargo names no host")?.into())
}
