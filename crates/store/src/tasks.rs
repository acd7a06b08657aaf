//! Tasks that agents hand to each other.

use moorline_sql::{Result, Row, Tx, params};
use serde::{Deserialize, Serialize};

use crate::entries::Metadata;
use crate::journal::{self, Keeper, Key};
use crate::words::{or_all, words};
use crate::writes::Writes;
use crate::{Time, masking};

words! {
    /// Where a task stands.
    State {
        /// Not begun.
        Pending = "pending",
        /// Being worked on.
        InProgress = "in_progress",
        /// Waiting for something else.
        Blocked = "blocked",
        /// Done.
        Completed = "completed",
        /// Tried, and given up.
        Failed = "failed",
        /// No longer wanted.
        Cancelled = "cancelled",
    }
}

/// One task.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// Unique in its organisation.
    pub id: String,
    /// Empty outside any project.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub project: String,
    /// One line.
    pub title: String,
    /// What is to be done.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Where it stands.
    pub state: State,
    /// The agent that has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner_agent: Option<String>,
    /// The agent that made it.
    pub created_by: String,
    /// The agent that last changed it, if it said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub updated_by: Option<String>,
    /// The task that it is part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_task_id: Option<String>,
    /// Whatever else its writer attached.
    #[serde(default, skip_serializing_if = "Metadata::is_empty")]
    pub metadata: Metadata,
    /// When it was made.
    pub created_at: Time,
    /// When it last changed.
    pub updated_at: Time,
    /// When it reached a final state.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub completed_at: Option<Time>,
    /// When it was taken out of every list and answer. It is kept, so that no copy brings it back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleted_at: Option<Time>,
    /// What it has been through.
    #[serde(default, skip_serializing_if = "Writes::is_empty")]
    pub writes: Writes,
}

/// Which tasks to list. What is absent or empty admits all.
#[derive(Debug, Clone, Default)]
pub struct TaskFilter {
    /// Only these states.
    pub states: Vec<State>,
    /// Only this agent's.
    pub owner: Option<String>,
    /// Only this task's subtasks.
    pub parent: Option<String>,
}

fn task(row: Row<'_>) -> Result<Task> {
    masking::decode(row.get(0)?)
}

/// Writes a task, replacing the one with its id.
pub fn put(tx: &Tx<'_>, task: &Task) -> Result<()> {
    let sql = "INSERT INTO tasks (org, id, project, state, owner, parent, created_at, body)
               VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6, ?7)
               ON CONFLICT (org, id) DO UPDATE SET state = ?3, owner = ?4, parent = ?5, body = ?7";
    let owner = task.owner_agent.as_deref().unwrap_or("");
    let parent = task.parent_task_id.as_deref().unwrap_or("");
    let state = if task.deleted_at.is_some() { "deleted" } else { task.state.as_str() };
    let body = masking::encode(task)?;
    tx.execute(sql, params![task.id, task.project, state, owner, parent, task.created_at, body])?;
    journal::written(tx, &task.project, [Key::Task(task.id.clone())], Keeper::Everyone)
}

/// One task.
pub fn get(tx: &Tx<'_>, id: &str) -> Result<Option<Task>> {
    tx.query_one("SELECT body FROM tasks WHERE org = :org AND id = ?1", params![id], task)
}

/// Up to `limit` tasks of `projects` after the first `skip`, newest first.
pub fn list(
    tx: &Tx<'_>,
    projects: &[String],
    listing: &TaskFilter,
    skip: usize,
    limit: usize,
) -> Result<Vec<Task>> {
    let sql = "SELECT body FROM tasks WHERE org = :org AND project = ANY(?1) AND state = ANY(?2)
               AND owner = coalesce(?3, owner) AND parent = coalesce(?4, parent)
               ORDER BY created_at DESC, id LIMIT ?5 OFFSET ?6";
    let states = or_all(&listing.states, State::ALL);
    tx.query(sql, params![projects, states, listing.owner, listing.parent, limit, skip], task)
}

/// Up to `limit` subtasks of a task, oldest first.
pub fn children(tx: &Tx<'_>, parent: &str, limit: usize) -> Result<Vec<Task>> {
    let sql = "SELECT body FROM tasks WHERE org = :org AND parent = ?1 AND state <> 'deleted'
               ORDER BY created_at, id LIMIT ?2";
    tx.query(sql, params![parent, limit], task)
}

/// Visits every task of the organisation, by id.
pub fn for_each(tx: &Tx<'_>, mut visit: impl FnMut(Task) -> Result<()>) -> Result<()> {
    tx.for_each("SELECT body FROM tasks WHERE org = :org ORDER BY id", params![], |row| {
        visit(task(row)?)
    })
}
