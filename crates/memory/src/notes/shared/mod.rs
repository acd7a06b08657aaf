//! Shared notes: those that are files under `.moorline/notes`, and so travel in git.
//!
//! The files are the truth. Each working tree has a disposable index of them, with the store's own
//! tables, which every answer first brings up to date. Reads join it with the store, where a file
//! hides any note of its id; writes to such a note go to its file.

mod add;
mod files;
mod git;
mod history;
mod index;
mod mooring;
mod portable;
mod read;
mod revise;
mod settings;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use add::{Shared, Sharing};
use moorline_note_file::Page;
use moorline_tree::{FileProblem, IndexFile, Tree};
use parking_lot::Mutex;
pub(super) use read::{FileReader, everything};

use super::{Anchor, NoteText};
use crate::{Memory, Place, Result};

/// Where the files are, from the project's root.
pub const NOTES_FOLDER: &str = ".moorline/notes";

/// What a process keeps about one working tree's note files.
pub struct NoteFiles {
    tree: Tree,
    index: IndexFile,
    /// Only its lock is used, by whoever changes a file.
    writers: IndexFile,
    redact: bool,
    user_home: Option<PathBuf>,
}

/// What only a look at the working tree's code can tell.
pub trait CodeView: Send + Sync {
    /// How a note stands against today's code.
    fn fit(&self, text: &NoteText) -> Fit;
    /// The names that a file declares.
    fn names_in(&self, path: &str) -> Vec<String>;
    /// The anchors of a page that a person wrote or edited, at a commit or else in the working tree,
    /// with what its writer should know.
    fn moor(&self, page: &Page, commit: Option<&str>) -> Result<(Vec<Anchor>, Vec<String>)>;
    /// Keeps the source of anchors that go into a file, since git may never come to have it.
    fn keep_sources(&self, anchors: &[Anchor]);
}

/// How a note stands against some code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    /// Its code is as it was.
    Holds,
    /// Its code has changed, seemingly without touching what it says.
    Incidental,
    /// It is suspect or contradicted.
    Alarm,
    /// It has no code, or that cannot be read.
    Unknown,
}

/// The caller's working tree, for the length of one answer.
pub struct WorkingCopy {
    files: Arc<NoteFiles>,
    pub(super) code: Box<dyn CodeView>,
    state: Mutex<Option<Arc<State>>>,
    removed: OnceLock<Vec<String>>,
}

/// What the last look at the files found.
#[derive(Default)]
struct State {
    /// Whether the index has any file to speak of.
    is_in_use: bool,
    /// In order.
    ids: Vec<String>,
    /// Why the files could not be indexed.
    fault: Option<FileProblem>,
}

impl NoteFiles {
    /// Reads nothing yet. `user_home` is kept out of the files.
    pub fn new(tree: Tree, redact: bool, user_home: Option<PathBuf>) -> Arc<Self> {
        let revision = format!("{} {redact}", index::REVISION);
        let index = tree.index_file("notes", index::SCHEMA, &revision);
        let writers = tree.index_file("writers", index::SCHEMA, "");
        Arc::new(Self { tree, index, writers, redact, user_home })
    }

    /// Whether the working tree has the folder.
    pub fn exist(&self) -> bool {
        self.root().join(NOTES_FOLDER).symlink_metadata().is_ok()
    }

    /// Their index, for the work of embedding.
    pub fn index(&self) -> &IndexFile {
        &self.index
    }

    fn root(&self) -> &Path {
        self.tree.checkout().root()
    }
}

impl WorkingCopy {
    /// Reads nothing yet.
    pub fn new(files: Arc<NoteFiles>, code: Box<dyn CodeView>) -> Arc<Self> {
        Arc::new(Self { files, code, state: Mutex::default(), removed: OnceLock::new() })
    }

    /// Whether this answer has looked at any note file.
    pub fn was_read(&self) -> bool {
        self.state.lock().as_ref().is_some_and(|it| it.is_in_use || it.fault.is_some())
    }
}

impl Memory {
    /// The working copy, unless the caller has turned to another place since.
    pub(super) fn working_copy(&self) -> Option<&WorkingCopy> {
        let Place::Checkout(checkout) = &self.place else { return None };
        self.working_copy.as_deref().filter(|it| it.files.root() == checkout.root())
    }

    /// This memory without the files.
    fn store_only(&self) -> Self {
        Self { working_copy: None, ..self.clone() }
    }
}
