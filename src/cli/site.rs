//! Implements `export --format site`, which writes a history and the 3D viewer as a static site.

use std::path::Path;

use anyhow::ensure;
use gilded_void_core::history::{EventLog, HistoryIndex, HistoryOverview, HistoryPiece};
use gilded_void_platform::files::{create_folder, write_atomically, write_bytes};
use gilded_void_remote::{ViewerSource, viewer_files};
use gilded_void_study::history_page;

use super::note;

/// A folder that has this file was written by this command.
const MARKER: &str = "module.bin";

pub fn export(event_log: &dyn EventLog, out: &Path) -> anyhow::Result<()> {
    let viewer = viewer_files(ViewerSource::Site)?;
    // Hidden files, such as `.git`, are a host's and are left alone.
    let mut files = out.read_dir().into_iter().flatten().flatten();
    let has_files = files.any(|file| !file.file_name().to_string_lossy().starts_with('.'));
    ensure!(
        !has_files || out.join(MARKER).is_file(),
        "{} holds other files. Choose an empty folder, or one that holds an earlier site",
        out.display()
    );
    let history = out.join("history");
    create_folder(&history)?;
    for (name, bytes) in viewer.iter().rev() {
        write_bytes(&out.join(name), bytes)?;
    }
    let founding = event_log.founding()?;
    let (last, overview) =
        (event_log.present()?.world.tick, HistoryOverview::read(event_log, &founding.scenario)?);
    let piece_file = |number: u32| history.join(format!("{number}.json"));
    for number in 0..=HistoryPiece::number_of(last) {
        write_bytes(&piece_file(number), serde_json::to_vec(&HistoryPiece::read(event_log, number)?)?)?;
    }
    // An earlier site may have had a longer history.
    (HistoryPiece::number_of(last) + 1..)
        .map(piece_file)
        .take_while(|file| file.exists())
        .try_for_each(std::fs::remove_file)?;
    write_bytes(
        &history.join("index.json"),
        serde_json::to_vec(&HistoryIndex { founding, last, overview })?,
    )?;
    write_atomically(&out.join("light.html"), |file| history_page::html(event_log, file))?;
    note(&format!(
        "Wrote the site to {}. Put that folder on any static host. Add #year=12 to a link to name a year.",
        out.display()
    ));
    Ok(())
}
