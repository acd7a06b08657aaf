//! Records that belong to a person only by the `user_id` in their metadata.

use moorline_sql::{Result, Tx, params};
use serde_json::Value;

use crate::entries::{Entry, Metadata, entry};
use crate::journal::{self, Key};
use crate::tasks::Task;

/// The user that a caller's metadata names, as text or as a number.
pub(crate) fn user_id(metadata: &Metadata) -> Option<String> {
    match metadata.get("user_id")? {
        Value::String(named) => Some(named.clone()),
        Value::Number(named) => Some(named.to_string()),
        _ => None,
    }
}

fn names(metadata: &Metadata, wanted: &str) -> bool {
    user_id(metadata).is_some_and(|it| it == wanted)
}

/// A user's entries, each with its namespace.
pub fn entries(tx: &Tx<'_>, user_id: &str) -> Result<Vec<(String, Entry)>> {
    let sql = r#"SELECT id, content, metadata, updated_at, writes, namespace FROM namespace_entries
                 WHERE org = :org AND metadata LIKE '%"user_id"%' ORDER BY namespace, id"#;
    let mut found = Vec::new();
    tx.for_each(sql, params![], |row| {
        let (namespace, entry) = (row.get(5)?, entry(row)?);
        found.extend(names(&entry.metadata, user_id).then_some((namespace, entry)));
        Ok(())
    })?;
    Ok(found)
}

/// A user's tasks.
pub fn tasks(tx: &Tx<'_>, user_id: &str) -> Result<Vec<Task>> {
    let mut found = Vec::new();
    crate::tasks::for_each(tx, |task| {
        found.extend(Some(task).filter(|task| names(&task.metadata, user_id)));
        Ok(())
    })?;
    Ok(found)
}

/// Deletes a task. Its subtasks pass to its parent.
pub fn delete_task(tx: &Tx<'_>, id: &str) -> Result<()> {
    let Some(Task { project, parent_task_id, .. }) = crate::tasks::get(tx, id)? else {
        return Ok(());
    };
    journal::erased(tx, &project, [Key::Task(id.to_owned())])?;
    for child in crate::tasks::children(tx, id, usize::MAX)? {
        crate::tasks::put(tx, &Task { parent_task_id: parent_task_id.clone(), ..child })?;
    }
    crate::links::remove_touching(tx, &[format!("task://{id}")])?;
    tx.execute("DELETE FROM tasks WHERE org = :org AND id = ?1", params![id]).map(drop)
}
