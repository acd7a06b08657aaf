//! The files that anchors are compared with.

mod document;
mod links;
mod revision;
mod secrets;
mod vocabulary;
pub(crate) mod words;

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use moorline_db::Deadline;
use moorline_resolve::FileList;
use moorline_store::notes::Hash;
use moorline_syntax::Language;
use moorline_tree::Snapshot;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub(crate) use self::document::{Document, Documents};
use self::links::Links;
pub use self::revision::Revision;
pub(crate) use self::secrets::may_hold_secrets;
pub(crate) use self::vocabulary::Vocabularies;
use crate::{Error, Moorings, Result};

const QUICK_BYTES: usize = 24 << 10;

/// One look at a working tree. Each file is read at most once, so an answer agrees with itself.
pub struct Survey {
    pub(crate) moorings: Arc<Moorings>,
    pub(crate) deadline: Deadline,
    seen: Mutex<FxHashMap<String, Option<Arc<Document>>>>,
    links: Mutex<FxHashMap<Arc<str>, Arc<Links>>>,
    source_files: OnceLock<Snapshot>,
    all_files: OnceLock<Snapshot>,
    file_list: OnceLock<FileList>,
}

impl Survey {
    pub(crate) fn new(moorings: Arc<Moorings>, deadline: Deadline) -> Self {
        Self {
            moorings,
            deadline,
            seen: Mutex::default(),
            links: Mutex::default(),
            source_files: OnceLock::new(),
            all_files: OnceLock::new(),
            file_list: OnceLock::new(),
        }
    }

    /// The same tree with another content in one file, `None` being no such file.
    pub fn supposing(&self, path: &str, bytes: Option<&[u8]>) -> Self {
        let other = Self::new(Arc::clone(&self.moorings), self.deadline.clone());
        other.suppose(path, bytes);
        other
    }

    fn suppose(&self, path: &str, bytes: Option<&[u8]>) {
        let document = bytes.map(|it| Arc::new(Document::of_bytes(&self.moorings.graph, path, it)));
        self.seen.lock().insert(path.to_owned(), document);
    }

    /// The same look, given up after `limit`.
    pub fn hurried(&self, limit: Duration) -> Self {
        let seen = Mutex::new(self.seen.lock().clone());
        Self { seen, ..Self::new(Arc::clone(&self.moorings), self.deadline.within(limit)) }
    }

    /// Whether a file's symbols can be had in a few milliseconds.
    pub fn is_quick_to_parse(&self, path: &str) -> bool {
        let size = || self.document(path).and_then(|it| it.text().map(str::len)).unwrap_or(0);
        self.moorings.graph.exists() || size() <= QUICK_BYTES
    }

    /// The hashes of the bodies in a file, by which notes on code that has moved here are found.
    pub fn bodies(&self, path: &str) -> Vec<Hash> {
        let Some(document) = self.document(path) else { return Vec::new() };
        let bodies = document.declared().iter().map(|it| Hash(it.fingerprints.body.0));
        bodies.chain([document.fingerprint()]).collect()
    }

    /// A path as it was given, from the tree's root.
    pub fn tree_path(&self, given: &str) -> Result<String> {
        let path = self.moorings.graph.tree().checkout().tree_path(given);
        path.ok_or_else(|| Error::bad_anchor("is outside the project"))
    }

    pub(crate) fn root(&self) -> &Path {
        self.moorings.graph.tree().checkout().root()
    }

    pub(crate) fn document(&self, path: &str) -> Option<Arc<Document>> {
        if let Some(known) = self.seen.lock().get(path) {
            return known.clone();
        }
        let document = self.moorings.documents.load(&self.moorings.graph, path);
        self.seen.lock().entry(path.to_owned()).or_insert(document).clone()
    }

    /// The same, but a file that has no symbols is not kept: a change may bring gigabytes of data.
    pub(crate) fn glance(&self, path: &str) -> Option<Arc<Document>> {
        if let Some(known) = self.seen.lock().get(path) {
            return known.clone();
        }
        let document = self.moorings.documents.load(&self.moorings.graph, path);
        if document.as_ref().is_some_and(|it| it.record().is_none()) {
            return document;
        }
        self.seen.lock().entry(path.to_owned()).or_insert(document).clone()
    }

    /// Whether `path` is a folder of the tree, reached through no link.
    pub(crate) fn has_folder(&self, path: &str) -> bool {
        let path = Path::new(path.trim_end_matches('/'));
        let descends = path.components().all(|it| matches!(it, std::path::Component::Normal(_)));
        let is_folder =
            |it: &Path| self.root().join(it).symlink_metadata().is_ok_and(|it| it.is_dir());
        descends && path.ancestors().all(is_folder)
    }

    /// The source and configuration files that are not ignored.
    pub(crate) fn source_files(&self) -> Result<&Snapshot> {
        once(&self.source_files, || Ok(self.moorings.graph.files().snapshot(&self.deadline)?))
    }

    /// Every file that is not ignored.
    pub(crate) fn all_files(&self) -> Result<&Snapshot> {
        once(&self.all_files, || Ok(self.moorings.all_files().snapshot(&self.deadline)?))
    }

    /// The shorter of the two lists that would hold `path`.
    pub(crate) fn files_like(&self, path: &str) -> Result<&Snapshot> {
        if Language::of_path(path).is_some() { self.source_files() } else { self.all_files() }
    }
}

fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}
