//! Projects, and the aliases by which a checkout finds its own.

pub mod checkouts;
pub mod contents;

use std::collections::HashMap;

use moorline_identity::Identity;
use moorline_sql::{Result, Row, Tx, params};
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
    /// A spelling of the remote, as `host/path`.
    Origin,
    /// The main working tree, or a plain folder.
    Folder,
    /// A first commit.
    RootCommit,
    /// The folder as its file system knows it, under any name.
    FolderId,
    /// What members of a team call it, if another project has that name.
    Name,
    /// The id of a project whose records it reads too. Nothing new is written to that one.
    Inherits,
    /// The id that it has in another store. That is its own if an import made it.
    ImportedAs,
    /// The folder in which it was logged in to a team's server.
    Login,
    /// The name under which a member had it whose repository was begun there, and is no clone.
    BegunAs,
}

impl AliasKind {
    fn as_str(self) -> &'static str {
        match self {
            Self::Origin => "origin",
            Self::Folder => "folder",
            Self::RootCommit => "root_commit",
            Self::FolderId => "birthmark",
            Self::Name => "name",
            Self::Inherits => "inherits",
            Self::ImportedAs => "imported_as",
            Self::Login => "login",
            Self::BegunAs => "begun_as",
        }
    }
}

/// A project with all its aliases.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile {
    /// The project.
    pub project: Project,
    /// The remotes and first commits of its checkouts.
    pub identity: Identity,
    aliases: Vec<(String, String)>,
}

impl Profile {
    fn new(project: Project, aliases: Vec<(String, String)>) -> Self {
        let mut profile = Self { project, identity: Identity::default(), aliases };
        let list = |kind| profile.aliases(kind).map(str::to_owned).collect();
        profile.identity = Identity {
            origins: list(AliasKind::Origin),
            first_commits: list(AliasKind::RootCommit),
        };
        profile
    }

    /// Its aliases of one kind.
    pub fn aliases(&self, kind: AliasKind) -> impl Iterator<Item = &str> {
        self.aliases.iter().filter(move |it| it.0 == kind.as_str()).map(|it| it.1.as_str())
    }

    /// Whether it has this alias.
    pub fn has(&self, kind: AliasKind, value: &str) -> bool {
        self.aliases(kind).any(|it| it == value)
    }

    /// Whether it has an alias of this kind.
    pub fn has_any(&self, kind: AliasKind) -> bool {
        self.aliases(kind).next().is_some()
    }
}

fn project(row: Row<'_>) -> Result<Project> {
    Ok(Project { id: row.get(0)?, name: row.get(1)? })
}

/// Every project, by name.
pub fn all(tx: &Tx<'_>) -> Result<Vec<Project>> {
    tx.query("SELECT id, name FROM projects WHERE org = :org ORDER BY name", params![], project)
}

/// Every project with its aliases, by name.
pub fn profiles(tx: &Tx<'_>) -> Result<Vec<Profile>> {
    let sql = "SELECT project, kind, value FROM project_aliases WHERE org = :org ORDER BY 2, 3";
    let mut aliases: HashMap<String, Vec<_>> = HashMap::new();
    tx.for_each(sql, params![], |row| {
        aliases.entry(row.get(0)?).or_default().push((row.get(1)?, row.get(2)?));
        Ok(())
    })?;
    let profile = |project: Project| {
        let aliases = aliases.remove(&project.id).unwrap_or_default();
        Profile::new(project, aliases)
    };
    Ok(all(tx)?.into_iter().map(profile).collect())
}

/// A project with its aliases.
pub fn profile(tx: &Tx<'_>, project: Project) -> Result<Profile> {
    let sql = "SELECT kind, value FROM project_aliases WHERE org = :org AND project = ?1
               ORDER BY 1, 2";
    let aliases = tx.query(sql, params![project.id], |row| Ok((row.get(0)?, row.get(1)?)))?;
    Ok(Profile::new(project, aliases))
}

/// The project with this id.
pub fn get(tx: &Tx<'_>, id: &str) -> Result<Option<Project>> {
    tx.query_one("SELECT id, name FROM projects WHERE org = :org AND id = ?1", params![id], project)
}

/// A project and then all that it inherits from. None if there is no such project.
pub fn lineage(tx: &Tx<'_>, id: &str) -> Result<Vec<Project>> {
    let (mut lineage, mut waiting) = (Vec::<Project>::new(), vec![id.to_owned()]);
    while let Some(id) = waiting.pop() {
        if lineage.iter().all(|it| it.id != id) {
            lineage.extend(get(tx, &id)?);
            waiting.extend(aliases(tx, &id, AliasKind::Inherits)?);
        }
    }
    Ok(lineage)
}

/// The project that carries on for this one: itself, or its heir if it has been merged or split.
pub fn successor(tx: &Tx<'_>, mut project: Project) -> Result<Project> {
    let mut passed = Vec::new();
    while let Some(heir) = with_alias(tx, AliasKind::Inherits, &project.id)?.into_iter().next() {
        if passed.contains(&heir.id) {
            break;
        }
        passed.push(std::mem::replace(&mut project, heir).id);
    }
    Ok(project)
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

/// The ids of the projects that have an alias of this kind.
pub fn with_any_alias(tx: &Tx<'_>, kind: AliasKind) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT project FROM project_aliases WHERE org = :org AND kind = ?1";
    tx.query(sql, params![kind.as_str()], |row| row.get(0))
}

/// A project's aliases of one kind.
pub fn aliases(tx: &Tx<'_>, project: &str, kind: AliasKind) -> Result<Vec<String>> {
    let sql = "SELECT value FROM project_aliases
               WHERE org = :org AND project = ?1 AND kind = ?2 ORDER BY value";
    tx.query(sql, params![project, kind.as_str()], |row| row.get(0))
}

/// Adds a project under `name`, or under `name-2`, `name-3` … if that is taken.
pub fn create(tx: &Tx<'_>, id: &str, name: &str) -> Result<Project> {
    let project = Project { id: id.to_owned(), name: free_name(tx, name)? };
    let sql = "INSERT INTO projects (org, id, name) VALUES (:org, ?1, ?2)";
    tx.execute(sql, params![project.id, project.name])?;
    Ok(project)
}

/// Names a project anew, in the same way.
pub fn rename(tx: &Tx<'_>, id: &str, name: &str) -> Result<()> {
    let sql = "UPDATE projects SET name = ?2 WHERE org = :org AND id = ?1";
    tx.execute(sql, params![id, free_name(tx, name)?]).map(drop)
}

fn free_name(tx: &Tx<'_>, name: &str) -> Result<String> {
    let (mut free, mut suffix) = (name.to_owned(), 1);
    while named(tx, &free)?.is_some() {
        suffix += 1;
        free = format!("{name}-{suffix}");
    }
    Ok(free)
}

/// Gives `heir` the checkouts and aliases of `project`, and lets it read that one's records.
pub fn bequeath(tx: &Tx<'_>, project: &str, heir: &str) -> Result<()> {
    let statements = [
        "INSERT INTO project_aliases (org, kind, value, project)
         SELECT org, kind, value, CAST(?2 AS TEXT) FROM project_aliases
         WHERE org = :org AND project = ?1 AND kind <> 'inherits' ON CONFLICT DO NOTHING",
        "DELETE FROM project_aliases
         WHERE org = :org AND project = ?1 AND project <> ?2 AND kind <> 'inherits'",
        "UPDATE checkouts SET project = ?2 WHERE org = :org AND project = ?1",
    ];
    for sql in statements {
        tx.execute(sql, params![project, heir])?;
    }
    add_alias(tx, heir, AliasKind::Inherits, project)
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
