//! What is known so far of the code that a note is about.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use moorline_statement::words::occurrences;
use moorline_statement::{Denial, Line, Mention, Statement, Term, TermKind, TermSet, lines};
use moorline_store::notes::AnchorKind;
use moorline_syntax::ClaimScope;
use moorline_tree::file_name;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::file_roles::is_aside;
use super::{Mooring, Obstacle, Unmoored};
use crate::Result;
use crate::judge::CodeSpan;
use crate::moor::Target;
use crate::tree_view::{Document, TreeView, Vocabulary, own_name, words};

/// A note that names more is an inventory, and each anchor costs a parse.
const MOST_ANCHORS: usize = 16;
const MOST_UNMOORED: usize = 8;
pub(super) const MOST_CANDIDATES: usize = 5;
/// The lead that settles a choice: one word of the note.
pub(super) const LEAD: f32 = 0.9;

/// A piece of code that the note is tied to.
pub(super) struct Part {
    pub(super) kind: AnchorKind,
    pub(super) span: CodeSpan,
    /// The note's terms that it holds.
    pub(super) terms: TermSet,
}

/// A file or folder that the note names.
pub(super) struct NamedPath {
    /// A folder's ends in `/`.
    pub(super) path: String,
    /// What the note says that it lacks.
    pub(super) lacks: Vec<String>,
}

pub(super) struct Search<'a> {
    pub(super) view: &'a TreeView,
    pub(super) statement: &'a Statement,
    pub(super) parts: Vec<Part>,
    /// How many of the first parts its `source_refs` gave.
    pub(super) references: usize,
    pub(super) paths: Vec<NamedPath>,
    /// The files of classes that are said to lack something, and are too large to be a part.
    pub(super) large_classes: Vec<Arc<Document>>,
    /// The mentions that are dealt with, by their text.
    pub(super) settled: Vec<&'a str>,
    pub(super) unmoored: Vec<Unmoored>,
    recent: Vec<String>,
    /// The hashes of the note's names, by which files are ranked unread.
    names: Vec<u32>,
    files: OnceCell<Vec<Arc<Vocabulary>>>,
    lines: RefCell<FxHashMap<Arc<str>, Rc<[Line]>>>,
}

impl<'a> Search<'a> {
    pub(super) fn new(view: &'a TreeView, statement: &'a Statement) -> Self {
        let terms = &statement.terms;
        let names = terms.of_kind(TermKind::Name).places().take(32);
        let names =
            names.map(|at| words::hash(terms.get(at).text.trim_start_matches('-'))).collect();
        let recent = view.visits().into_iter().map(|it| it.0).collect();
        let (parts, paths, settled, unmoored, files, lines) = Default::default();
        Self {
            view,
            statement,
            parts,
            references: 0,
            large_classes: Vec::new(),
            paths,
            settled,
            unmoored,
            recent,
            names,
            files,
            lines,
        }
    }

