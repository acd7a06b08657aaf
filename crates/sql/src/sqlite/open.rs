//! Opening whatever is at a database's path: nothing, a back-up, an older format or a wreck.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use rusqlite::config::DbConfig;

use super::open_files::{Header, OpenFiles};
use super::{Connection, Durability, File, WriteQueueLock, migrate, wal_owner};
use crate::{Deadline, Error, Result, Schema};

/// What is at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Occupant {
    /// A database could be made there without touching any file.
    Nothing,
    /// A database of the kind asked about, or its remains. Opening it tells.
    Database,
    /// A file that opening could take over or change.
    Other,
}

/// What is at a path, found without making or changing anything.
pub fn occupant(path: &Path, schema: &Schema) -> Occupant {
    let file = File::new(path, *schema, Durability::Synced);
    let lock_length = file.lock().metadata().ok().map(|it| it.len() as usize);
    match OpenFiles::take(&file.path).and_then(|files| files.header()) {
        // Such as `Cargo.lock`, for a database called `Cargo`.
        _ if lock_length.is_some_and(|it| ![0, 1, wal_owner::RECORD_BYTES].contains(&it)) => {
            Occupant::Other
        }
        Err(_) if path.symlink_metadata().is_err() => Occupant::Nothing,
        Ok(_) if lock_length.is_some() => Occupant::Database,
        // Until its first checkpoint, only its WAL says whose a database is.
        Ok(Header::Database { application_id, .. })
            if application_id == schema.application_id || file.has_wal() =>
        {
            Occupant::Database
        }
        _ => Occupant::Other,
    }
}

/// A connection to a database of the current format.
pub(super) fn connect(file: &Arc<File>) -> Result<Connection> {
    match connect_or_create(file) {
        Err(Error::Corrupt { .. } | Error::Foreign { .. } | Error::TooNew { .. })
            if file.durability == Durability::Rebuildable =>
        {
            reset(file)
        }
        // Where no WAL can be made, on a full or read-only disk, the main file can still be read.
        Err(fault @ Error::Unavailable { .. }) => {
            connect_immutable(file, &fault).map_or_else(|| recreate(file, fault), Ok)
        }
        opened => opened,
    }
}

/// Empties a database that can be rebuilt.
pub(super) fn reset(file: &Arc<File>) -> Result<Connection> {
    empty_in_place(file).or_else(|fault| recreate(file, fault))
}

/// The last resort, for what SQLite cannot even empty. Other processes see new files.
fn recreate(file: &Arc<File>, fault: Error) -> Result<Connection> {
    if file.durability == Durability::Synced || matches!(fault, Error::Locked { .. }) {
        return Err(fault);
    }
    for path in [file.path.clone(), file.wal(), file.shm()] {
        // Whatever cannot be removed fails the opening.
        let _ = fs::remove_file(&path);
    }
    connect_or_create(file).map_err(|_| fault)
}

/// Keeps other processes' connections valid.
fn empty_in_place(file: &Arc<File>) -> Result<Connection> {
    let turn = WriteQueueLock::enter(file, &Deadline::none())?;
    let mut connection = Connection::open(file, prepare_files(file, &turn)?)?;
    // Reading the schema first keeps WAL mode on; a damaged file may not allow it.
    let _ = connection.number("SELECT count(*) FROM sqlite_schema");
    connection.set(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
    connection.script("VACUUM")?;
    connection.set(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
    migrate::to_current(&mut connection, &turn)?;
    Ok(connection)
}

fn connect_or_create(file: &Arc<File>) -> Result<Connection> {
    if let Some(files) = OpenFiles::take(&file.path).ok().filter(|it| is_plain(file, it)) {
        // A file that is not ours is refused here, before a lock file is made beside it.
        let mut connection = Connection::open(file, files)?;
        if migrate::is_current(&connection)? {
            connection.accept()?;
            return Ok(connection);
        }
    }
    if let Some(folder) = file.path.parent() {
        fs::create_dir_all(folder).map_err(|error| file.unavailable(error))?;
    }
    let turn = WriteQueueLock::enter(file, &Deadline::none())?;
    let mut connection = Connection::open(file, prepare_files(file, &turn)?)?;
    migrate::to_current(&mut connection, &turn)?;
    Ok(connection)
}

fn connect_immutable(file: &Arc<File>, fault: &Error) -> Option<Connection> {
    let files = OpenFiles::take(&file.path).ok().filter(|_| !file.has_wal())?;
    let connection = Connection::open_immutable(file, files, fault.clone()).ok()?;
    (migrate::version(&connection).ok()? == file.schema.version()).then_some(connection)
}

/// Whether SQLite can be left to judge the file: it would take an empty one for new, and read
/// any WAL beside it as its own.
fn is_plain(file: &File, files: &OpenFiles) -> bool {
    match files.header() {
        Ok(Header::Database { uses_wal: true, .. }) => !wal_owner::is_anothers(file),
        Ok(Header::Database { .. } | Header::Unknown) => !file.wal().exists(),
        Ok(Header::Empty) | Err(_) => false,
    }
}

/// Makes the file if it is missing, and parts it from a WAL that is not its own.
fn prepare_files(file: &File, turn: &WriteQueueLock) -> Result<OpenFiles> {
    let unavailable = |error| file.unavailable(error);
    if !file.path.exists() {
        wal_owner::set_aside(file).map_err(unavailable)?;
        turn.record_existence(false).map_err(unavailable)?;
        let mut options = fs::File::options();
        // SQLite gives the WAL the same permissions.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.write(true).create_new(true).open(&file.path).map_err(unavailable)?;
    }
    let files = OpenFiles::take(&file.path).map_err(unavailable)?;
    let is_synced = file.durability == Durability::Synced;
    match files.header().map_err(unavailable)? {
        Header::Database { uses_wal: true, .. } if !wal_owner::is_anothers(file) => {}
        Header::Empty if is_synced && (file.has_wal() || turn.database_has_existed()) => {
            return Err(file.corrupt("it has been cut down to no bytes"));
        }
        Header::Unknown if is_synced => return Err(file.corrupt("its header is overwritten")),
        Header::Database { uses_wal: false, application_id }
            if is_synced && application_id != file.schema.application_id && file.has_wal() =>
        {
            return Err(Error::Foreign { location: file.location.clone(), kind: file.schema.kind });
        }
        _ => wal_owner::set_aside(file).map_err(unavailable)?,
    }
    Ok(files)
}
