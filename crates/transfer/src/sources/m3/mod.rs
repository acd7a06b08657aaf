//! M3's databases and exports. M3 has no projects, so everything goes to the caller's.

mod chat;
mod memories;
mod tasks;

use std::path::{Path, PathBuf};

use moorline_memory::Result;
use serde_json::Value;

use self::memories::Memories;
use crate::import::Importer;
use crate::input::sqlite::Foreign;
use crate::input::{Fields, Input, each_element};

const ITEMS: &str = "memory_items";
const RELATIONSHIPS: &str = "memory_relationships";

type Visit<'a> = &'a mut dyn FnMut(Value) -> Result<()>;

/// The databases in M3's home or in its `engine` folder.
pub(super) fn databases_in(folder: &Path) -> Vec<PathBuf> {
    let names = ["agent_memory.db", "agent_chatlog.db"];
    let folders = [folder.to_owned(), folder.join("engine")];
    folders
        .iter()
        .flat_map(|it| names.map(|name| it.join(name)))
        .filter(|it| it.is_file())
        .collect()
}

pub(super) fn read_database(path: &Path, into: &mut Importer<'_>) -> Result<()> {
    let database = Foreign::open(path)?;
    if !database.has_table(ITEMS)? {
        return Ok(());
    }
    let total = database.number("SELECT count(*) FROM memory_items")? as u64;
    let progress = into.progress;
    let tables = |table: &str, visit: Visit<'_>| database.rows(table, visit);
    read(&tables, &Input::open(path)?, &|done| progress(done, total), into)
}

/// Reads the result of `memory_export`, or M3's tables as lists under their names.
pub(super) fn read_export(input: &Input, into: &mut Importer<'_>) -> Result<()> {
    let fault = std::cell::RefCell::new(None);
    let tables = |table: &str, visit: Visit<'_>| {
        // A bare list is one of items, and an item carries its own relationships.
        let is_item = |row: &Value| row.get("content").is_some() || row.get("type").is_some();
        let ended = each_element(input, &[table, "items", "result"], &mut |mut row| match table {
            ITEMS => visit(row),
            _ if !is_item(&row) => visit(row),
            RELATIONSHIPS => {
                let Value::Array(edges) = row["relationships"].take() else { return Ok(()) };
                edges.into_iter().filter(Value::is_object).try_for_each(|mut edge| {
                    edge["from_id"] = row["id"].clone();
                    visit(edge)
                })
            }
            _ => Ok(()),
        })?;
        fault.replace(ended);
        Ok(())
    };
    let progress = into.progress;
    read(&tables, input, &|_| progress(input.progress().0, input.progress().1), into)?;
    into.follow(input);
    if let Some(fault) = fault.into_inner() {
        into.report.reject(fault.at, fault.reason);
    }
    Ok(())
}

fn read(
    tables: &dyn Fn(&str, Visit<'_>) -> Result<()>,
    input: &Input,
    progress: &dyn Fn(u64),
    into: &mut Importer<'_>,
) -> Result<()> {
    let project = into.here()?;
    let mut memories = Memories::new(project.clone(), input.modified, into.memory.redact);
    let mut each = |table: &str, convert: &mut dyn FnMut(Fields) -> Result<Vec<crate::Record>>| {
        let mut number = 0_u64;
        tables(table, &mut |row| {
            number += 1;
            let id = row.get("id").and_then(Value::as_str).map(|id| format!(" ({id})"));
            let records = Fields::of(into.storable(row)).and_then(&mut *convert);
            if table == ITEMS {
                progress(number);
            }
            into.take_all(format_args!("{table} row {number}{}", id.unwrap_or_default()), records)
        })
    };
    each(RELATIONSHIPS, &mut |row| memories.relationship(row).map(Vec::from_iter))?;
    each("memory_history", &mut |row| memories.event(row).map(|()| Vec::new()))?;
    let mut deleted = 0;
    let mut unless_deleted = |record: Option<crate::Record>| {
        deleted += u64::from(record.is_none());
        Vec::from_iter(record)
    };
    each(ITEMS, &mut |row| memories.item(row).map(&mut unless_deleted))?;
    each("tasks", &mut |row| tasks::task(row, &project, input.modified).map(&mut unless_deleted))?;
    (0..deleted).for_each(|_| into.report.skip("turns and tasks that were deleted"));
    Ok(())
}
