//! Queues commands in the world's inbox. A command is acknowledged only once it is on disk, and counts as
//! applied exactly when a committed year names it, so a crash can neither lose it nor repeat it.

use anyhow::{Context, ensure};
use gilded_void_core::history::{Command, CommandId, EventLog, QueuedCommand};
use rusqlite::{Connection, Transaction, TransactionBehavior};

use super::Reader;
use super::errors::{DAMAGED, with_remedy};

fn not_saved(error: impl Into<anyhow::Error>) -> anyhow::Error {
    with_remedy("the command was not saved", error)
}

impl Reader {
    /// Queues a command, or fails with the reason that it is refused.
    pub fn enqueue(&self, command: Command) -> anyhow::Result<QueuedCommand> {
        self.enqueue_once(command, None)?.context("the command was taken for a repeat")
    }

    /// Marks a source (a message or button press) as handled without a command. Returns whether it is new.
    pub fn claim(&self, source: &str) -> anyhow::Result<bool> {
        Ok(self
            .connection
            .execute("INSERT OR IGNORE INTO sources VALUES (?)", [source])
            .map_err(not_saved)?
            == 1)
    }

    /// Queues nothing if `source` has been seen before. The source and the command are saved atomically.
    pub fn enqueue_once(
        &self,
        command: Command,
        source: Option<&str>,
    ) -> anyhow::Result<Option<QueuedCommand>> {
        self.connection.pragma_update(None, "synchronous", "FULL")?;
        // Holding the write lock while counting laws stops two callers from both adding a fifth.
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)
            .map_err(not_saved)?;
        if !source.map_or(Ok(true), |source| self.claim(source))? {
            return Ok(None);
        }
        let present = self.present()?;
        let pending = self.commands_after(present.last_command)?;
        let command = command.admit(&self.founding()?.scenario, &present, &pending)?;
        let id = insert(&transaction, &command).map_err(not_saved)?;
        transaction.commit().map_err(not_saved)?;
        Ok(Some(QueuedCommand { id, command }))
    }

    /// The commands queued after `id`, in order.
    pub fn commands_after(&self, id: CommandId) -> anyhow::Result<Vec<QueuedCommand>> {
        let realms = self.realm_count()?;
        let mut query =
            self.connection.prepare_cached("SELECT id, body FROM inbox WHERE id > ? ORDER BY id")?;
        let commands = query.query_and_then([id.0], |row| {
            let id = CommandId(row.get(0)?);
            let command: Command = serde_json::from_str(&row.get::<_, String>(1)?)
                .with_context(|| format!("command {id} is unreadable"))?;
            ensure!(command.fits(realms), "command {id} names a realm that the world does not have");
            Ok(QueuedCommand { id, command })
        })?;
        commands.collect::<anyhow::Result<_>>().context(DAMAGED)
    }
}

pub(super) fn insert(connection: &Connection, command: &Command) -> anyhow::Result<CommandId> {
    let insert = "INSERT INTO inbox (body) VALUES (?) RETURNING id";
    Ok(CommandId(connection.query_row(insert, [serde_json::to_string(command)?], |row| row.get(0))?))
}
