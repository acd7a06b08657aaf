//! Reading all of an organisation's records, a page at a time, in an order that lasts.

use moorline_db::{Result, Tx, params};

use crate::chat::Turn;
use crate::json;
use crate::links::Link;
use crate::notes::Note;
use crate::tasks::Task;

/// How many notes there are, of any status.
pub fn count_notes(tx: &Tx<'_>) -> Result<u64> {
    tx.count("SELECT count(*) FROM notes WHERE org = :org", params![])
}

/// Up to `limit` notes whose id sorts after `after`.
pub fn notes(tx: &Tx<'_>, after: &str, limit: usize) -> Result<Vec<Note>> {
    let sql = "SELECT body FROM notes WHERE org = :org AND id > ?1 ORDER BY id LIMIT ?2";
    tx.query(sql, params![after, limit], |row| json::decode(row.get(0)?))
}

/// Up to `limit` links after `after`, each with its project.
pub fn links(
    tx: &Tx<'_>,
    after: Option<&(String, Link)>,
    limit: usize,
) -> Result<Vec<(String, Link)>> {
    let sql = "SELECT source, target, relation, project, created_at FROM entity_links
               WHERE org = :org AND (source, target, relation, project) > (?1, ?2, ?3, ?4)
               ORDER BY source, target, relation, project LIMIT ?5";
    let [source, target, relation, project] = after.map_or([""; 4], |(project, link)| {
        [&link.source, &link.target, &link.relation, project].map(String::as_str)
    });
    tx.query(sql, params![source, target, relation, project, limit], |row| {
        let (source, target, relation) = (row.get(0)?, row.get(1)?, row.get(2)?);
        Ok((row.get(3)?, Link { source, target, relation, created_at: row.get(4)? }))
    })
}

/// Whether a project has this link.
pub fn has_link(tx: &Tx<'_>, project: &str, link: &Link) -> Result<bool> {
    let sql = "SELECT count(*) FROM entity_links WHERE org = :org
               AND source = ?1 AND target = ?2 AND relation = ?3 AND project = ?4";
    Ok(tx.count(sql, params![link.source, link.target, link.relation, project])? > 0)
}

/// Up to `limit` turns after `after`, by project and id.
pub fn turns(tx: &Tx<'_>, after: Option<&Turn>, limit: usize) -> Result<Vec<Turn>> {
    let sql = "SELECT body FROM chat_turns WHERE org = :org AND (project, id) > (?1, ?2)
               ORDER BY project, id LIMIT ?3";
    let (project, id) = after.map_or(("", ""), |turn| (&turn.project, &turn.id));
    tx.query(sql, params![project, id, limit], |row| json::decode(row.get(0)?))
}

/// Up to `limit` tasks whose id sorts after `after`.
pub fn tasks(tx: &Tx<'_>, after: &str, limit: usize) -> Result<Vec<Task>> {
    let sql = "SELECT body FROM tasks WHERE org = :org AND id > ?1 ORDER BY id LIMIT ?2";
    tx.query(sql, params![after, limit], |row| json::decode(row.get(0)?))
}
