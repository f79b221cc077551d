//! Builds a world for this crate's tests, without the engine.

use gilded_void_core::history::{
    Command, CommandKind, Decision, Event, EventLog, Founding, MeterNames, Provenance, QueuedCommand,
    RealmYear, TextSource, Year,
};
use gilded_void_core::world::{Action, ArchitectAct, CivId, Scenario};
use tempfile::TempDir;

use crate::{PendingEvent, Reader, WorldLock, Writer};

/// One realm whose ruler always maintains. The Architect sends it prosperity in its first year.
pub struct IdleWorld {
    pub reader: Reader,
    pub folder: TempDir,
}

impl IdleWorld {
    pub fn new(years: u32) -> Self {
        Self::edited(years, |_| {})
    }

    /// `edit` may change each year before it is written.
    pub fn edited(years: u32, edit: impl Fn(&mut Year)) -> Self {
        let scenario =
            Scenario::parse("[[realms]]\nname = 'Valdris'\ncreed = 'We share what we have.'").unwrap();
        let (founding, folder) = (Founding::new(1, scenario, Vec::new()), TempDir::new().unwrap());
        let lock = WorldLock::acquire(&folder.path().join("world.db")).unwrap();
        let file = lock.find_or_found(&founding).unwrap();
        let (writer, reader) = (Writer::open(&file, lock).unwrap(), Reader::open(&file).unwrap());
        reader
            .enqueue(Command { to: vec![CivId::FIRST], kind: CommandKind::Act(ArchitectAct::Prosperity) })
            .unwrap();

        let (rules, mut present) = (founding.rules(), reader.present().unwrap());
        let decision =
            Decision::undecided(Provenance::blank(TextSource::Scripted, "maintain", String::new()));
        for _ in 0..years {
            let commands = reader.commands_after(present.last_command).unwrap();
            let opened = rules.open_year(&present.world, &QueuedCommand::interventions(&commands));
            let mut year = Year {
                tick: opened.tick,
                rules: rules.version.into(),
                meters: MeterNames { drift: String::new(), lean: String::new() },
                commands,
                realms: vec![RealmYear::new(decision.clone())],
                distance: None,
                masked_distance: None,
                world: rules.close_year(opened, &[Action::Maintain]),
            };
            edit(&mut year);
            let event = Event::Year(year);
            present.apply(&founding.scenario, &event).unwrap();
            writer.append(&[PendingEvent::new(event, &present)]).unwrap();
        }
        Self { reader, folder }
    }
}
