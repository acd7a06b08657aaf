//! Episodes: the pieces of work that were read from agents' transcripts.

mod record;
pub mod transcripts;

use std::collections::BTreeSet;

use moorline_sql::{Result, Row, Tx, Value, params};
pub use record::{Edit, Episode, Failure, Fix, Handle, Place, Remark, path_endings};

use crate::{marks, masking};

fn episode(row: Row<'_>) -> Result<Episode> {
    masking::decode(row.get(0)?)
}

/// Adds an episode, or replaces it.
pub fn put(tx: &Tx<'_>, episode: &Episode) -> Result<()> {
    let Episode { project, id, session, ended_at, user_id, .. } = episode;
    let sql = "INSERT INTO episodes (org, project, id, session, ended_at, user_id, body)
               VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (org, project, id)
               DO UPDATE SET session = ?3, ended_at = ?4, user_id = ?5, body = ?6";
    let (user_id, body) = (user_id.as_deref(), masking::encode(episode)?);
    tx.execute(sql, params![project, id, session, ended_at, user_id, body])?;
    delete_handles(tx, episode)?;
    let handles: BTreeSet<String> = episode.handles().map(Handle::key).collect();
    let rows: Vec<_> = handles.iter().map(|it| [&**project, it, id].map(Value::Text)).collect();
    let sql =
        "INSERT INTO episode_handles (org, project, handle, episode) VALUES (:org, ?1, ?2, ?3)";
    tx.execute_many(sql, &rows).map(drop)
}

/// The episodes with these ids, in no order.
pub fn get(tx: &Tx<'_>, projects: &[String], ids: &[String]) -> Result<Vec<Episode>> {
    let sql = "SELECT body FROM episodes WHERE org = :org AND project = ANY(?1) AND id = ANY(?2)";
    tx.query(sql, params![projects, ids], episode)
}

/// The last `limit` episodes, newest first.
pub fn latest(tx: &Tx<'_>, projects: &[String], limit: usize) -> Result<Vec<Episode>> {
    let sql = "SELECT body FROM episodes WHERE org = :org AND project = ANY(?1)
               ORDER BY ended_at DESC, id LIMIT ?2";
    tx.query(sql, params![projects, limit], episode)
}

/// The last `limit` episodes that have one of these handles, newest first.
pub fn with_handles(
    tx: &Tx<'_>,
    projects: &[String],
    handles: &[Handle<'_>],
    limit: usize,
) -> Result<Vec<Episode>> {
    let sql = "SELECT body FROM episodes WHERE org = :org AND project = ANY(?1) AND id IN (
                   SELECT episode FROM episode_handles
                   WHERE org = :org AND project = ANY(?1) AND handle = ANY(?2)
               ) ORDER BY ended_at DESC, id LIMIT ?3";
    let handles: Vec<String> = handles.iter().map(|it| it.key()).collect();
    tx.query(sql, params![projects, handles, limit], episode)
}

/// Every name that an episode is found by.
pub fn names(tx: &Tx<'_>, projects: &[String]) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT substr(handle, 6) FROM episode_handles
               WHERE org = :org AND project = ANY(?1) AND handle > 'name:' AND handle < 'name;'";
    tx.query(sql, params![projects], |row| row.get(0))
}

/// A session's episodes, in order.
pub fn of_session(tx: &Tx<'_>, projects: &[String], session: &str) -> Result<Vec<Episode>> {
    let sql = "SELECT body FROM episodes WHERE org = :org AND project = ANY(?1) AND session = ?2
               ORDER BY ended_at, id";
    tx.query(sql, params![projects, session], episode)
}

/// Every episode held under a user.
pub fn of_user(tx: &Tx<'_>, user_id: &str) -> Result<Vec<Episode>> {
    let sql = "SELECT body FROM episodes WHERE org = :org AND user_id = ?1 ORDER BY ended_at, id";
    tx.query(sql, params![user_id], episode)
}

/// Up to `limit` episodes after `after`, by project and id.
pub fn page(tx: &Tx<'_>, after: Option<&Episode>, limit: usize) -> Result<Vec<Episode>> {
    let sql = "SELECT body FROM episodes WHERE org = :org AND (project, id) > (?1, ?2)
               ORDER BY project, id LIMIT ?3";
    let (project, id) = after.map_or(("", ""), |it| (&it.project, &it.id));
    tx.query(sql, params![project, id, limit], episode)
}

/// Deletes an episode, and records that its transcript must not bring it back.
pub fn erase(tx: &Tx<'_>, episode: &Episode) -> Result<()> {
    let sql = "DELETE FROM episodes WHERE org = :org AND project = ?1 AND id = ?2";
    tx.execute(sql, params![episode.project, episode.id])?;
    delete_handles(tx, episode)?;
    marks::set(tx, &tombstone(&episode.id), "")
}

/// Whether an episode with this id has been erased.
pub fn was_erased(tx: &Tx<'_>, id: &str) -> Result<bool> {
    Ok(marks::get(tx, &tombstone(id))?.is_some())
}

fn tombstone(id: &str) -> String {
    format!("episode.erased.{id}")
}

fn delete_handles(tx: &Tx<'_>, episode: &Episode) -> Result<()> {
    let sql = "DELETE FROM episode_handles WHERE org = :org AND project = ?1 AND episode = ?2";
    tx.execute(sql, params![episode.project, episode.id]).map(drop)
}
