//! Where a name is declared today, however far the index lags.

use std::sync::Arc;

use moorline_store::notes::AnchorKind;
use moorline_syntax::{Language, Symbol, SymbolKind};
use moorline_tree::File;
use rayon::prelude::*;

use crate::Result;
use crate::judge::{CodeSpan, own_name};
use crate::tree_view::{Document, TreeView, words};

/// Once a name has this many declarations, more would tell nothing new.
const ENOUGH: usize = 10;
const FILES_AT_ONCE: usize = 16;
/// How many files are parsed for the sake of a suggestion.
const FILES_FOR_SUGGESTIONS: usize = 40;

type Paths = Vec<Arc<str>>;

impl TreeView {
    /// The first few symbols that a dotted name may mean, in order of path.
    pub(crate) fn declarations(&self, name: &str) -> Result<Vec<CodeSpan>> {
        let last = own_name(name);
        let (mut paths, unindexed) = self.indexed_with(last)?;
        let unindexed = self.vocabularies(&unindexed)?.into_iter();
        paths.extend(
            unindexed.filter(|file| file.has_name(last)).map(|file| Arc::clone(&file.path)),
        );
        paths.sort_unstable();
        paths.dedup();
        let declared_in = |path: &Arc<str>| {
            let document = self.document(path).filter(|it| may_declare(it, last));
            document.map(|it| named_in(&it, name)).unwrap_or_default()
        };
        let mut found = Vec::new();
        for paths in paths.chunks(FILES_AT_ONCE) {
            self.deadline.check()?;
            found.extend(paths.par_iter().flat_map_iter(declared_in).collect::<Vec<_>>());
            if found.len() >= ENOUGH {
                break;
            }
        }
        Ok(found)
    }

    /// The files that declared `name` when they were indexed, and those that the index does not know.
    fn indexed_with(&self, name: &str) -> Result<(Paths, Vec<Arc<File>>)> {
        let graph = &self.cache.graph;
        if !graph.exists() {
            return Ok((Vec::new(), self.source_files()?.values().cloned().collect()));
        }
        let listed = self.source_files()?;
        Ok(graph.read(&self.deadline, |reader| {
            let paths = reader.named(name)?.into_iter().map(|claim| claim.path);
            let paths = paths.filter(|path| listed.contains_key(path)).collect();
            let backlog = reader.backlog()?;
            Ok((
                paths,
                backlog.to_read().filter(|it| listed.contains_key(it.path())).cloned().collect(),
            ))
        })?)
    }

    /// The symbols that a misspelled name may have meant. One end of it is likely to be right.
    pub(super) fn names_near(&self, name: &str) -> Result<Vec<String>> {
        let letters: Vec<char> = own_name(name).chars().collect();
        let half = letters.len().div_ceil(2);
        let halves = [
            String::from_iter(&letters[..half]),
            String::from_iter(&letters[letters.len() - half..]),
        ];
        let has_half = |file: &&Arc<File>| {
            self.deadline.check().is_ok()
                && file.read().1.is_ok_and(|text| halves.iter().any(|half| text.contains(half)))
        };
        let files = self.source_files()?.values().filter(has_half).take(FILES_FOR_SUGGESTIONS);
        let documents: Vec<_> = files.filter_map(|file| self.document(file.path())).collect();
        let symbols = documents.iter().flat_map(|document| {
            let reference =
                |it: &Symbol| AnchorKind::Symbol.reference(&document.path, &it.qualname, (0, 0));
            document.declared().iter().map(move |it| (it.qualname.as_str(), reference(it)))
        });
        Ok(nearest(name, symbols, 0.6))
    }
}

/// The symbols of one file that a dotted name may mean.
pub(crate) fn named_in(document: &Arc<Document>, name: &str) -> Vec<CodeSpan> {
    let last = own_name(name);
    let is_named =
        |it: &&Symbol| own_name(&it.qualname) == last && document.claim(it).is_named(name);
    let mut symbols: Vec<&Symbol> = document.declared().iter().filter(is_named).collect();
    // A constructor may bear its class's name, and the class stands for both.
    if symbols.iter().any(|it| it.kind == SymbolKind::Class) {
        symbols.retain(|it| it.kind != SymbolKind::Constructor);
    }
    symbols.into_iter().map(|it| CodeSpan::of_symbol(document, it)).collect()
}

/// Spares the parsing of the many files that only use a member of that name.
fn may_declare(document: &Document, name: &str) -> bool {
    let text = document.text().unwrap_or_default();
    // These declare names after a dot or a sigil: `function M.total(`, `def self.total(`, `$total`.
    if Language::of_path(&document.path).is_some_and(Language::is_outlined) {
        return text.contains(name);
    }
    let is_use = |at: usize| {
        text[..at].ends_with('.') && text[at + name.len()..].starts_with(['(', ')', '.', '['])
    };
    !name.is_empty() && words::occurrences(text, name).any(|at| !is_use(at))
}

/// The labels of the five names nearest to `wanted`, of those at least `least` alike.
pub(crate) fn nearest<'n>(
    wanted: &str,
    all: impl Iterator<Item = (&'n str, String)>,
    least: f64,
) -> Vec<String> {
    let wanted = wanted.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let tail = if wanted.contains('.') { name.as_str() } else { own_name(&name) };
        strsim::normalized_damerau_levenshtein(&wanted, tail)
    };
    let mut scored: Vec<_> =
        all.map(|(name, label)| (likeness(name), label)).filter(|it| it.0 >= least).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.dedup_by(|a, b| a.1 == b.1);
    scored.into_iter().take(5).map(|(_, label)| label).collect()
}
