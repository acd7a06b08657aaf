use std::path::Path;
use std::time::Duration;

use moorline_sql::{Database, Deadline, Durability, Error, Org, Result, Schema, params};

const WORDS: &str =
    "CREATE TABLE words (org TEXT NOT NULL, word TEXT NOT NULL, PRIMARY KEY (org, word));";
const FIRST: Schema = Schema { kind: "test file", application_id: 7, migrations: &[&[WORDS]] };
const SECOND: Schema = Schema {
    migrations: &[&[WORDS], &["ALTER TABLE words ADD COLUMN uses BIGINT NOT NULL DEFAULT 1;"]],
    ..FIRST
};

fn open(path: &Path, schema: &Schema) -> Result<Database> {
    Database::open_sqlite(path, schema, Durability::Synced)
}

fn add(db: &Database, org: &Org, word: &str, deadline: &Deadline) -> Result<u64> {
    db.write(org, deadline, |tx| {
        tx.execute("INSERT INTO words (org, word) VALUES (:org, ?1)", params![word])
    })
}

fn words(db: &Database, org: &Org) -> Vec<String> {
    let sql = "SELECT word FROM words WHERE org = :org ORDER BY word";
    db.read(org, &Deadline::none(), |tx| tx.query(sql, params![], |row| row.get(0))).unwrap()
}

#[test]
fn racing_first_starts_all_succeed() {
    for _ in 0..10 {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("new/test.db");
        std::thread::scope(|scope| {
            for racer in 0..8 {
                scope.spawn(move || {
                    let db = open(path, &FIRST).unwrap();
                    add(&db, &Org::local(), &racer.to_string(), &Deadline::none()).unwrap();
                });
            }
        });
        assert_eq!(words(&open(path, &FIRST).unwrap(), &Org::local()).len(), 8);
    }
}

#[test]
fn a_statement_sees_one_organisation_and_must_name_it() {
    let folder = tempfile::tempdir().unwrap();
    let db = open(&folder.path().join("test.db"), &FIRST).unwrap();
    let (ours, theirs, none) = (Org::new("a"), Org::new("b"), Deadline::none());
    for (org, word) in [(&ours, "fig"), (&ours, "it's"), (&theirs, "plum")] {
        add(&db, org, word, &none).unwrap();
    }
    let wanted = vec!["it's".to_owned(), "plum".to_owned()];
    let sql = "SELECT count(*) FROM words WHERE org = :org AND word = ANY(?1)";
    assert_eq!(db.read(&ours, &none, |tx| tx.count(sql, params![wanted])).unwrap(), 1);
    let unbound = db.read(&ours, &none, |tx| tx.count("SELECT count(*) FROM words", params![]));
    assert!(matches!(unbound, Err(Error::Statement(_))));
}

#[test]
fn migration_keeps_rows_and_an_older_build_leaves_the_file_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.db");
    let old = open(&path, &FIRST).unwrap();
    add(&old, &Org::local(), "fig", &Deadline::none()).unwrap();
    assert_eq!(words(&open(&path, &SECOND).unwrap(), &Org::local()), ["fig"]);
    let late_write = add(&old, &Org::local(), "plum", &Deadline::none());
    assert!(matches!(late_write, Err(Error::TooNew { .. })));
    drop(old);

    let before = std::fs::read(&path).unwrap();
    let refusal = open(&path, &FIRST).unwrap_err();
    assert!(matches!(refusal, Error::TooNew { found: 2, supported: 1, .. }));
    assert_eq!(std::fs::read(&path).unwrap(), before);
}

#[test]
fn a_damaged_file_is_emptied_only_if_it_can_be_rebuilt() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.db");
    let garbage = "not a database ".repeat(500);
    std::fs::write(&path, &garbage).unwrap();
    assert!(matches!(open(&path, &FIRST), Err(Error::Corrupt { .. })));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), garbage);

    let db = Database::open_sqlite(&path, &FIRST, Durability::Rebuildable).unwrap();
    let other = Database::open_sqlite(&path, &FIRST, Durability::Rebuildable).unwrap();
    add(&other, &Org::local(), "fig", &Deadline::none()).unwrap();
    db.reset().unwrap();
    add(&other, &Org::local(), "plum", &Deadline::none()).unwrap();
    assert_eq!(words(&db, &Org::local()), ["plum"]);
}

#[test]
fn another_programs_database_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.db");
    drop(open(&path, &Schema { application_id: 8, ..FIRST }).unwrap());
    assert!(matches!(open(&path, &FIRST), Err(Error::Foreign { .. })));
}

#[test]
fn a_write_behind_a_held_lock_stops_at_its_deadline() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.db");
    let (holder, waiter) = (open(&path, &FIRST).unwrap(), open(&path, &FIRST).unwrap());
    let org = Org::local();
    let held = holder.write(&org, &Deadline::none(), |_| {
        add(&waiter, &org, "fig", &Deadline::after(Duration::from_millis(300)))
    });
    assert!(matches!(held, Err(Error::TimedOut)));
    add(&waiter, &org, "plum", &Deadline::none()).unwrap();
    assert!(waiter.write_fault().is_none());
    assert_eq!(words(&holder, &org), ["plum"]);
}

#[test]
fn a_cancelled_write_stores_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let db = open(&folder.path().join("test.db"), &FIRST).unwrap();
    let deadline = Deadline::none();
    let outcome = db.write(&Org::local(), &deadline, |tx| {
        tx.execute("INSERT INTO words VALUES (:org, 'fig')", params![]).map(|_| deadline.cancel())
    });
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert!(words(&db, &Org::local()).is_empty());
}
