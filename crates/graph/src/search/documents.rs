//! What is searched of each file.

use std::borrow::Cow;

use moorline_index::Document;
use moorline_scoring::analysis::{Counts, Field};
use moorline_secrets::{Secrecy, mask_file, secrecy};
use moorline_syntax::{FileRecord, SymbolKind};

use super::blocks::blocks;
use super::standing::Standing;
use crate::holds_secrets;
use crate::selection::is_prose;

/// Tests and the like are many, so they have a collection of their own in the search index, where
/// they cannot crowd out the source.
pub(crate) const COLLECTIONS: [&str; 2] = ["source", "other"];

/// The text of a file's one vector. The time to embed it grows with this.
const SUMMARY_BYTES: usize = 500;
const DOC_BYTES: usize = 200;

/// A file's document, and the position of its collection in [`COLLECTIONS`]. Only source gets a
/// vector. `record` is missing if the file is not parsed.
pub(crate) fn of_file(path: &str, text: &str, record: Option<&FileRecord>) -> (usize, Document) {
    let symbols = record.and_then(|record| record.symbols.get(1..)).unwrap_or_default();
    let text = match record {
        None => Cow::Owned(unparsed_text(path, text)),
        Some(record) if record.language.is_config() || holds_secrets(path, record) => {
            Cow::Owned(names_by_line(symbols.iter().map(|it| (it.line_start, &*it.qualname))))
        }
        Some(_) => Cow::Borrowed(text),
    };
    let standing = Standing::of(path, &text, symbols.len());
    let mut declared: Vec<_> = symbols.iter().filter(|it| !it.is_test).collect();
    // Types say most of a file, and values least.
    declared.sort_by_key(|it| (it.kind == SymbolKind::Variable, it.scope()));
    let mut names: Vec<&str> = declared.iter().map(|it| &*it.name).collect();
    if record.is_none() && standing == Standing::Source {
        names.extend(blocks(&text).into_iter().map(|block| block.name));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    names.retain(|name| !name.is_empty() && seen.insert(*name));

    let (mut counts, names) = (Counts::of(&text), names.join(" "));
    counts.add(Field::Declared, &names);
    counts.add(Field::Path, &path.replace('-', "_"));
    let mut document = Document { key: path.to_owned(), counts, ..Document::default() };
    if standing == Standing::Source && !names.is_empty() {
        let file = record.and_then(|record| record.symbols.first());
        let mut docs = file.into_iter().chain(declared).map(|it| it.doc.as_str());
        let doc = docs.find(|doc| !doc.is_empty()).unwrap_or_default();
        let short_path = path.rmatch_indices('/').nth(2).map_or(path, |(at, _)| &path[at + 1..]);
        document.text =
            format!("{short_path}\n{}\n{names}", &doc[..doc.floor_char_boundary(DOC_BYTES)]);
        document.text.truncate(document.text.floor_char_boundary(SUMMARY_BYTES));
    }
    (usize::from(standing != Standing::Source), document)
}

/// What is searched and shown of a file that is not parsed. With no symbols to show that a file
/// named for secrets only handles them, it is taken to hold them.
pub(super) fn unparsed_text(path: &str, text: &str) -> String {
    if secrecy(path) == Secrecy::Public && !is_prose(path) {
        mask_file(path, text)
    } else {
        String::new()
    }
}

/// What stands for the text of configuration and of secret files: each name on its line.
pub(super) fn names_by_line<'a>(names: impl Iterator<Item = (u32, &'a str)>) -> String {
    let mut lines: Vec<Vec<&str>> = Vec::new();
    for (line, name) in names {
        let index = line.saturating_sub(1) as usize;
        lines.resize(lines.len().max(index + 1), Vec::new());
        lines[index].push(name);
    }
    lines.iter().map(|names| names.join(" ") + "\n").collect()
}
