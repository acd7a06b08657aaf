//! Typed links between anything that has a URI: notes, files, tickets, web pages.

use moorline_sql::{Result, Row, Tx, params};
use serde::{Deserialize, Serialize};

use crate::Time;
use crate::journal::{self, Keeper, Key};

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
    journal::written(tx, project, [Key::link(project, link)], Keeper::Everyone)?;
    Ok(Link { created_at, ..link.clone() })
}

pub(crate) const COLUMNS: &str = "source, target, relation, created_at, project";

/// A link with its project.
pub(crate) fn owned(row: Row<'_>) -> Result<(String, Link)> {
    let (source, target, relation) = (row.get(0)?, row.get(1)?, row.get(2)?);
    Ok((row.get(4)?, Link { source, target, relation, created_at: row.get(3)? }))
}

/// One link of these projects, with the one that has it.
pub fn get(
    tx: &Tx<'_>,
    projects: &[String],
    (source, target): (&str, &str),
    relation: &str,
) -> Result<Option<(String, Link)>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM entity_links WHERE org = :org AND source = ?1 AND target = ?2
         AND project = ANY(?3) AND relation = ?4 LIMIT 1"
    );
    tx.query_one(&sql, params![source, target, projects, relation], owned)
}

fn journalled(tx: &Tx<'_>, removed: &[(String, Link)]) -> Result<u64> {
    for (project, link) in removed {
        journal::erased(tx, project, [Key::link(project, link)])?;
    }
    Ok(removed.len() as u64)
}

/// Removes the links from `source` to `target`: those of one relation, or all.
pub fn remove(
    tx: &Tx<'_>,
    projects: &[String],
    (source, target): (&str, &str),
    relation: Option<&str>,
) -> Result<u64> {
    let sql = format!(
        "DELETE FROM entity_links WHERE org = :org AND source = ?1 AND target = ?2
         AND project = ANY(?3) AND relation = coalesce(?4, relation) RETURNING {COLUMNS}"
    );
    journalled(tx, &tx.query(&sql, params![source, target, projects, relation], owned)?)
}

/// Removes every link that starts or ends at one of `uris`.
pub fn remove_touching(tx: &Tx<'_>, uris: &[String]) -> Result<()> {
    for end in ["source", "target"] {
        let sql = format!(
            "DELETE FROM entity_links WHERE org = :org AND {end} = ANY(?1) RETURNING {COLUMNS}"
        );
        journalled(tx, &tx.query(&sql, params![uris], owned)?)?;
    }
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
