//! Projects, and the aliases by which a checkout finds its own.

use moorline_db::{Result, Row, Tx, params};
use serde::{Deserialize, Serialize};

/// A project.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    /// Never changes.
    pub id: String,
    /// Unique in its organisation.
    pub name: String,
}

/// What an alias is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AliasKind {
    /// The `origin` remote, as `host/path`.
    Origin,
    /// The main working tree, or a plain folder.
    Folder,
    /// The first commit.
    RootCommit,
    /// The folder as its file system knows it, under any name.
    Birthmark,
}

impl AliasKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Origin => "origin",
            Self::Folder => "folder",
            Self::RootCommit => "root_commit",
            Self::Birthmark => "birthmark",
        }
    }
}

fn project(row: Row<'_>) -> Result<Project> {
    Ok(Project { id: row.get(0)?, name: row.get(1)? })
}

/// Every project, by name.
pub fn all(tx: &Tx<'_>) -> Result<Vec<Project>> {
    tx.query("SELECT id, name FROM projects WHERE org = :org ORDER BY name", params![], project)
}

/// The project of this name.
pub fn named(tx: &Tx<'_>, name: &str) -> Result<Option<Project>> {
    let sql = "SELECT id, name FROM projects WHERE org = :org AND name = ?1";
    tx.query_one(sql, params![name], project)
}

/// The projects that have this alias.
pub fn with_alias(tx: &Tx<'_>, kind: AliasKind, value: &str) -> Result<Vec<Project>> {
    let sql = "SELECT p.id, p.name FROM project_aliases a
               JOIN projects p ON p.org = a.org AND p.id = a.project
               WHERE a.org = :org AND a.kind = ?1 AND a.value = ?2 ORDER BY p.name";
    tx.query(sql, params![kind.as_str(), value], project)
}

/// A project's aliases of one kind.
pub fn aliases(tx: &Tx<'_>, project: &str, kind: AliasKind) -> Result<Vec<String>> {
    let sql = "SELECT value FROM project_aliases
               WHERE org = :org AND project = ?1 AND kind = ?2 ORDER BY value";
    tx.query(sql, params![project, kind.as_str()], |row| row.get(0))
}

/// Adds a project under `name`, or under `name-2`, `name-3` … if that is taken.
pub fn create(tx: &Tx<'_>, id: &str, name: &str) -> Result<Project> {
    let mut project = Project { id: id.to_owned(), name: name.to_owned() };
    let mut suffix = 1;
    while named(tx, &project.name)?.is_some() {
        suffix += 1;
        project.name = format!("{name}-{suffix}");
    }
    let sql = "INSERT INTO projects (org, id, name) VALUES (:org, ?1, ?2)";
    tx.execute(sql, params![project.id, project.name])?;
    Ok(project)
}

/// Gives a project an alias, if it lacks it.
pub fn add_alias(tx: &Tx<'_>, project: &str, kind: AliasKind, value: &str) -> Result<()> {
    let sql = "INSERT INTO project_aliases (org, kind, value, project) VALUES (:org, ?1, ?2, ?3)
               ON CONFLICT DO NOTHING";
    tx.execute(sql, params![kind.as_str(), value, project]).map(drop)
}

/// Takes an alias from a project.
pub fn remove_alias(tx: &Tx<'_>, project: &str, kind: AliasKind, value: &str) -> Result<()> {
    let sql = "DELETE FROM project_aliases
               WHERE org = :org AND kind = ?1 AND value = ?2 AND project = ?3";
    tx.execute(sql, params![kind.as_str(), value, project]).map(drop)
}
