//! A database's files take no writes for a while, and then take them again.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use moorline_sql::{Database, Durability};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

use crate::support::{add, count, open, with_a_fig_in_its_wal};

const FILES: [&str; 3] = ["test.db", "test.db-wal", "test.db-shm"];

/// Every choice of files but none.
fn choices() -> impl Iterator<Item = Vec<&'static str>> {
    (1..8).map(|bits| (0..3).filter(|it| bits >> it & 1 == 1).map(|it| FILES[it]).collect())
}

fn set_mode(folder: &Path, names: &[&str], mode: u32) {
    for name in names {
        fs::set_permissions(folder.join(name), Permissions::from_mode(mode)).unwrap();
    }
}

/// Opens what a killed process left, with some of its files read-only.
fn open_protected(folder: &Path, names: &[&str]) -> Database {
    // Root would write all the same. This binds the calling thread and those that it starts.
    let mut powers = capabilities(None).unwrap();
    powers.effective.remove(CapabilitySet::DAC_OVERRIDE);
    set_capabilities(None, powers).unwrap();

    let source = tempfile::tempdir().unwrap();
    let _running = with_a_fig_in_its_wal(source.path(), Durability::Synced);
    for name in FILES {
        fs::copy(source.path().join(name), folder.join(name)).unwrap();
    }
    set_mode(folder, names, 0o400);
    let db = open(folder, Durability::Synced).unwrap();
    assert_eq!(count(&db, "figs"), 1, "{names:?}");
    assert!(add(&db, "figs").is_err(), "{names:?}");
    db
}

#[test]
fn writes_work_again_whichever_files_were_read_only() {
    for names in choices() {
        let folder = tempfile::tempdir().unwrap();
        let db = open_protected(folder.path(), &names);
        set_mode(folder.path(), &names, 0o600);
        assert!(add(&db, "figs").is_ok(), "{names:?}");
        assert_eq!(count(&db, "figs"), 2);
    }
}
