//! Moorline's own exports and back-ups.

use std::path::Path;

use moorline_memory::{Error, Result};
use moorline_store::Store;

use crate::export::{Selection, walk};
use crate::files::unreadable;
use crate::import::Importer;
use crate::input::sqlite::Foreign;
use crate::input::{Input, why_not_json};
use crate::record::{FORMAT_VERSION, Record};

pub(super) fn read_export(input: &Input, into: &mut Importer<'_>) -> Result<()> {
    // The lines since the header, until the end is seen. Exports may have been joined.
    let mut open: Option<u64> = None;
    let mut last = 0;
    let truncated = "the export is truncated here: its `end` record is missing";
    input.lines(|number, line| {
        let at = format_args!("line {number}");
        match parse(line, into) {
            Ok(Record::Header { version, .. }) if version > FORMAT_VERSION => {
                let message = format!(
                    "{} has format version {version}, but this Moorline reads up to version {FORMAT_VERSION}",
                    input.path.display()
                );
                return Err(Error::invalid(message).with_hint("Upgrade Moorline."));
            }
            Ok(Record::Header { .. }) => {
                if open.replace(0).is_some() {
                    into.report.reject(at, truncated);
                }
            }
            Ok(Record::End { records }) => match open.take() {
                Some(found) if found < records => {
                    into.report.reject(at, format!("the export had {records} records, and {found} are left"));
                }
                Some(_) => {}
                None => into.report.warn("The export's header is missing."),
            },
            record => {
                open = open.map(|found| found + 1);
                into.take(at, record)?;
            }
        }
        last = number;
        into.follow(input);
        Ok(true)
    })?;
    if open.is_some() {
        into.report.reject(format_args!("line {last}"), truncated);
    }
    Ok(())
}

fn parse(line: &str, into: &mut Importer<'_>) -> Result<Record> {
    let record = if line.contains("\\u0000") {
        serde_json::from_value(into.parse(line)?)
    } else {
        serde_json::from_str(line)
    };
    record.map_err(|error| Error::invalid(why_not_json(&error)))
}

/// Reads the caller's organisation from a copy, since opening a store may migrate it.
pub(super) fn read_store(path: &Path, into: &mut Importer<'_>) -> Result<()> {
    let folder = tempfile::tempdir().map_err(|error| unreadable(path, error))?;
    let copy = folder.path().join("store.db");
    Foreign::open(path)?.copy_to(&copy)?;
    let (memory, progress) = (into.memory, into.progress);
    let store = Store::open_sqlite(&copy, memory.store.index.embedder().clone())?;
    let mut number = 0_u64;
    store.db.read(&memory.org, &memory.deadline, |tx| {
        walk(tx, &Selection::Everything, progress, &mut |record| {
            number += 1;
            into.take(format_args!("record {number}"), Ok(record))
        })
    })
}
