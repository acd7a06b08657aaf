//! Writing out what an organisation holds, from one snapshot.

mod earlier;
mod markdown;
mod pages;
mod walk;

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::path::Path;

pub use markdown::export_markdown;
use moorline_atomic_file::{Access, Draft};
use moorline_memory::notes::Withholder;
use moorline_memory::{Code, Error, Memory, Result};
use serde::Serialize;
pub use walk::Selection;
pub(crate) use walk::walk;

use crate::files::{check_target, unwritable};
use crate::input::Input;
use crate::record::{FORMAT_NAME, FORMAT_VERSION, Record};
use crate::{Progress, Source};

/// What an export holds.
#[derive(Debug, Default, Serialize)]
pub struct Exported {
    /// The number of records of each kind.
    pub counts: BTreeMap<&'static str, u64>,
    /// The pages that say what the store has never seen, and so were neither replaced nor removed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_alone: Vec<String>,
    /// What the user should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// Writes JSON Lines to a file that only its owner can read, whole or not at all. Unless `force`,
/// it replaces nothing but an earlier export whose notes this store has all seen.
pub fn export_file(
    memory: &Memory,
    selection: &Selection,
    target: &Path,
    force: bool,
    progress: Progress<'_>,
) -> Result<Exported> {
    check_target(memory, target, force || is_export(target))?;
    if !force && is_export(target) {
        earlier::refuse_unseen(memory, target)?;
    }
    let fail = |error: std::io::Error| unwritable(target, error);
    let draft = Draft::of(target, Access::Private).map_err(fail)?;
    let mut out = BufWriter::with_capacity(1 << 16, draft.file());
    let exported = export_lines(memory, selection, &mut out, progress)?;
    out.into_inner().map_err(|error| fail(error.into_error()))?;
    draft.commit().map_err(fail)?;
    Ok(exported)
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
    let (mut exported, mut withholder) = (Exported::default(), Withholder::new(memory));
    let shared = walk::shared_notes(memory)?;
    memory.read(|tx| {
        walk(tx, selection, &shared, progress, &mut |mut record| {
            if let Record::File { passages, .. } = &mut record {
                memory.files().mask(passages);
            }
            if let Record::Note(note) = &mut record {
                withholder.strip(note);
            }
            *exported.counts.entry(record.plural()).or_default() += 1;
            write(&record)
        })
    })?;
    write(&Record::End { records: exported.counts.values().sum() })?;
    Ok(exported)
}

fn is_export(path: &Path) -> bool {
    Input::open(path).and_then(|it| Source::of_text(&it)).is_ok_and(|it| it == Source::Export)
}
