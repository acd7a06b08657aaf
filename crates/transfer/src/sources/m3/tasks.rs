//! M3's tasks, whose states are ours.

use moorline_memory::namespaces::Writes;
use moorline_memory::tasks::{State, Task};
use moorline_memory::{Error, Result, quote};
use moorline_store::Time;

use crate::input::Fields;
use crate::record::Record;

/// A task, unless it was deleted.
pub(super) fn task(mut row: Fields, project: &str, fallback: Time) -> Result<Option<Record>> {
    if row.take(&["deleted_at"]).is_some() {
        return Ok(None);
    }
    let state = row.word(&["state"]).map_or(Ok(State::Pending), |word| {
        let message = format!("`state` {} is not a state of a task", quote(&word));
        State::parse(&word).ok_or_else(|| Error::invalid(message))
    })?;
    let created_at = row.time(&["created_at"])?.unwrap_or(fallback);
    let mut metadata = row.object(&["metadata_json"]);
    metadata.extend(row.take(&["result_memory_id"]).map(|id| ("result_memory_id".to_owned(), id)));
    Ok(Some(Record::Task(Box::new(Task {
        id: row.required(&["id"])?,
        project: project.to_owned(),
        title: row.required(&["title"])?,
        description: row.text(&["description"]).unwrap_or_default(),
        state,
        owner_agent: row.word(&["owner_agent"]),
        created_by: row.word(&["created_by"]).unwrap_or_else(|| "unknown".to_owned()),
        updated_by: None,
        parent_task_id: row.word(&["parent_task_id"]),
        metadata,
        created_at,
        updated_at: row.time(&["updated_at"])?.unwrap_or(created_at),
        completed_at: row.time(&["completed_at"])?,
        deleted_at: None,
        writes: Writes::default(),
    }))))
}
