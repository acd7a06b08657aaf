//! How far each transcript has been read.

use moorline_sql::{Result, Row, Tx, params};
use serde::{Deserialize, Serialize};

use crate::{Time, json};

const SELECT: &str = "SELECT path, project, session, heard_at, body, draft
                      FROM episode_transcripts WHERE org = :org";

/// A transcript that is being followed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Bookmark {
    /// The transcript's.
    pub path: String,
    /// The project of its episodes.
    pub project: String,
    /// The client's id for the session.
    pub session: String,
    /// When its session was last at work.
    pub heard_at: Time,
    /// Where the reading stands.
    pub position: Position,
    /// The episode that is open there, as its reader keeps it. An erasure clears it.
    pub draft: Option<String>,
}

/// Where the reading of a transcript stands. It holds nothing that was said.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    /// The top folder of the session's working tree.
    pub worktree: String,
    /// Where the next reading starts.
    pub offset: u64,
    /// The file's length when it was last read to its end.
    pub length: u64,
    /// What its reader must know in order to go on.
    pub reader: String,
    /// How many records were of no known kind.
    pub unknown_records: u64,
    /// Whether the session was seen to end.
    pub has_ended: bool,
}

fn bookmark(row: Row<'_>) -> Result<Bookmark> {
    Ok(Bookmark {
        path: row.get(0)?,
        project: row.get(1)?,
        session: row.get(2)?,
        heard_at: row.get(3)?,
        position: json::decode(row.get(4)?)?,
        draft: row.get(5)?,
    })
}

/// The bookmark of the transcript at `path`.
pub fn get(tx: &Tx<'_>, path: &str) -> Result<Option<Bookmark>> {
    tx.query_one(&format!("{SELECT} AND path = ?1"), params![path], bookmark)
}

/// The `limit` that were last heard of, newest first.
pub fn latest(tx: &Tx<'_>, projects: &[String], limit: usize) -> Result<Vec<Bookmark>> {
    let sql = format!("{SELECT} AND project = ANY(?1) ORDER BY heard_at DESC LIMIT ?2");
    tx.query(&sql, params![projects, limit], bookmark)
}

/// Adds a bookmark, or moves it.
pub fn put(tx: &Tx<'_>, bookmark: &Bookmark) -> Result<()> {
    let Bookmark { path, project, session, heard_at, position, draft } = bookmark;
    let sql = "INSERT INTO episode_transcripts (org, path, project, session, heard_at, body, draft)
               VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (org, path)
               DO UPDATE SET project = ?2, session = ?3, heard_at = ?4, body = ?5, draft = ?6";
    let (body, draft) = (json::encode(position)?, draft.as_deref());
    tx.execute(sql, params![path, project, session, heard_at, body, draft]).map(drop)
}

/// Drops the drafts of a session that hold this episode, and passes over what was read into them.
pub fn clear_drafts(tx: &Tx<'_>, session: &str, episode_id: &str) -> Result<()> {
    for mut it in tx.query(&format!("{SELECT} AND session = ?1"), params![session], bookmark)? {
        if it.draft.take().is_some_and(|draft| draft.contains(episode_id)) {
            it.position.offset = it.position.offset.max(it.position.length);
            put(tx, &it)?;
        }
    }
    Ok(())
}
