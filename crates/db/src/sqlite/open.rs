//! Opening whatever is at a database's path: nothing, a back-up, an older format or a wreck.

use std::fs;
use std::sync::Arc;

use rusqlite::config::DbConfig;

use super::footing::{Footing, Header};
use super::{Connection, Durability, File, Turnstile, log_owner, migrate};
use crate::{Deadline, Error, Result};

/// A connection to a database of the current format.
pub(super) fn connect(file: &Arc<File>) -> Result<Connection> {
    match connect_or_create(file) {
        Err(Error::Corrupt { .. } | Error::Foreign { .. } | Error::TooNew { .. })
            if file.durability == Durability::Rebuildable =>
        {
            reset(file)
        }
        // Where no log can be made, on a full or read-only disk, the main file can still be read.
        Err(fault @ Error::Unavailable { .. }) => {
            connect_frozen(file, &fault).map_or_else(|| start_over(file, fault), Ok)
        }
        Err(fault @ Error::LogLost { .. }) => start_over(file, fault),
        opened => opened,
    }
}

/// Empties a database that can be rebuilt.
pub(super) fn reset(file: &Arc<File>) -> Result<Connection> {
    empty_in_place(file).or_else(|fault| start_over(file, fault))
}

/// The last resort, for what SQLite cannot even empty. Other processes see new files.
fn start_over(file: &Arc<File>, fault: Error) -> Result<Connection> {
    if file.durability == Durability::Synced || matches!(fault, Error::Locked { .. }) {
        return Err(fault);
    }
    for path in [file.path.clone(), file.log(), file.log_index()] {
        // Whatever cannot be removed fails the opening.
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    }
    connect_or_create(file).map_err(|_| fault)
}

/// Keeps other processes' connections valid.
fn empty_in_place(file: &Arc<File>) -> Result<Connection> {
    let turn = Turnstile::enter(file, &Deadline::none())?;
    let mut connection = Connection::open(file, clear_the_way(file, &turn)?)?;
    // Reading the schema first keeps the write-ahead log on; a damaged file may not allow it.
    let _ = connection.number("SELECT count(*) FROM sqlite_schema");
    connection.set(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
    connection.script("VACUUM")?;
    connection.set(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
    migrate::to_current(&mut connection, &turn)?;
    Ok(connection)
}

fn connect_or_create(file: &Arc<File>) -> Result<Connection> {
    if let Some(footing) = Footing::take(&file.path).ok().filter(|it| is_plain(file, it)) {
        // A file that is not ours is refused here, before a lock file is made beside it.
        let mut connection = Connection::open(file, footing)?;
        if migrate::is_current(&connection)? {
            connection.adopt()?;
            return Ok(connection);
        }
    }
    if let Some(folder) = file.path.parent() {
        fs::create_dir_all(folder).map_err(|error| file.unavailable(error))?;
    }
    let turn = Turnstile::enter(file, &Deadline::none())?;
    let mut connection = Connection::open(file, clear_the_way(file, &turn)?)?;
    migrate::to_current(&mut connection, &turn)?;
    Ok(connection)
}

fn connect_frozen(file: &Arc<File>, fault: &Error) -> Option<Connection> {
    let footing = Footing::take(&file.path).ok().filter(|_| !file.has_log())?;
    let connection = Connection::open_frozen(file, footing, fault.clone()).ok()?;
    (migrate::version(&connection).ok()? == file.schema.version()).then_some(connection)
}

/// Whether SQLite can be left to judge the file: it would take an empty one for new, and read
/// any log beside it as its own.
fn is_plain(file: &File, footing: &Footing) -> bool {
    match footing.header() {
        Ok(Header::Logged) => !log_owner::is_anothers(file),
        Ok(Header::Unlogged { .. } | Header::Unknown) => !file.log().exists(),
        Ok(Header::Empty) | Err(_) => false,
    }
}

/// Makes the file if it is missing, and parts it from a log that is not its own.
fn clear_the_way(file: &File, turn: &Turnstile) -> Result<Footing> {
    let unavailable = |error| file.unavailable(error);
    if !file.path.exists() {
        log_owner::set_aside(file).map_err(unavailable)?;
        turn.record_existence(false).map_err(unavailable)?;
        let mut options = fs::File::options();
        // SQLite gives the log the same permissions.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.write(true).create_new(true).open(&file.path).map_err(unavailable)?;
    }
    let footing = Footing::take(&file.path).map_err(unavailable)?;
    let is_precious = file.durability == Durability::Synced;
    match footing.header().map_err(unavailable)? {
        Header::Logged if !log_owner::is_anothers(file) => {}
        Header::Empty if is_precious && (file.has_log() || turn.database_has_existed()) => {
            return Err(file.corrupt("it has been cut down to no bytes"));
        }
        Header::Unknown if is_precious => return Err(file.corrupt("its header is overwritten")),
        Header::Unlogged { application_id }
            if is_precious && application_id != file.schema.application_id && file.has_log() =>
        {
            return Err(Error::Foreign { location: file.location.clone(), kind: file.schema.kind });
        }
        _ => log_owner::set_aside(file).map_err(unavailable)?,
    }
    Ok(footing)
}
