//! Prints each ruler's order in each year of a world.
//!
//! ```sh
//! cargo run --no-default-features --example read_years -- world.db
//! ```

use std::io::{self, Write};

use gilded_void::{TextSource, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the path of a world file")?;
    let world = World::open(path)?;
    let mut out = io::stdout().lock();
    writeln!(out, "Seed {}, rules version {}", world.seed(), world.rules_version())?;

    for year in world.years() {
        let year = year?;
        for record in year.realms {
            write!(out, "{:>4} {:<10} {:<10}", year.tick, record.realm.name, record.action)?;
            if let Some(decision) = record.decision {
                let label = if decision.source == TextSource::Model { "" } else { " [scripted]" };
                write!(out, " {}{label}", decision.words)?;
            }
            if let Some(cause) = record.collapse {
                write!(out, " (falls to {cause})")?;
            }
            writeln!(out)?;
        }
    }
    Ok(())
}