    /// The mentions that pass a test and are not dealt with yet.
    pub(super) fn open_mentions(&self, test: impl Fn(&Mention) -> bool) -> Vec<&'a Mention> {
        let mentions = self.statement.mentions.iter();
        mentions.filter(|it| !self.settled.contains(&it.text.as_str()) && test(it)).collect()
    }

    /// The words of every file that names are looked for in.
    pub(super) fn files(&self) -> Result<&[Arc<Vocabulary>]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let files = self.view.vocabularies(&self.view.inventory()?.searched)?;
        Ok(self.files.get_or_init(|| files))
    }

    /// The files that pass a test, the likeliest first, each with its score.
    pub(super) fn ranked_files(
        &self,
        test: impl Fn(&Vocabulary) -> bool,
    ) -> Result<Vec<(f32, Arc<str>)>> {
        self.view.deadline.check()?;
        let score = |file: &Arc<Vocabulary>| {
            let names = self.names.iter().filter(|it| file.has(**it)).count();
            (self.place_score(&file.path) + 0.5 * names as f32, Arc::clone(&file.path))
        };
        let mut files: Vec<_> = self.files()?.iter().filter(|it| test(it)).map(score).collect();
        files.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.len().cmp(&b.1.len())));
        Ok(files)
    }

    /// How likely the note is to mean a file, by its path alone. A word of the note counts as 1.
    pub(super) fn place_score(&self, path: &str) -> f32 {
        let signs = [
            (self.is_named(path), 12.0),
            (self.paths.iter().any(|it| it.path.ends_with('/') && path.starts_with(&it.path)), 6.0),
            (self.has_part_in(path), 3.0),
            (self.recent.iter().any(|it| it == path), 2.0),
            (is_aside(path), -5.0),
        ];
        let words = self.path_terms(path).len().min(3) as f32;
        signs.iter().filter(|it| it.0).map(|it| it.1).sum::<f32>() + words
    }

    pub(super) fn path_terms(&self, path: &str) -> TermSet {
        let terms = &self.statement.terms;
        let stem = path
            .rsplit_once('.')
            .filter(|it| !it.0.is_empty() && !it.0.ends_with('/') && !it.1.contains('/'));
        terms.held_by(stem.map_or(path, |it| it.0)) - terms.of_kind(TermKind::Value)
    }

    /// What some terms prove. A name or a value is less likely than a word to be there by chance.
    pub(super) fn evidence(&self, terms: TermSet) -> f32 {
        let weight = |at: usize| match self.statement.terms.get(at) {
            term if term.is_commonplace() => 0.5,
            term if term.kind == TermKind::Word => 1.0,
            _ => 2.0,
        };
        terms.places().map(weight).sum()
    }

    pub(super) fn is_named(&self, path: &str) -> bool {
        self.paths.iter().any(|it| it.path == path)
    }

    pub(super) fn has_part_in(&self, path: &str) -> bool {
        self.parts.iter().any(|it| &*it.span.document.path == path)
    }

    /// The files that the note names or is tied to.
    pub(super) fn known_files(&self) -> Vec<Arc<Document>> {
        let named = self.paths.iter().filter_map(|it| self.view.document(&it.path));
        let mut files: Vec<Arc<Document>> = Vec::new();
        for file in named.chain(self.parts.iter().map(|it| Arc::clone(&it.span.document))) {
            if !files.iter().any(|it| it.path == file.path) {
                files.push(file);
            }
        }
        files
    }

    /// A file's lines, each with the note's terms that it holds.
    pub(super) fn lines_of(&self, document: &Document) -> Rc<[Line]> {
        let text = document.text().filter(|it| it.len() as u64 <= moorline_graph::SOURCE_BYTES);
        let read = || lines(&document.path, text.unwrap_or_default(), &self.statement.terms).into();
        Rc::clone(self.lines.borrow_mut().entry(Arc::clone(&document.path)).or_insert_with(read))
    }

    /// The terms that the code tied so far holds.
    pub(super) fn covered(&self) -> TermSet {
        self.parts.iter().map(|it| it.terms).collect()
    }

    /// Whether that code spells a name.
    pub(super) fn is_spelt_in_parts(&self, name: &str) -> bool {
        let spells =
            |it: &Part| occurrences(it.span.document.excerpt(it.span.lines), name).next().is_some();
        self.parts.iter().any(spells)
    }

    pub(super) fn add(&mut self, kind: AnchorKind, span: CodeSpan) {
        let is_same = |it: &Part| {
            it.span.document.path == span.document.path
                && it.span.lines == span.lines
                && it.span.key == span.key
        };
        // A function or a key stands for all that is in it.
        let encloses = |outer: &CodeSpan, inner: &CodeSpan| {
            let symbol = outer.document.symbol_by_key(&outer.key).filter(|_| outer.run.is_none());
            symbol
                .is_some_and(|it| it.scope() == ClaimScope::Function || outer.document.is_config())
                && outer.document.path == inner.document.path
                && inner.run.is_none()
                && outer.lines.0 < inner.lines.0
                && inner.lines.1 <= outer.lines.1
        };
        if self.parts.len() < MOST_ANCHORS
            && !self.parts.iter().any(|it| is_same(it) || encloses(&it.span, &span))
        {
            self.parts.retain(|it| !encloses(&span, &it.span));
            let held = lines(
                &span.document.path,
                span.document.excerpt(span.lines),
                &self.statement.terms,
            );
            self.parts.push(Part {
                kind,
                terms: held.iter().map(|it| it.terms).collect::<TermSet>()
                    | self.statement.terms.held_by(&span.qualname),
                span,
            });
        }
    }

    pub(super) fn add_path(&mut self, path: String) {
        if self.paths.len() < MOST_ANCHORS && !self.is_named(&path) {
            self.paths.push(NamedPath { path, lacks: Vec::new() });
        }
    }

    /// Says that a mention led nowhere, if its author would care.
    pub(super) fn report(
        &mut self,
        mention: &'a Mention,
        reason: Obstacle,
        mut candidates: Vec<String>,
    ) {
        self.settled.push(&mention.text);
        let is_expected = reason == Obstacle::Unknown && mention.denial != Denial::None;
        if mention.is_deliberate() && !is_expected && self.has_room_to_report() {
            candidates.dedup();
            candidates.truncate(MOST_CANDIDATES);
            self.unmoored.push(Unmoored { name: mention.text.clone(), reason, candidates });
        }
    }

    pub(super) fn has_room_to_report(&self) -> bool {
        self.unmoored.len() < MOST_UNMOORED
    }

    pub(super) fn is_full(&self) -> bool {
        self.parts.len() == MOST_ANCHORS
    }

    pub(super) fn finish(mut self) -> Result<Mooring> {
        self.report_unknown()?;
        let stated = self.statement.terms.select(Term::is_stated);
        let unlocated = (stated - self.covered()).len();
        let mut parts = std::mem::take(&mut self.parts);
        let position = |part: &Part| {
            let span = &part.span;
            let name = if span.qualname.is_empty() {
                file_name(&span.document.path)
            } else {
                own_name(&span.qualname)
            };
            self.statement
                .mentions
                .iter()
                .position(|it| occurrences(&it.text, name).next().is_some())
        };
        if let Some(mentioned) = parts.get_mut(self.references..) {
            mentioned.sort_by_key(|it| position(it).unwrap_or(usize::MAX));
        }
        let view = self.view;
        let anchor = |part: &Part| view.anchor(&Target::Code(part.kind, part.span.clone()), true);
        let mut anchors = parts.par_iter().map(anchor).collect::<Result<Vec<_>>>()?;
        for NamedPath { path, lacks } in std::mem::take(&mut self.paths) {
            // A folder stays, so that it is missed if its files go elsewhere.
            let is_narrowed = parts.iter().any(|it| *it.span.document.path == path);
            if is_narrowed && lacks.is_empty() {
                continue;
            }
            let target = match self.view.document(&path).filter(|_| !file_name(&path).is_empty()) {
                Some(document) => Target::Code(AnchorKind::File, CodeSpan::of_file(&document)),
                None => Target::Folder(path),
            };
            let mut anchor = self.view.anchor(&target, true)?;
            anchor.written.lacks = lacks;
            anchors.push(anchor);
        }
        Ok(Mooring { anchors, unmoored: self.unmoored, unlocated })
    }
}
