//! Gathers the licences of the packages that go into a build.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::Context;
use walkdir::WalkDir;

use crate::cargo::{self, Package};

/// Only build scripts use these, but they supply Lua's source and a font.
const EMBEDDED: [&str; 2] = ["lua-src", "typst-assets"];
/// Parts of the names of files that hold terms. Those of bundled C code and fonts lie in subfolders.
const TERMS: [&str; 8] =
    ["licens", "licenc", "copying", "copyright", "notice", "ofl.txt", "ufl.txt", "hack-regular.txt"];
const HEADING: &str = "The Gilded Void and its viewer hold the packages below, and Rust's standard library (MIT OR Apache-2.0).\n\
    Each package's source is unchanged, and is published under its name and version in Rust's package registry.\n";

/// For builds given as (package, target). A text that many packages share stands once.
pub fn notices(builds: &[(&str, &str)]) -> anyhow::Result<String> {
    let mut packages = BTreeMap::new();
    for (root, target) in builds {
        packages
            .extend(linked(root, target)?.into_iter().map(|it| (format!("{} {}", it.name, it.version), it)));
    }
    let (mut out, mut users) = (String::from(HEADING), BTreeMap::<String, BTreeSet<&str>>::new());
    for (name, package) in &packages {
        write!(out, "\n{name}")?;
        let authors = (!package.authors.is_empty()).then(|| package.authors.join(", "));
        [&package.license, &authors, &package.repository]
            .into_iter()
            .flatten()
            .try_for_each(|it| write!(out, " | {it}"))?;
        for text in terms_of(package).with_context(|| format!("cannot find the licence of {name}"))? {
            users.entry(text.replace("\r\n", "\n").trim().into()).or_default().insert(name);
        }
    }
    for (text, names) in users {
        let rule = "=".repeat(80);
        write!(out, "\n\n{rule}\nFor {}\n{rule}\n\n{text}", Vec::from_iter(names).join(", "))?;
    }
    Ok(out + "\n")
}

/// `cargo metadata` alone would also list what only tests and other features use.
fn linked(root: &str, target: &str) -> anyhow::Result<Vec<Package>> {
    let options = ["--locked", "--edges", "normal,no-proc-macro", "--prefix", "none"];
    let tree = cargo::output(&[&["tree", "-p", root, "--target", target], &options[..]].concat())?;
    let linked: BTreeSet<Vec<&str>> = tree.lines().map(|line| line.split(' ').take(2).collect()).collect();
    let mut packages = cargo::metadata(&["--filter-platform", target])?.packages;
    packages.retain(|Package { name, version, source, .. }| {
        source.is_some()
            && (EMBEDDED.contains(&name.as_str())
                || linked.contains(&vec![name.as_str(), &format!("v{version}")]))
    });
    Ok(packages)
}

/// The package's own files of terms. If it ships none, the standard texts of the licences that it names.
fn terms_of(package: &Package) -> anyhow::Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in WalkDir::new(package.manifest_path.with_file_name("")) {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if entry.file_type().is_file()
            && !name.ends_with(".rs")
            && TERMS.iter().any(|part| name.contains(part))
        {
            texts.push(String::from_utf8_lossy(&std::fs::read(entry.path())?).into_owned());
        }
    }
    if texts.is_empty() {
        let named = spdx::Expression::parse_mode(
            package.license.as_deref().context("it names none")?,
            spdx::ParseMode::LAX,
        )?;
        for requirement in named.requirements() {
            texts.push(requirement.req.license.id().context("it is not a standard one")?.text().into());
        }
    }
    Ok(texts)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_notices_cover_crates_bundled_c_and_fonts_but_nothing_that_only_tests_use() {
        let notices = super::notices(&[("gilded-void", &crate::cargo::host().unwrap())]).unwrap();
        for expected in [
            "\nbevy_pbr ",
            "\ntokio ",
            "PUC-Rio",
            "David Reid",
            "Libertinus",
            "UBUNTU FONT LICENCE",
            "misaki",
        ] {
            assert!(notices.contains(expected), "{expected}");
        }
        assert!(!notices.contains("\nproptest ") && !notices.contains("\ngilded-void"));
    }
}
