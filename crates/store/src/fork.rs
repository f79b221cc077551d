//! Copies a world's history, up to a given year, into a new world.

use std::path::Path;

use anyhow::ensure;
use gilded_void_core::history::{Command, Event, EventLog, PresentState};
use gilded_void_core::world::Tick;

use super::{PendingEvent, Reader, WorldFile, WorldLock, inbox, writer};

impl Reader {
    /// Creates a world at `out` with this one's history up to the end of year `at`, and with `command`
    /// queued for the next year. It has the same seed, so it gets the same weather.
    pub fn fork(&self, at: Tick, command: Option<Command>, out: &Path) -> anyhow::Result<()> {
        let (founding, past) = (self.founding()?, self.present_at(at)?);
        ensure!(
            past.world.tick == at,
            "the world has only reached year {}. Choose an earlier year, or run it further",
            past.world.tick
        );
        let command = command.map(|command| command.admit(&founding.scenario, &past, &[])).transpose()?;
        let is_free = || out.metadata().map_or(true, |file| file.is_file() && file.len() == 0);
        let taken = || format!("{} exists, and was left untouched. Choose another --out", out.display());
        ensure!(is_free(), taken());
        WorldFile::check_safe_to_write(out)?;
        let lock = WorldLock::acquire_as(out, "--out")?;
        ensure!(is_free(), taken());

        lock.create(&founding, None, |connection| {
            let mut present = PresentState::at_founding(&founding);
            while present.seq < past.seq {
                let page = self.events_after(present.seq, (past.seq - present.seq).min(256) as usize)?;
                ensure!(!page.is_empty(), "the log ends early");
                for (_, event) in page {
                    present.apply(&founding.scenario, &event)?;
                    let pending = PendingEvent::new(event, &present);
                    writer::insert_pending_event(connection, &pending)?;
                    if let Event::Year(year) = &*pending.event {
                        year.commands
                            .iter()
                            .try_for_each(|queued| inbox::insert(connection, &queued.command).map(drop))?;
                    }
                }
            }
            command.iter().try_for_each(|command| inbox::insert(connection, command).map(drop))
        })?;
        Ok(())
    }
}
