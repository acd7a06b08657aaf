//! Typed links between anything that has a URI: notes, files, tickets, web pages.

use moorline_db::{Result, Tx, params};
use serde::{Deserialize, Serialize};

use crate::Time;

/// One link.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// Where it starts.
    pub source: String,
    /// Where it ends.
    pub target: String,
    /// What it means, in the user's words.
    #[serde(rename = "type")]
    pub relation: String,
    /// When it was first made.
    pub created_at: Time,
}

/// Adds a link to a project (empty: global) unless it is there, and gives it as stored.
pub fn add(tx: &Tx<'_>, project: &str, link: &Link) -> Result<Link> {
    let sql = "INSERT INTO entity_links (org, source, target, relation, project, created_at)
               VALUES (:org, ?1, ?2, ?3, ?4, ?5)
               ON CONFLICT (org, source, target, relation, project)
               DO UPDATE SET created_at = entity_links.created_at RETURNING created_at";
    let values = params![link.source, link.target, link.relation, project, link.created_at];
    let created_at = tx.query_one(sql, values, |row| row.get(0))?.unwrap_or(link.created_at);
    Ok(Link { created_at, ..link.clone() })
}

/// Removes the links from `source` to `target`: those of one relation, or all.
pub fn remove(
    tx: &Tx<'_>,
    projects: &[String],
    (source, target): (&str, &str),
    relation: Option<&str>,
) -> Result<u64> {
    let sql = "DELETE FROM entity_links WHERE org = :org AND source = ?1 AND target = ?2
               AND project = ANY(?3) AND relation = coalesce(?4, relation)";
    tx.execute(sql, params![source, target, projects, relation])
}

/// Removes every link that starts or ends at one of `uris`.
pub fn remove_touching(tx: &Tx<'_>, uris: &[String]) -> Result<()> {
    tx.execute("DELETE FROM entity_links WHERE org = :org AND source = ANY(?1)", params![uris])?;
    tx.execute("DELETE FROM entity_links WHERE org = :org AND target = ANY(?1)", params![uris])?;
    Ok(())
}

/// The links of `projects` that start or end at one of `uris`, oldest first.
pub fn touching(tx: &Tx<'_>, projects: &[String], uris: &[String]) -> Result<Vec<Link>> {
    let sql = "SELECT source, target, relation, created_at FROM entity_links
               WHERE org = :org AND source = ANY(?1) AND project = ANY(?2)
               UNION SELECT source, target, relation, created_at FROM entity_links
               WHERE org = :org AND target = ANY(?1) AND project = ANY(?2) ORDER BY 4, 1, 2, 3";
    tx.query(sql, params![uris, projects], |row| {
        let (source, target, relation) = (row.get(0)?, row.get(1)?, row.get(2)?);
        Ok(Link { source, target, relation, created_at: row.get(3)? })
    })
}
