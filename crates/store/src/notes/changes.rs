//! The order in which a project's notes changed, which lets a mirror catch up.

use std::collections::BTreeMap;

use moorline_sql::{Result, Tx, Value, params};

/// Up to `limit` notes that changed or were erased after change `after`, each with its number.
pub fn since(tx: &Tx<'_>, project: &str, after: i64, limit: usize) -> Result<Vec<(String, i64)>> {
    let sql = "SELECT note, number FROM note_changes
               WHERE org = :org AND project = ?1 AND number > ?2 ORDER BY number LIMIT ?3";
    tx.query(sql, params![project, after, limit], |row| Ok((row.get(0)?, row.get(1)?)))
}

/// The number of a project's latest change; 0 before the first.
pub fn latest(tx: &Tx<'_>, project: &str) -> Result<i64> {
    let sql = "SELECT number FROM note_changes WHERE org = :org AND project = ?1
               ORDER BY number DESC LIMIT 1";
    Ok(tx.query_one(sql, params![project], |row| row.get(0))?.unwrap_or(0))
}

/// Whether this store gave a change of the project that number. A restored one may not have.
pub fn is_known(tx: &Tx<'_>, project: &str, number: i64) -> Result<bool> {
    let sql = "SELECT number FROM note_changes WHERE org = :org AND project = ?1 AND number = ?2
               UNION ALL SELECT number FROM replaced_changes
               WHERE org = :org AND project = ?1 AND number = ?2";
    Ok(number == 0 || !tx.query(sql, params![project, number], |_| Ok(()))?.is_empty())
}

/// The project of a note that exists or once did.
pub fn project_of(tx: &Tx<'_>, id: &str) -> Result<Option<String>> {
    let sql = "SELECT project FROM note_changes WHERE org = :org AND note = ?1";
    tx.query_one(sql, params![id], |row| row.get(0))
}

/// Numbers a change of each project's note. An organisation has one writer at a time, so numbers
/// grow in the order of commits; they follow the clock, so a restored back-up reuses none.
pub fn record<'a>(tx: &Tx<'_>, notes: impl Iterator<Item = (&'a str, &'a str)>) -> Result<()> {
    let mut by_project: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (project, id) in notes {
        by_project.entry(project).or_default().push(id.to_owned());
    }
    let keep_old = "INSERT INTO replaced_changes (org, project, number)
                    SELECT org, project, number FROM note_changes
                    WHERE org = :org AND note = ANY(?1) ON CONFLICT DO NOTHING";
    let sql = "INSERT INTO note_changes (org, note, project, number) VALUES (:org, ?1, ?2, ?3)
               ON CONFLICT (org, note) DO UPDATE SET project = ?2, number = ?3";
    for (project, ids) in by_project {
        let latest = latest(tx, project)?;
        if latest == 0 {
            // So that every back-up that has a note can check a proof of its erasure.
            super::erasure_keys::ensure_secret(tx)?;
        }
        tx.execute(keep_old, params![ids])?;
        let first = tx.now()?.max(latest + 1);
        let rows: Vec<_> = (ids.iter().zip(first..))
            .map(|(id, number)| [Value::Text(id), Value::Text(project), Value::Int(number)])
            .collect();
        tx.execute_many(sql, &rows)?;
    }
    Ok(())
}

/// Numbers the erasure of notes that are about to go.
pub(super) fn record_erasure(tx: &Tx<'_>, ids: &[String]) -> Result<()> {
    let sql = "SELECT project, id FROM notes WHERE org = :org AND id = ANY(?1)";
    let doomed: Vec<(String, String)> =
        tx.query(sql, params![ids], |row| Ok((row.get(0)?, row.get(1)?)))?;
    record(tx, doomed.iter().map(|(project, id)| (project.as_str(), id.as_str())))
}
