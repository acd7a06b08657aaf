//! The write-ahead log is deleted while connections have it open.

use std::fs;
use std::path::Path;
use std::sync::{Barrier, mpsc};
use std::time::Duration;

use moorline_db::{Deadline, Durability, Org, Result};

use crate::orchard::{add, count, open, with_a_fig_in_its_log};

fn delete_log(folder: &Path) {
    fs::remove_file(folder.join("test.db-wal")).unwrap();
}

#[test]
fn threads_that_notice_together_all_go_on() {
    let folder = tempfile::tempdir().unwrap();
    let db = with_a_fig_in_its_log(folder.path(), Durability::Synced);
    for round in 1..=20 {
        delete_log(folder.path());
        let start = Barrier::new(3);
        std::thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| {
                    start.wait();
                    assert!(count(&db, "figs") >= round);
                });
            }
            start.wait();
            add(&db, "figs").unwrap();
        });
    }
    assert_eq!(count(&db, "figs"), 21);
}

#[test]
fn a_call_waits_for_the_only_connection_that_has_the_log() {
    let folder = tempfile::tempdir().unwrap();
    let db = with_a_fig_in_its_log(folder.path(), Durability::Synced);
    let (done, was_done) = mpsc::channel();
    std::thread::scope(|scope| {
        let writing = db.rehearse(&Org::local(), &Deadline::none(), |_| -> Result<()> {
            delete_log(folder.path());
            scope.spawn(|| done.send(count(&db, "figs")));
            // It cannot answer rightly before this one ends, so this is its time to answer wrongly.
            std::thread::sleep(Duration::from_millis(100));
            Ok(())
        });
        writing.unwrap();
        assert_eq!(was_done.recv_timeout(Duration::from_mins(1)), Ok(1));
    });
}

#[test]
fn nobody_else_writes_until_the_log_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let holder = with_a_fig_in_its_log(folder.path(), Durability::Synced);
    delete_log(folder.path());
    // Adding a plum reads no page of the lost log, so SQLite would append to the new one.
    let early = open(folder.path(), Durability::Synced).and_then(|db| add(&db, "plums"));
    assert!(early.unwrap_err().to_string().contains("log has been deleted"));

    assert_eq!(count(&holder, "figs"), 1);
    let other = open(folder.path(), Durability::Synced).unwrap();
    add(&other, "plums").unwrap();
    assert_eq!((count(&other, "figs"), count(&holder, "plums")), (1, 1));
    assert_eq!(other.check_integrity(&Deadline::none()).unwrap(), [""; 0]);
}

#[test]
fn what_can_be_rebuilt_waits_for_nobody() {
    let folder = tempfile::tempdir().unwrap();
    let holder = with_a_fig_in_its_log(folder.path(), Durability::Rebuildable);
    delete_log(folder.path());
    let other = open(folder.path(), Durability::Rebuildable).unwrap();
    add(&other, "plums").unwrap();
    assert_eq!((count(&holder, "figs"), count(&holder, "plums")), (0, 1));
    assert_eq!(holder.check_integrity(&Deadline::none()).unwrap(), [""; 0]);
}
