//! Creating a file and bringing it to the current format, safely when processes race.

use rusqlite::config::DbConfig;

use super::{Connection, File, Turnstile};
use crate::{Deadline, Error, Result};

pub(super) fn open_current(file: &File) -> Result<Connection> {
    if let Some(folder) = file.path.parent() {
        std::fs::create_dir_all(folder).map_err(|error| file.unavailable(error))?;
    }
    let connection = Connection::open_unverified(file)?;
    connection.command("BEGIN")?;
    let found = (version(&connection, file)?, connection.texts("PRAGMA journal_mode", [])?);
    connection.command("COMMIT")?;
    connection.adopt(file.durability)?;
    // A back-up has the current version, but not the write-ahead log.
    if found.0 < file.schema.version() || found.1 != ["wal"] {
        let _turn = Turnstile::enter(file, &Deadline::none())?;
        migrate(&connection, file)?;
    }
    Ok(connection)
}

/// Empties the file in place, so that other processes' connections stay valid.
pub(super) fn reset(file: &File) -> Result<Connection> {
    let _turn = Turnstile::enter(file, &Deadline::none())?;
    let connection = Connection::open_unverified(file)?;
    // Reading the schema first keeps the write-ahead log on; a damaged file may not allow it.
    let _ = connection.number("SELECT count(*) FROM sqlite_schema");
    connection.set(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
    connection.script("VACUUM")?;
    connection.set(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
    connection.adopt(file.durability)?;
    migrate(&connection, file)?;
    Ok(connection)
}

/// The format version of a file that this build may use; 0 for an empty one.
fn version(connection: &Connection, file: &File) -> Result<i64> {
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

/// Runs inside the turnstile, because the busy handler does not cover a change of journal mode.
fn migrate(connection: &Connection, file: &File) -> Result<()> {
    file.wait(&Deadline::none(), || match connection.texts("PRAGMA journal_mode = WAL", []) {
        Err(Error::Locked { .. }) => {
            std::thread::sleep(std::time::Duration::from_millis(1));
            Ok(None)
        }
        other => other.map(Some),
    })?;
    // With foreign keys on, rebuilding a table would delete the rows that refer to it.
    connection.script("PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE")?;
    for script in file.schema.scripts_after(version(connection, file)?) {
        connection.script(script)?;
    }
    connection.script(&format!(
        "PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT; PRAGMA foreign_keys = ON",
        file.schema.application_id,
        file.schema.version(),
    ))
}
