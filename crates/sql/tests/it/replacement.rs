//! A database is deleted, or a back-up takes its place, while connections have it open.

use std::fs;
use std::path::Path;
use std::time::Duration;

use moorline_sql::{
    Database, Deadline, Durability, Error, Occupant, Org, Result, occupant, params,
};

use crate::support::{SCHEMA, add, count, open, with_a_fig_in_its_wal};

/// An open database with a fig and a plum, and beside it `backup.db` from before the plum.
fn with_a_back_up(folder: &Path) -> Database {
    let db = with_a_fig_in_its_wal(folder, Durability::Synced);
    db.copy_to(&folder.join("backup.db"), &Deadline::none()).unwrap();
    add(&db, "plums").unwrap();
    db
}

#[track_caller]
fn assert_is_the_back_up(db: &Database) {
    add(db, "figs").unwrap();
    assert_eq!((count(db, "figs"), count(db, "plums")), (2, 0));
    assert_eq!(db.check_integrity(&Deadline::none()).unwrap(), [""; 0]);
    assert_eq!(db.orphaned_wals().len(), 1);
}

#[test]
fn a_back_up_that_is_moved_into_place_is_not_given_the_old_wal() {
    let folder = tempfile::tempdir().unwrap();
    let db = with_a_back_up(folder.path());
    fs::rename(folder.path().join("backup.db"), folder.path().join("test.db")).unwrap();
    assert_is_the_back_up(&db);
}

#[test]
fn a_back_up_that_is_copied_over_it_is_opened_once_an_earlier_read_ends() {
    let folder = tempfile::tempdir().unwrap();
    let db = with_a_back_up(folder.path());
    std::thread::scope(|scope| {
        let reading = db.read(&Org::local(), &Deadline::none(), |_| -> Result<()> {
            fs::copy(folder.path().join("backup.db"), folder.path().join("test.db")).unwrap();
            scope.spawn(|| assert_is_the_back_up(&db));
            // It cannot go on rightly before this read ends, so this is its time to go wrong.
            std::thread::sleep(Duration::from_millis(100));
            Ok(())
        });
        reading.unwrap();
    });
}

#[test]
fn a_write_whose_file_goes_before_its_commit_is_not_acknowledged() {
    let folder = tempfile::tempdir().unwrap();
    let db = open(folder.path(), Durability::Synced).unwrap();
    let outcome = db.write(&Org::local(), &Deadline::none(), |tx| {
        fs::remove_file(folder.path().join("test.db")).unwrap();
        tx.execute("INSERT INTO figs VALUES (:org)", params![])
    });
    assert!(matches!(outcome, Err(Error::Unavailable { .. })), "{outcome:?}");
    add(&db, "plums").unwrap();
    assert_eq!((count(&db, "figs"), count(&db, "plums")), (0, 1));
}

#[test]
fn only_a_database_of_the_kind_is_taken_for_one() {
    let folder = tempfile::tempdir().unwrap();
    let (_db, path) = (with_a_back_up(folder.path()), |name| folder.path().join(name));
    fs::write(path("__init__.py"), "").unwrap();
    fs::write(path("Cargo.lock"), "version = 4").unwrap();
    rusqlite::Connection::open(path("blank.db")).unwrap().execute_batch("VACUUM").unwrap();
    std::os::unix::fs::symlink("nowhere", path("link")).unwrap();
    let at = |name| occupant(&path(name), &SCHEMA);
    assert_eq!(["test.db", "backup.db"].map(at), [Occupant::Database; 2]);
    assert_eq!(["__init__.py", "Cargo", "blank.db", "link", "."].map(at), [Occupant::Other; 5]);
    assert_eq!(at("new/new.db"), Occupant::Nothing);
}
