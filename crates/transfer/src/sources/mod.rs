//! What can be imported: one reader for each source.

mod decision_record;
mod folder;
mod knowledge_graph;
mod m3;
mod markdown;
mod moorline;
mod past;
mod recognise;
mod table;
mod transcript;
mod turbo_quant;

use std::path::Path;

pub(crate) use moorline::MOST_LINE_BYTES;
use moorline_memory::{Error, Memory, Result};
pub use recognise::Source;

use crate::Progress;
use crate::files::is_store;
use crate::import::{Importer, Options, Report};
use crate::input::Input;

/// Recognises what `path` holds, and stores it. `path` is only read.
/// A bad record is reported and the rest come in; an error means that the reading could not go on.
pub fn import(
    memory: &Memory,
    path: &Path,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Report> {
    if is_store(memory, path) {
        let message = format!("{} is the store itself", path.display());
        return Err(Error::invalid(message).with_hint("Import an export or a back-up of it."));
    }
    let source = Source::of(path, options.encoding)?;
    let is_table = matches!(source, Source::JsonLines | Source::JsonList | Source::Csv);
    if options.namespace.is_some() && !is_table {
        let message =
            format!("{} is {}, which has no rows for a namespace", path.display(), source.name());
        return Err(Error::invalid(message).with_hint("Leave out --namespace."));
    }
    let mut importer = Importer::new(memory, options, progress);
    (importer.report.source, importer.is_table) = (source.name(), is_table);
    let (input, into) = (Input::open(path)?.in_encoding(options.encoding), &mut importer);
    match source {
        Source::Export => moorline::read_export(&input, into),
        Source::Store => moorline::read_store(path, into),
        Source::TurboQuant => turbo_quant::read(path, into),
        Source::M3Home => {
            m3::databases_in(path).iter().try_for_each(|it| m3::read_database(it, into))
        }
        Source::M3Database => m3::read_database(path, into),
        Source::M3Export => m3::read_export(&input, into),
        Source::KnowledgeGraph => knowledge_graph::read(&input, into),
        Source::Folder | Source::Markdown => folder::read(path, into),
        Source::Transcript => transcript::Transcripts::default().read(&input, None, into),
        Source::JsonLines => table::read_lines(&input, into),
        Source::JsonList => table::read_list(&input, into),
        Source::Csv => table::read_csv(&input, into),
    }?;
    importer.finish()
}
