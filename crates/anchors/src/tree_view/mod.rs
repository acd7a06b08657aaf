//! The files that anchors are compared with.

mod document;
mod invalid_bytes;
mod keys;
mod lexicon;
mod links;
mod past;
mod resemblance;
mod revision;
mod secrets;
mod sparse;
mod units;
mod vocabulary;
pub(crate) mod words;

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use moorline_resolve::FileList;
use moorline_sql::Deadline;
use moorline_store::notes::Hash;
use moorline_syntax::Language;
use moorline_tree::Snapshot;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub(crate) use self::document::{Document, Documents};
pub use self::lexicon::Lexicon;
pub(crate) use self::links::Links;
pub use self::past::{Excerpt, Moment, Past};
pub(crate) use self::resemblance::{Resemblance, SUBSTANTIAL, own_name};
pub use self::revision::Revision;
pub(crate) use self::units::{Units, comma};
pub(crate) use self::vocabulary::{Vocabularies, Vocabulary};
use crate::{AnchorCache, Error, Result};

const QUICK_BYTES: usize = 24 << 10;

/// One look at a working tree. Each file is read at most once, so an answer agrees with itself.
pub struct TreeView {
    pub(crate) cache: Arc<AnchorCache>,
    pub(crate) deadline: Deadline,
    seen: Mutex<FxHashMap<String, Option<Arc<Document>>>>,
    links: Mutex<FxHashMap<Arc<str>, Arc<Links>>>,
    source_files: OnceLock<Snapshot>,
    all_files: OnceLock<Snapshot>,
    file_list: OnceLock<FileList>,
    not_checked_out: OnceLock<Vec<String>>,
    by_file_name: OnceLock<FxHashMap<String, Vec<Arc<str>>>>,
}

impl TreeView {
    pub(crate) fn new(cache: Arc<AnchorCache>, deadline: Deadline) -> Self {
        Self {
            cache,
            deadline,
            seen: Mutex::default(),
            links: Mutex::default(),
            source_files: OnceLock::new(),
            all_files: OnceLock::new(),
            file_list: OnceLock::new(),
            not_checked_out: OnceLock::new(),
            by_file_name: OnceLock::new(),
        }
    }

    /// The same tree with another content in one file, `None` being no such file.
    pub fn with_override(&self, path: &str, bytes: Option<&[u8]>) -> Self {
        let other = Self::new(Arc::clone(&self.cache), self.deadline.clone());
        other.suppose(path, bytes);
        other
    }

    fn suppose(&self, path: &str, bytes: Option<&[u8]>) {
        let document = bytes.map(|it| Arc::new(Document::of_bytes(&self.cache.graph, path, it)));
        self.seen.lock().insert(path.to_owned(), document);
    }

    /// The same look, given up after `limit`.
    pub fn with_timeout(&self, limit: Duration) -> Self {
        let seen = Mutex::new(self.seen.lock().clone());
        Self { seen, ..Self::new(Arc::clone(&self.cache), self.deadline.within(limit)) }
    }

    /// Whether a file's symbols can be had in a few milliseconds.
    pub fn is_quick_to_parse(&self, path: &str) -> bool {
        let size = || self.document(path).and_then(|it| it.text().map(str::len)).unwrap_or(0);
        self.cache.graph.exists() || size() <= QUICK_BYTES
    }

    /// The hashes of the bodies in a file, by which notes on code that has moved here are found.
    pub fn bodies(&self, path: &str) -> Vec<Hash> {
        let Some(document) = self.document(path) else { return Vec::new() };
        let bodies = document.declared().iter().map(|it| Hash(it.fingerprints.body.0));
        bodies.chain([document.fingerprint()]).collect()
    }

    /// A file's text, unmasked. It is empty if there is no such file, or it is no text.
    pub fn text_of(&self, path: &str) -> String {
        self.document(path).and_then(|it| it.text().map(str::to_owned)).unwrap_or_default()
    }

    /// The names that a file declares.
    pub fn names_in(&self, path: &str) -> Vec<String> {
        let document = self.document(path);
        document.iter().flat_map(|it| it.declared()).map(|it| it.name.to_string()).collect()
    }

    /// A path as it was given, from the tree's root.
    pub fn tree_path(&self, given: &str) -> Result<String> {
        let path = self.cache.graph.tree().checkout().tree_path(given);
        path.ok_or_else(|| Error::bad_anchor("is outside the project"))
    }

    /// The working tree that it looks at.
    pub fn checkout(&self) -> &moorline_tree::Checkout {
        self.cache.graph.tree().checkout()
    }

    pub(crate) fn root(&self) -> &Path {
        self.cache.graph.tree().checkout().root()
    }

    pub(crate) fn document(&self, path: &str) -> Option<Arc<Document>> {
        if let Some(known) = self.seen.lock().get(path) {
            return known.clone();
        }
        let document = self.cache.documents.load(&self.cache.graph, path);
        self.seen.lock().entry(path.to_owned()).or_insert(document).clone()
    }

    /// The same, but a file that has no symbols is not kept: a change may bring gigabytes of data.
    pub(crate) fn load_uncached(&self, path: &str) -> Option<Arc<Document>> {
        if let Some(known) = self.seen.lock().get(path) {
            return known.clone();
        }
        let document = self.cache.documents.load(&self.cache.graph, path);
        if document.as_ref().is_some_and(|it| it.record().is_none()) {
            return document;
        }
        self.seen.lock().entry(path.to_owned()).or_insert(document).clone()
    }

    /// Whether `path` is a folder of the tree, reached through no link.
    pub(crate) fn has_folder(&self, path: &str) -> bool {
        let path = Path::new(path.trim_start_matches("./").trim_end_matches('/'));
        let descends = path.components().all(|it| matches!(it, std::path::Component::Normal(_)));
        let is_folder =
            |it: &Path| self.root().join(it).symlink_metadata().is_ok_and(|it| it.is_dir());
        descends && path.ancestors().all(is_folder)
    }

    /// The source and configuration files that are not ignored.
    pub(crate) fn source_files(&self) -> Result<&Snapshot> {
        once(&self.source_files, || Ok(self.cache.graph.source_files(&self.deadline)?))
    }

    /// Every file that is not ignored.
    pub(crate) fn all_files(&self) -> Result<&Snapshot> {
        once(&self.all_files, || Ok(self.cache.all_files().snapshot(&self.deadline)?))
    }

    /// The paths of the files that have this name.
    pub(crate) fn files_named(&self, name: &str) -> Result<&[Arc<str>]> {
        let by_name = once(&self.by_file_name, || {
            let mut by_name: FxHashMap<String, Vec<Arc<str>>> = FxHashMap::default();
            for path in self.all_files()?.keys() {
                by_name
                    .entry(moorline_tree::file_name(path).to_owned())
                    .or_default()
                    .push(Arc::clone(path));
            }
            Ok(by_name)
        })?;
        Ok(by_name.get(name).map_or(&[], Vec::as_slice))
    }

    /// The shorter of the two lists that would hold `path`.
    pub(crate) fn files_like(&self, path: &str) -> Result<&Snapshot> {
        if Language::of_path(moorline_tree::file_name(path)).is_some() {
            self.source_files()
        } else {
            self.all_files()
        }
    }
}

fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
