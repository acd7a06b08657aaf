//! What the code of one file uses, resolved from the files and not from the index.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use moorline_graph::may_be_source;
use moorline_resolve::{
    FileId, FileList, Project, Reason, Relation, Resolution, Resolver, Subject, Target, Unresolved,
};
use moorline_syntax::{FileRecord, SymbolId, Word};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::words::{self, occurrences};
use super::{TreeView, once};
use crate::Result;

/// How much of other files is parsed for the callees of one anchor.
const NEARBY_BYTES: u64 = 48 << 10;
const INDEX_BYTES: u64 = 8 << 10;
const MOST_WORDS: usize = 2000;

/// What the code of one file uses.
#[derive(Default)]
pub(crate) struct Links {
    pub(crate) uses: Vec<Link>,
    /// Functions that are handed on as values, which are known by name only.
    pub(crate) passed: Vec<Unresolved>,
    /// The names that it may use without an edge, each with a line.
    pub(crate) unbound: Vec<(Word, u32)>,
    /// The resolver gave up on the file, so `uses` says nothing.
    pub(crate) has_failed: bool,
}

/// A use of a symbol of any file.
pub(crate) struct Link {
    pub(crate) from: SymbolId,
    pub(crate) relation: Relation,
    pub(crate) path: Arc<str>,
    pub(crate) to: SymbolId,
    pub(crate) lines: Vec<u32>,
}

impl TreeView {
    pub(crate) fn links(&self, path: &Arc<str>) -> Result<Arc<Links>> {
        if let Some(known) = self.links.lock().get(path) {
            return Ok(Arc::clone(known));
        }
        let list = once(&self.file_list, || self.list_files())?;
        let links =
            Arc::new(list.id(path).map(|file| resolve(list, self, file)).unwrap_or_default());
        // After the deadline, records were withheld from the resolver.
        self.deadline.check()?;
        self.links.lock().insert(Arc::clone(path), Arc::clone(&links));
        Ok(links)
    }

    /// The links of some lines, as far as they are found by parsing a little. Without a graph to
    /// keep the parses, all that a file imports would take most of a second.
    pub(crate) fn nearby_links(&self, path: &Arc<str>, lines: &str) -> Result<Links> {
        let list = once(&self.file_list, || self.list_files())?;
        let is_callee = |word: &&str| {
            occurrences(lines, word).any(|at| lines[at + word.len()..].starts_with(['(', '.', ':']))
        };
        let distinct: FxHashSet<&str> = words::split(lines).take(MOST_WORDS).collect();
        let words = distinct.into_iter().filter(is_callee).map(words::hash).collect();
        let room = if self.cache.graph.exists() { 8 * NEARBY_BYTES } else { NEARBY_BYTES };
        let project = Neighbourhood {
            view: self,
            home: path,
            words,
            admitted: Mutex::new((FxHashSet::default(), room)),
        };
        let resolved = list.id(path).map(|file| resolve(list, &project, file));
        self.deadline.check()?;
        Ok(resolved.unwrap_or_default())
    }

    /// The source files on disk, with those that are supposed to be there and without the others.
    fn list_files(&self) -> Result<FileList> {
        let (listed, seen) = (self.source_files()?, self.seen.lock());
        let supposed = seen.keys().map(String::as_str).filter(|it| may_be_source(it));
        let paths = listed.keys().map(|it| &**it).chain(supposed);
        Ok(FileList::new(paths.filter(|it| !matches!(seen.get(*it), Some(None)))))
    }
}

fn resolve(list: &FileList, project: &impl Project, file: FileId) -> Links {
    let resolution = catch_unwind(AssertUnwindSafe(|| Resolver::new(list, project).resolve(file)));
    let has_failed = resolution.is_err();
    let by_name = || project.record(list.path(file)).map(|record| Resolution::by_name(&record));
    let Resolution { edges, mut unresolved, leads, .. } =
        resolution.ok().or_else(by_name).unwrap_or_default();
    let words = leads.iter().filter_map(|lead| match lead.subject {
        Subject::Word(word) => Some((word, lead.line)),
        _ => None,
    });
    let unbound = words.chain(unresolved.iter().map(|it| (Word::of(&it.name), it.line))).collect();
    let uses = edges.into_iter().filter_map(|edge| {
        let Target::Symbol(target) = edge.target else { return None };
        (edge.source.file == file).then(|| Link {
            from: edge.source.symbol,
            relation: edge.relation,
            path: list.path(target.file).into(),
            to: target.symbol,
            lines: edge.lines,
        })
    });
    unresolved.retain(|it| it.reason == Reason::Passed);
    Links { uses: uses.collect(), passed: unresolved, unbound, has_failed }
}

/// A tree of which only the files that may matter to a few lines are parsed.
struct Neighbourhood<'a> {
    view: &'a TreeView,
    home: &'a str,
    /// The hashes of the words of those lines.
    words: Vec<u32>,
    /// The files that were admitted, and how many bytes may follow.
    admitted: Mutex<(FxHashSet<String>, u64)>,
}

impl Neighbourhood<'_> {
    fn admits(&self, path: &str) -> Option<()> {
        let (admitted, room) = &mut *self.admitted.lock();
        if path != self.home && !admitted.contains(path) {
            let file = self.view.source_files().ok()?.get(path)?;
            let vocabulary = self.view.vocabularies([file]).ok()?.pop()?;
            // A small file may only pass a name on.
            let holds = |word: &u32| {
                vocabulary.declares(*word) || (file.size() <= INDEX_BYTES && vocabulary.has(*word))
            };
            let is_wanted = file.size() <= INDEX_BYTES / 8 || self.words.iter().any(holds);
            *room = room.checked_sub(file.size()).filter(|_| is_wanted)?;
            admitted.insert(path.to_owned());
        }
        Some(())
    }
}

impl Project for Neighbourhood<'_> {
    fn record(&self, path: &str) -> Option<Arc<FileRecord>> {
        self.admits(path)?;
        self.view.record(path)
    }

    fn manifest(&self, path: &str) -> Option<String> {
        self.view.manifest(path)
    }
}

impl Project for TreeView {
    fn record(&self, path: &str) -> Option<Arc<FileRecord>> {
        self.deadline.check().ok()?;
        self.document(path)?.record().cloned()
    }

    fn manifest(&self, path: &str) -> Option<String> {
        self.document(path)?.text().map(str::to_owned)
    }
}
