//! Reading all of an organisation's records, a page at a time, in an order that lasts.

use moorline_sql::{Result, Tx, params};

use crate::chat::Turn;
use crate::journal::Key;
use crate::links::{COLUMNS, Link, owned};
use crate::masking;
use crate::notes::Note;
use crate::tasks::Task;

/// How many notes there are, of any status.
pub fn count_notes(tx: &Tx<'_>) -> Result<u64> {
    tx.count("SELECT count(*) FROM notes WHERE org = :org", params![])
}

/// Up to `limit` notes whose id sorts after `after`.
pub fn notes(tx: &Tx<'_>, after: &str, limit: usize) -> Result<Vec<Note>> {
    let sql = "SELECT body FROM notes WHERE org = :org AND id > ?1 ORDER BY id LIMIT ?2";
    tx.query(sql, params![after, limit], |row| masking::decode(row.get(0)?))
}

/// Up to `limit` links after `after`, each with its project.
pub fn links(
    tx: &Tx<'_>,
    after: Option<&(String, Link)>,
    limit: usize,
) -> Result<Vec<(String, Link)>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM entity_links
         WHERE org = :org AND (source, target, relation, project) > (?1, ?2, ?3, ?4)
         ORDER BY source, target, relation, project LIMIT ?5"
    );
    let [source, target, relation, project] = after.map_or([""; 4], |(project, link)| {
        [&link.source, &link.target, &link.relation, project].map(String::as_str)
    });
    tx.query(&sql, params![source, target, relation, project, limit], owned)
}

/// Visits the project and key of all that these projects can erase or revoke, but for notes and tokens.
pub fn keys(tx: &Tx<'_>, projects: &[String], mut visit: impl FnMut(String, Key)) -> Result<()> {
    for (table, key) in [("tasks", Key::Task as fn(_) -> _), ("chat_turns", Key::Turn)] {
        let sql = format!("SELECT project, id FROM {table} WHERE org = :org AND project = ANY(?1)");
        tx.for_each(&sql, params![projects], |row| {
            visit(row.get(0)?, key(row.get(1)?));
            Ok(())
        })?;
    }
    let sql = format!("SELECT {COLUMNS} FROM entity_links WHERE org = :org AND project = ANY(?1)");
    tx.for_each(&sql, params![projects], |row| {
        owned(row).map(|(project, link)| visit(project.clone(), Key::link(&project, &link)))
    })?;
    tx.for_each(
        "SELECT namespace, id FROM namespace_entries WHERE org = :org",
        params![],
        |row| {
            visit(String::new(), Key::entry(row.get(0)?, row.get(1)?));
            Ok(())
        },
    )?;
    for grant in crate::partners::grants(tx)?.into_iter().filter(|it| !it.revoked) {
        visit(String::new(), Key::PartnerLink(grant.id));
    }
    Ok(())
}

/// Up to `limit` turns after `after`, by project and id.
pub fn turns(tx: &Tx<'_>, after: Option<&Turn>, limit: usize) -> Result<Vec<Turn>> {
    let sql = "SELECT body FROM chat_turns WHERE org = :org AND (project, id) > (?1, ?2)
               ORDER BY project, id LIMIT ?3";
    let (project, id) = after.map_or(("", ""), |turn| (&turn.project, &turn.id));
    tx.query(sql, params![project, id, limit], |row| masking::decode(row.get(0)?))
}

/// Up to `limit` tasks whose id sorts after `after`.
pub fn tasks(tx: &Tx<'_>, after: &str, limit: usize) -> Result<Vec<Task>> {
    let sql = "SELECT body FROM tasks WHERE org = :org AND id > ?1 ORDER BY id LIMIT ?2";
    tx.query(sql, params![after, limit], |row| masking::decode(row.get(0)?))
}
