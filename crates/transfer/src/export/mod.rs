//! Writing out what an organisation holds, from one snapshot.

mod markdown;
mod walk;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

pub use markdown::export_markdown;
use moorline_memory::{Code, Error, Memory, Result};
use serde::Serialize;
pub use walk::Selection;
pub(crate) use walk::walk;

use crate::input::Input;
use crate::record::{FORMAT_NAME, FORMAT_VERSION, Record};
use crate::{Progress, Source};

/// What an export holds.
#[derive(Debug, Default, Serialize)]
pub struct Exported {
    /// The number of records of each kind.
    pub counts: BTreeMap<&'static str, u64>,
    /// What the user should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// Writes JSON Lines. The same data always gives the same bytes.
pub fn export_lines(
    memory: &Memory,
    selection: &Selection,
    out: &mut dyn Write,
    progress: Progress<'_>,
) -> Result<Exported> {
    let mut line = Vec::new();
    let mut write = |record: &Record| {
        line.clear();
        let encoded = serde_json::to_writer(&mut line, record).map_err(std::io::Error::from);
        line.push(b'\n');
        encoded.and_then(|()| out.write_all(&line)).map_err(|error| {
            Error::new(Code::Unavailable, format!("the export cannot be written: {error}"))
                .with_hint("Check where it goes, and the free space there.")
        })
    };
    write(&Record::Header { format: FORMAT_NAME.to_owned(), version: FORMAT_VERSION })?;
    let mut exported = Exported::default();
    memory.read(|tx| {
        walk(tx, selection, progress, &mut |record| {
            *exported.counts.entry(record.plural()).or_default() += 1;
            write(&record)
        })
    })?;
    write(&Record::End { records: exported.counts.values().sum() })?;
    Ok(exported)
}

/// Whether a file is an export, which a newer one may replace.
pub fn is_export(path: &Path) -> bool {
    Input::open(path).and_then(|it| Source::of_text(&it)).is_ok_and(|it| it == Source::Export)
}
