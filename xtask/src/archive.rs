//! Makes a release archive: the program, the viewer and the licences, in one folder.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use walkdir::WalkDir;
use zip::write::SimpleFileOptions;

use crate::{cargo, licences, viewer};

const PACKAGE: &str = "gilded-void";

/// For this system, unless `cross_target` names another.
pub fn build(cross_target: Option<&str>) -> anyhow::Result<()> {
    let target = cross_target.map_or_else(cargo::host, |target| Ok(target.into()))?;
    let is_for_windows = target.contains("windows");
    let packages = cargo::metadata(&["--no-deps"])?.packages;
    let version = &packages.iter().find(|it| it.name == PACKAGE).context("there is no main package")?.version;
    let (name, built) = (format!("{PACKAGE}-{version}-{target}"), cargo::target_folder()?);
    let folder = built.join("dist").join(&name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }

    // The viewer comes first, since a missing target for it should not show only after the long build.
    viewer::build(Some(folder.join(viewer::FOLDER)))?;
    let notices = licences::notices(&[(PACKAGE, &target), (viewer::PACKAGE, viewer::TARGET)])?;
    fs::write(folder.join("THIRD-PARTY-LICENSES.txt"), notices)?;
    fs::copy(cargo::root().join("LICENSE"), folder.join("LICENSE.txt"))?;
    fs::write(folder.join("README.txt"), include_str!("README.txt"))?;

    let mut compile = cargo::command();
    compile
        .args(["build", "--locked", "--release"])
        .args(cross_target.iter().flat_map(|it| ["--target", it]));
    ensure!(compile.status()?.success(), "the program did not compile");
    let program = format!("{PACKAGE}{}", if is_for_windows { ".exe" } else { "" });
    fs::copy(
        built.join(cross_target.unwrap_or_default()).join("release").join(&program),
        folder.join(&program),
    )?;

    let archive = folder.with_added_extension(if is_for_windows { "zip" } else { "tar.gz" });
    let pack = if is_for_windows { pack_zip } else { pack_tar };
    pack(&folder, &name, File::create(&archive)?)?;
    println!("Wrote {} ({:.1} MB).", archive.display(), archive.metadata()?.len() as f64 / 1e6);
    Ok(())
}

fn pack_tar(folder: &Path, name: &str, out: File) -> anyhow::Result<()> {
    let mut tar = tar::Builder::new(GzEncoder::new(out, Compression::default()));
    // Leaves out the builder's user and times.
    tar.mode(tar::HeaderMode::Deterministic);
    tar.append_dir_all(name, folder)?;
    Ok(tar.into_inner()?.try_finish()?)
}

fn pack_zip(folder: &Path, name: &str, out: File) -> anyhow::Result<()> {
    let mut zip = zip::ZipWriter::new(out);
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.is_file() {
            zip.start_file_from_path(
                Path::new(name).join(path.strip_prefix(folder)?),
                SimpleFileOptions::default(),
            )?;
            std::io::copy(&mut File::open(&path)?, &mut zip)?;
        }
    }
    zip.finish()?;
    Ok(())
}
