//! Bringing a file to the current format, in one transaction, safely when processes race.

use super::{Connection, Durability, WriteQueueLock};
use crate::{Deadline, Error, Result};

/// The format version of a file that this build may use; 0 for an empty one.
pub(super) fn version(connection: &Connection) -> Result<i64> {
    let file = connection.file();
    let application = connection.number("PRAGMA application_id")?;
    let version = connection.number("PRAGMA user_version")?;
    if application == i64::from(file.schema.application_id) {
        file.schema.accept(version, &file.location)?;
        return Ok(version);
    }
    let tables = connection.number("SELECT count(*) FROM sqlite_schema")?;
    if (application, version, tables) == (0, 0, 0) {
        Ok(0)
    } else {
        Err(Error::Foreign { location: file.location.clone(), kind: file.schema.kind })
    }
}

/// Whether nothing needs doing. A back-up has the current version, but uses no WAL.
pub(super) fn is_current(connection: &Connection) -> Result<bool> {
    connection.command("BEGIN")?;
    let (version, journal) = (version(connection)?, connection.texts("PRAGMA journal_mode", [])?);
    connection.command("COMMIT")?;
    Ok(version == connection.file().schema.version() && journal == ["wal"])
}

/// Needs the write queue's lock, because the busy handler does not cover a change of journal mode.
pub(super) fn to_current(connection: &mut Connection, turn: &WriteQueueLock) -> Result<()> {
    if !is_current(connection)? {
        let file = connection.file();
        let is_synced = file.durability == Durability::Synced;
        if is_synced && version(connection)? == 0 && turn.database_has_existed() {
            return Err(file.corrupt("it has no tables; its write-ahead log has been lost"));
        }
        use_wal(connection)?;
        run_steps(connection)?;
    }
    turn.record_existence(true).map_err(|error| connection.file().unavailable(error))?;
    connection.accept()
}

fn use_wal(connection: &Connection) -> Result<()> {
    connection.file().wait(&Deadline::none(), || {
        match connection.texts("PRAGMA journal_mode = WAL", []) {
            Err(Error::Locked { .. }) => {
                std::thread::sleep(std::time::Duration::from_millis(1));
                Ok(None)
            }
            other => other.map(|_| Some(())),
        }
    })
}

fn run_steps(connection: &Connection) -> Result<()> {
    let schema = connection.file().schema;
    connection.configure()?;
    // With foreign keys on, rebuilding a table would delete the rows that refer to it.
    connection.script("PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE")?;
    for script in schema.scripts_after(version(connection)?) {
        connection.script(script)?;
    }
    connection.script(&format!(
        "PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT; PRAGMA foreign_keys = ON",
        schema.application_id,
        schema.version(),
    ))
}
