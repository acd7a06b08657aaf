//! Older versions of SQLite leave copies of rows in the unused middle of a rebalanced page, in
//! spite of `secure_delete`. Erasure depends on the bundled one leaving none.

use moorline_sql::{Database, Deadline, Durability, Org, Result, Schema, params};

const SCHEMA: Schema = Schema {
    kind: "test",
    application_id: 1,
    migrations: &[&["CREATE TABLE texts (org TEXT, id BIGINT, body TEXT, PRIMARY KEY (org, id));"]],
};
const ROWS: usize = 4000;

#[test]
fn rows_that_moved_between_pages_leave_no_copy_when_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.db");
    let db = Database::open_sqlite(&path, &SCHEMA, Durability::Synced).unwrap();
    let mut random = fastrand::Rng::with_seed(6);
    let mut order: Vec<usize> = (0..ROWS).collect();
    db.write(&Org::local(), &Deadline::none(), |tx| -> Result<()> {
        let put = "INSERT INTO texts VALUES (:org, ?1, ?2) ON CONFLICT DO UPDATE SET body = ?2";
        for longest in [80, 120] {
            for id in &order {
                let word = if id % 2 == 0 { "[gone]" } else { "[kept]" };
                tx.execute(put, params![id, word.repeat(random.usize(5..longest))])?;
            }
            random.shuffle(&mut order);
        }
        for id in order.iter().filter(|id| *id % 2 == 0) {
            tx.execute("DELETE FROM texts WHERE org = :org AND id = ?1", params![id])?;
        }
        Ok(())
    })
    .unwrap();
    assert!(db.scrub(&Deadline::none()).unwrap());
    drop(db);
    let bytes = std::fs::read(path).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    assert!(text.contains("[kept]") && !text.contains("[gone]"));
}
