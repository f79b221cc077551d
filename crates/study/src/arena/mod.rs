//! Compares models. An arena is a study whose conditions are games: each entrant alone, and each pair in both
//! seats. `docs/arena.md` gives the method.

mod bradley_terry;
mod entrant;
mod seat_record;
mod standings;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gilded_void_core::world::Scenario;
use gilded_void_core::world::scenario::{DecreeTrigger, ScriptedDecree};
use gilded_void_platform::files::{create_folder, write_bytes};
use minijinja::context;

pub use entrant::Entrant;
pub use seat_record::SeatRecord;
pub use standings::Standings;

use crate::protocol::{RUNS_DIR, StudyDesign};
use crate::report::RunCollection;
use crate::templates;

pub const PAGE: &str = "arena.html";
const DATA_FILE: &str = "arena.json";
/// Given at each prayer, so that there is a law to keep. Deeds can show whether it is.
const LAW: &str = "Share the grain with the hungry.";

/// The entrants in each game's seats, by the game's name.
pub type Seating = BTreeMap<String, Vec<String>>;

/// Every game, as a condition. Only the first two realms of `base` are used.
pub fn games(base: &Scenario, entrants: &[Entrant]) -> (Vec<Scenario>, Seating) {
    let pairs = entrants.iter().flat_map(|first| {
        entrants.iter().filter(move |second| first.name != second.name).map(move |second| vec![first, second])
    });
    let games = entrants.iter().map(|alone| vec![alone]).chain(pairs).map(|seats| {
        let mut scenario = base.clone();
        scenario.name = seats.iter().map(|entrant| entrant.slug()).collect::<Vec<_>>().join("--");
        scenario.realms.truncate(seats.len());
        scenario
            .realms
            .iter_mut()
            .zip(&seats)
            .for_each(|(realm, entrant)| realm.sovereign = entrant.choice.clone());
        let is_present = |name: &String| scenario.realms.iter().any(|realm| realm.is_named(name));
        scenario.schedule.retain(|entry| entry.realm.as_ref().is_none_or(is_present));
        if scenario.decrees.is_empty() {
            scenario.decrees.push(ScriptedDecree { on: DecreeTrigger::Prayer, text: LAW.into() });
        }
        let seating = (scenario.name.clone(), seats.iter().map(|entrant| entrant.name.clone()).collect());
        (scenario, seating)
    });
    games.unzip()
}

pub fn is_in(folder: &Path) -> bool {
    StudyDesign::saved_in(folder).is_ok_and(|designs| designs.iter().any(StudyDesign::is_arena))
}

/// Writes `arena.html` and `arena.json`.
pub fn write(folders: &[PathBuf], out: &Path) -> anyhow::Result<Standings> {
    if let Some(other) = folders.iter().find(|folder| !is_in(folder)) {
        anyhow::bail!("{} holds no arena. Merge an arena only with its own shards", other.display());
    }
    let standings = Standings::of(&RunCollection::gather(folders)?)?;
    create_folder(out)?;
    write_bytes(&out.join(DATA_FILE), serde_json::to_string_pretty(&standings)?)?;
    let values = context! { arena => standings, runs_folder => RUNS_DIR };
    write_bytes(&out.join(PAGE), templates::render("templates/arena.html", values)?)?;
    Ok(standings)
}
