//! Moorline's own exports and back-ups.

use std::path::Path;

use moorline_memory::notes::Histories;
use moorline_memory::{Error, Result};
use moorline_store::{Org, Store, directory};

use crate::export::{Selection, walk};
use crate::files::unreadable;
use crate::import::Importer;
use crate::input::sqlite::Foreign;
use crate::input::{Input, why_not_json};
use crate::record::{FORMAT_VERSION, Record};

/// A line holds all of a note's versions, or all of a file's passages.
pub(crate) const MOST_LINE_BYTES: u64 = 512 << 20;
/// A value costs far more memory than its bytes, so a long line must be mostly text.
const MOST_LINE_VALUES: usize = 8_000_000;

pub(super) fn read_export(input: &Input, into: &mut Importer<'_>) -> Result<()> {
    into.histories = Histories::Recorded;
    // The lines since the header, until the end is seen. Exports may have been joined.
    let mut open: Option<u64> = None;
    let mut last = 0;
    let truncated = "the export is truncated here: its `end` record is missing";
    input.lines(MOST_LINE_BYTES, |number, line| {
        let at = format_args!("line {number}");
        match line.and_then(|line| parse(line, into)) {
            Ok(Record::Header { version, .. }) if version > FORMAT_VERSION => {
                return Err(too_new(&input.path, version));
            }
            Ok(Record::Header { .. }) => {
                if open.replace(0).is_some() {
                    into.report.reject(at, truncated);
                }
            }
            Ok(Record::End { records }) => match open.take() {
                Some(found) if found < records => {
                    let loss = format!("the export had {records} records, and {found} are left");
                    into.report.reject(at, loss);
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
        Ok(())
    })?;
    if open.is_some() {
        into.report.reject(format_args!("line {last}"), truncated);
    }
    Ok(())
}

fn too_new(path: &Path, version: u32) -> Error {
    let ours = format!("this Moorline reads up to version {FORMAT_VERSION}");
    Error::invalid(format!("{} has format version {version}, but {ours}", path.display()))
        .with_hint("Upgrade Moorline.")
}

fn parse(line: &str, into: &mut Importer<'_>) -> Result<Record> {
    if line.len() > MOST_LINE_VALUES
        && moorline_memory::limits::count_json_parts(line.as_bytes()).0 > MOST_LINE_VALUES
    {
        return Err(Error::invalid(format!("it has more than {MOST_LINE_VALUES} values")));
    }
    let record = if line.contains("\\u0000") {
        serde_json::from_value(into.parse(line)?)
    } else {
        serde_json::from_str(line)
    };
    record.map_err(|error| Error::invalid(why_not_json(&error)))
}

/// Reads the caller's organisation from a copy, since opening a store may migrate it.
pub(super) fn read_store(path: &Path, into: &mut Importer<'_>) -> Result<()> {
    into.histories = Histories::Recorded;
    let folder = tempfile::tempdir().map_err(|error| unreadable(path, error))?;
    let copy = folder.path().join("store.db");
    Foreign::open(path)?.copy_to(&copy)?;
    let (memory, progress) = (into.memory, into.progress);
    let store = Store::open_sqlite(&copy, memory.store.index.embedder().clone())?;
    let all = store.db.read(&Org::directory(), &memory.deadline, directory::organisations)?;
    for other in all.iter().filter(|name| *name != memory.org.as_str()) {
        into.report.warn(format!("Organisation {other} was left out; `--org {other}` brings it."));
    }
    let mut number = 0_u64;
    store.db.read(&memory.org, &memory.deadline, |tx| {
        walk(tx, &Selection::Everything, &[], progress, &mut |record| {
            number += 1;
            into.take(format_args!("record {number}"), Ok(record))
        })
    })
}
