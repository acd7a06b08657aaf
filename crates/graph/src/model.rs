//! Claims, and what joins them.

use std::ops::Range;
use std::sync::Arc;

use moorline_resolve::{Evidence, Reason, Relation, has_constructors};
use moorline_syntax::{ClaimScope, Fingerprint, Fingerprints, Symbol, SymbolKind};
use moorline_tree::file_name;
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::ClaimId;
use crate::id::FileKey;

/// One fact about the source: a file, or something named in one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    /// Its name in the index.
    pub id: ClaimId,
    /// From the tree's root. For an environment variable or a topic, the first file that uses it.
    pub path: Arc<str>,
    /// What it is.
    pub scope: ClaimScope,
    /// What it is, more finely. Environment variables and topics have no kind.
    pub kind: Option<SymbolKind>,
    /// Its own name.
    pub name: SmolStr,
    /// Dotted within the file. A file's is its path.
    pub qualname: String,
    /// Its [`Symbol::key`].
    pub key: String,
    /// The claim around it.
    pub parent: Option<ClaimId>,
    /// Its first line, from 1.
    pub line_start: u32,
    /// Its last line.
    pub line_end: u32,
    /// Where it is in the file's text.
    pub bytes: Range<u32>,
    /// Its head, on one line.
    pub signature: String,
    /// The first paragraph of its documentation.
    pub doc: String,
    /// Whether it is a test.
    pub is_test: bool,
    /// The hashes of its tokens.
    pub fingerprints: Fingerprints,
}

/// A relation between two claims.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edge {
    /// The caller, reader, subtype and so on.
    pub source: ClaimId,
    /// How the two relate.
    pub relation: Relation,
    /// The other end.
    pub target: ClaimId,
    /// Where the code says so, as of indexing.
    pub lines: Vec<u32>,
    /// How sure it is.
    pub evidence: Evidence,
    /// The file of `lines`: the source's, except for the likes of `impl Trait for Type`.
    pub(crate) origin: FileKey,
    /// The imports that bound it, each with its file.
    pub(crate) imports: Vec<(FileKey, Fingerprint)>,
}

/// A call whose target is unknown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnresolvedCall {
    /// The caller.
    pub from: ClaimId,
    /// The name that is called; empty if there is none.
    pub name: SmolStr,
    /// The callee in short, such as `self.cart.total`.
    pub expr: SmolStr,
    /// Where, as of indexing.
    pub line: u32,
    /// What is missing.
    pub reason: Reason,
}

impl Claim {
    /// The claim that a symbol of the file at `path` makes. `symbols` are all of that file's.
    pub fn of(path: &Arc<str>, symbol: &Symbol, symbols: &[Symbol]) -> Self {
        let file = FileKey::of(path);
        let is_file = symbol.kind == SymbolKind::File;
        let parent = symbol.parent.and_then(|parent| symbols.get(parent.0 as usize));
        Self {
            id: ClaimId::within(file, &symbol.key),
            path: Arc::clone(path),
            scope: symbol.scope(),
            kind: Some(symbol.kind),
            name: if is_file { file_name(path).into() } else { symbol.name.clone() },
            qualname: if is_file { path.to_string() } else { symbol.qualname.clone() },
            key: symbol.key.clone(),
            parent: parent.map(|parent| ClaimId::within(file, &parent.key)),
            line_start: symbol.line_start,
            line_end: symbol.line_end,
            bytes: symbol.bytes.clone(),
            signature: symbol.signature.clone(),
            doc: symbol.doc.clone(),
            is_test: symbol.is_test,
            fingerprints: symbol.fingerprints,
        }
    }

    /// What stands for a file that is not parsed, in a search. The index has no such claim.
    pub(crate) fn of_unparsed(path: &Arc<str>, lines: u32) -> Self {
        Self::of(path, &Symbol { line_start: 1, line_end: lines.max(1), ..Symbol::default() }, &[])
    }

    /// The environment variable that it sets, if it is a key of a `.env` file.
    pub fn variable(&self) -> Option<ClaimId> {
        let is_env_key = self.kind == Some(SymbolKind::ConfigKey)
            && crate::Language::of_path(&self.path) == Some(crate::Language::Env);
        is_env_key.then(|| ClaimId::shared(ClaimScope::Config, &self.qualname))
    }

    /// Whether it is a test, or stands in a file of tests.
    pub fn is_test_code(&self) -> bool {
        !self.id.is_shared() && (self.is_test || moorline_syntax::is_test_path(&self.path))
    }

    /// Whether it is a type whose instances are made by literals, so that no call shows where.
    pub fn is_built_without_calls(&self) -> bool {
        self.kind == Some(SymbolKind::Class)
            && !crate::Language::of_path(&self.path).is_some_and(has_constructors)
    }

    /// The decorators, annotations and attributes before its name in `text`, which is its file's:
    /// `@app.task`, `#[tauri::command`.
    pub(crate) fn marks_in<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        let own = text.get(self.bytes.start as usize..self.bytes.end as usize).unwrap_or_default();
        let is_mark = |line: &&str| line.starts_with(['@', '[']) || line.starts_with("#[");
        let lines = own.lines().map(str::trim_start);
        let head =
            lines.take_while(move |line| is_mark(line) || !line.contains(self.name.as_str()));
        head.filter(is_mark).filter_map(|line| line.split(['(', ']', ' ']).next())
    }

    /// Its whole lines in `text`, which is its file's.
    pub(crate) fn lines_in<'t>(&self, text: &'t str) -> &'t str {
        let (start, end) = (self.bytes.start as usize, self.bytes.end as usize);
        let start = text.get(..start).map_or(0, |before| before.rfind('\n').map_or(0, |at| at + 1));
        let Some(own) = text.get(start..end) else { return "" };
        let rest = if own.ends_with('\n') {
            0
        } else {
            text[end..].find('\n').unwrap_or(text.len() - end)
        };
        text[start..end + rest].trim_end_matches('\n')
    }
}

impl Edge {
    /// The end that is not `claim`.
    pub fn other_end(&self, claim: ClaimId) -> ClaimId {
        if self.source == claim { self.target } else { self.source }
    }
}

/// Whether `qualname` is `tail`, or ends in a dot and `tail`.
pub(crate) fn ends_with_name(qualname: &str, tail: &str) -> bool {
    qualname.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('.'))
}
