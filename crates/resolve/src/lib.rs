//! One file's references to edges across a project.
//!
//! One evaluator serves every language: it works out what each expression of a [`FileRecord`] stands for,
//! following scopes, imports, declared types and inheritance into other files as it needs them. A language adds
//! only the rules that say where an import leads.
//!
//! Each file is resolved with an evaluator of its own, and threads share nothing but loaded files. Some work is
//! done twice that way, but a result never depends on what was resolved before it.

mod edges;
mod evaluate;
mod interface;
mod languages;
mod libraries;
mod paths;
mod project;
mod resolution;
mod view;
mod words;

use moorline_syntax::FileRecord;

pub use interface::disturbed_by_edit;
pub use languages::{has_constructors, is_resolved, steers_imports};
pub use project::{FileId, FileList, Probe, Project, is_manifest};
pub use resolution::{
    Edge, Evidence, Lead, Reason, Relation, Resolution, Subject, SymbolRef, Target, Unresolved,
};

use evaluate::{Evaluator, Source};
use view::{Loaded, View};

/// Rises whenever the same files would give other edges.
pub const VERSION: u32 = 2;

/// Resolves the files of one state of a project, from any number of threads.
///
/// It keeps the records that it loads. Make a new one after any file changes.
pub struct Resolver<'p> {
    loaded: Loaded<'p>,
}

impl<'p> Resolver<'p> {
    /// A resolver that has loaded nothing yet.
    pub fn new(files: &'p FileList, project: &'p dyn Project) -> Self {
        Self { loaded: Loaded::new(files, project) }
    }

    /// The record that the resolver uses for a file, in which an edge's symbols can be looked up.
    pub fn record(&self, file: FileId) -> Option<&FileRecord> {
        self.loaded.record(file)
    }

    /// The edges that start in `file`. A configuration file, or one without a record, has none.
    pub fn resolve(&self, file: FileId) -> Resolution {
        let Some(record) = self.record(file) else { return Resolution::default() };
        let Some(rules) = languages::rules(record.language) else {
            return Resolution::by_name(record);
        };
        let view = View::new(&self.loaded);
        let found = edges::collect(Evaluator::new(&view, rules, Source { id: file, record }));
        Resolution { consulted: view.into_probes(), ..found }
    }
}
