//! Records that belong to a person only by the `user_id` in their metadata.

use moorline_db::{Result, Tx, params};
use serde_json::Value;

use crate::entries::{Entry, Metadata};
use crate::json;
use crate::tasks::Task;

/// Whether a caller's metadata names this user, as text or as a number.
fn names(metadata: &Metadata, user_id: &str) -> bool {
    match metadata.get("user_id") {
        Some(Value::String(named)) => named == user_id,
        Some(Value::Number(named)) => named.to_string() == user_id,
        _ => false,
    }
}

/// A user's entries, each with its namespace.
pub fn entries(tx: &Tx<'_>, user_id: &str) -> Result<Vec<(String, Entry)>> {
    let sql = r#"SELECT namespace, id, content, metadata, updated_at FROM namespace_entries
                 WHERE org = :org AND metadata LIKE '%"user_id"%' ORDER BY namespace, id"#;
    let mut found = Vec::new();
    tx.for_each(sql, params![], |row| {
        let metadata = json::decode(row.get(3)?)?;
        if names(&metadata, user_id) {
            let entry =
                Entry { id: row.get(1)?, text: row.get(2)?, metadata, updated_at: row.get(4)? };
            found.push((row.get(0)?, entry));
        }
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
    let parent_task_id = crate::tasks::get(tx, id)?.and_then(|task| task.parent_task_id);
    for child in crate::tasks::children(tx, id, usize::MAX)? {
        crate::tasks::put(tx, &Task { parent_task_id: parent_task_id.clone(), ..child })?;
    }
    crate::links::remove_touching(tx, &[format!("task://{id}")])?;
    tx.execute("DELETE FROM tasks WHERE org = :org AND id = ?1", params![id]).map(drop)
}
