//! What keeps the workspace quick to build and simple to install.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::succeeds;

/// Each third-party package that a build links, as `name version: features`.
fn packages(selection: &str) -> BTreeSet<String> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--locked", "--prefix", "none", "--format", "{p}: {f}"]).args(selection.split(' '));
    let listed =
        succeeds(tree.args(["--edges", "no-build,no-proc-macro"]).current_dir(env!("CARGO_MANIFEST_DIR")));
    let is_third_party = |line: &&str| line.contains(':') && !line.starts_with("gilded-void");
    listed.lines().filter(is_third_party).map(|line| line.trim_end_matches(" (*)").to_owned()).collect()
}

#[test]
fn the_rules_and_the_store_are_tested_without_candle_or_bevy_and_a_headless_build_has_no_bevy() {
    for (selection, banned) in [
        ("-p gilded-void-core", &["candle", "bevy", "tokio", "rusqlite"][..]),
        ("-p gilded-void-store", &["candle", "bevy"]),
        ("--no-default-features", &["bevy"]),
    ] {
        let packages = packages(selection);
        let found = packages.iter().find(|package| banned.iter().any(|name| package.starts_with(name)));
        assert!(found.is_none() && packages.len() > 10, "{selection}: {found:?}");
    }
}

/// Otherwise `cargo install --git` needs a package's name. It searches every workspace in the repository.
#[test]
fn only_one_package_has_a_binary() {
    let mut binaries = Vec::new();
    for manifest in ["Cargo.toml", "xtask/Cargo.toml"] {
        let mut metadata = Command::new(env!("CARGO"));
        metadata.args(["metadata", "--no-deps", "--format-version", "1", "--manifest-path", manifest]);
        let metadata: serde_json::Value =
            serde_json::from_str(&succeeds(metadata.current_dir(env!("CARGO_MANIFEST_DIR")))).unwrap();
        let packages = metadata["packages"].as_array().unwrap();
        let targets = packages.iter().flat_map(|package| package["targets"].as_array().unwrap());
        binaries.extend(targets.filter(|it| it["kind"][0] == "bin").map(|it| it["name"].clone()));
    }
    assert_eq!(binaries, ["gilded-void"]);
}

/// `core` and `text` are left out. They build for WebAssembly, so they cannot depend on `workspace-hack`.
#[test]
fn every_build_uses_the_dependencies_that_the_whole_workspace_has_compiled() {
    let whole = packages("--workspace");
    let crates =
        ["llm", "inference", "servers", "sound", "speech", "store", "engine", "study", "remote", "view"];
    let others = ["--edges no-dev", "--edges no-dev --no-default-features"].map(String::from);
    for selection in crates.map(|name| format!("-p gilded-void-{name}")).into_iter().chain(others) {
        let own = packages(&selection);
        let wanted =
            |package: &String| whole.iter().find(|it| it.split(':').next() == package.split(':').next());
        let missing: Vec<_> = own.difference(&whole).filter_map(wanted).collect();
        assert!(
            missing.is_empty(),
            "for `{selection}`, crates/workspace-hack/Cargo.toml must ask for {missing:#?}"
        );
    }
}
