//! The clones and plain folders that have been seen, each with its project.

use moorline_identity::Identity;
use moorline_sql::{Result, Row, Tx, params};
use serde::{Deserialize, Serialize};

use crate::json;

/// A clone with all its worktrees, or a plain folder, as it was last seen.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckoutRecord {
    /// Its project's id; empty until it has one.
    #[serde(skip)]
    pub project: String,
    /// The folder to which its worktrees lead.
    pub folder: String,
    /// The top of a working tree: `folder`, unless that is a git folder.
    pub root: String,
    /// The file system's id of `folder`.
    pub folder_id: Option<String>,
    /// The file system's id of its git folder, which a new clone or `git init` changes.
    pub repository_id: Option<String>,
    /// Its remote, as its configuration spells it.
    pub origin: Option<String>,
    /// Its remote and history.
    pub identity: Identity,
    /// The commit that it stood at, for as long as it has no remote.
    pub latest_commit: Option<String>,
    /// Some names in its top folder, for as long as it has no identity.
    pub names: Vec<String>,
}

impl CheckoutRecord {
    /// What tells it from every other record.
    pub fn key(&self) -> (&str, &str) {
        (&self.folder, self.repository_id.as_deref().unwrap_or_default())
    }
}

fn record(row: Row<'_>) -> Result<CheckoutRecord> {
    Ok(CheckoutRecord { project: row.get(0)?, ..json::decode(row.get(1)?)? })
}

/// The record with this key.
pub fn get(tx: &Tx<'_>, (folder, repository): (&str, &str)) -> Result<Option<CheckoutRecord>> {
    let sql = "SELECT project, body FROM checkouts
               WHERE org = :org AND folder = ?1 AND repository = ?2";
    tx.query_one(sql, params![folder, repository], record)
}

/// Every record.
pub fn all(tx: &Tx<'_>) -> Result<Vec<CheckoutRecord>> {
    let sql = "SELECT project, body FROM checkouts WHERE org = :org ORDER BY folder, repository";
    tx.query(sql, params![], record)
}

/// The roots of the projects' checkouts that start with `prefix`, and their recorded folders.
pub fn roots_starting(tx: &Tx<'_>, prefix: &str) -> Result<Vec<String>> {
    let sql = "SELECT root FROM checkouts
               WHERE org = :org AND project <> '' AND root >= ?1 AND root < ?2
               UNION SELECT value FROM project_aliases
               WHERE org = :org AND kind = 'folder' AND value >= ?1 AND value < ?2 ORDER BY 1";
    tx.query(sql, params![prefix, format!("{prefix}{}", char::MAX)], |row| row.get(0))
}

/// Writes a record, replacing the one with its key.
pub fn put(tx: &Tx<'_>, checkout: &CheckoutRecord) -> Result<()> {
    let sql = "INSERT INTO checkouts (org, folder, repository, project, root, body)
               VALUES (:org, ?1, ?2, ?3, ?4, ?5) ON CONFLICT (org, folder, repository)
               DO UPDATE SET project = ?3, root = ?4, body = ?5";
    let ((folder, repository), body) = (checkout.key(), json::encode(checkout)?);
    tx.execute(sql, params![folder, repository, checkout.project, checkout.root, body]).map(drop)
}

/// Removes the record with this key.
pub fn delete(tx: &Tx<'_>, (folder, repository): (&str, &str)) -> Result<()> {
    let sql = "DELETE FROM checkouts WHERE org = :org AND folder = ?1 AND repository = ?2";
    tx.execute(sql, params![folder, repository]).map(drop)
}
