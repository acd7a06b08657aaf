//! `index_paths`.

use std::path::PathBuf;

use moorline_tree::FileProblem;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::LocalPath;
use crate::notes::view::Success;
use crate::{Call, Entry, Result, Spec, Tool};

/// The most files that a result names; its counts cover all.
const MOST_NAMED: usize = 50;

pub(crate) fn tools() -> Vec<Entry> {
    vec![Entry::of::<IndexPaths>()]
}

/// Index Markdown now, and keep it indexed. A git work tree's is indexed without being asked, so
/// this is for ignored folders, folders without git, and seeing what was skipped.
#[derive(Deserialize, JsonSchema)]
struct IndexPaths {
    /// Files or folders; default the project
    #[serde(default)]
    paths: Vec<LocalPath>,
    /// full: read every file again, and forget paths not named
    mode: Option<Mode>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Incremental,
    Full,
}

#[derive(Serialize)]
struct Indexed {
    status: Success,
    indexed_files: u64,
    changed_files: u64,
    skipped_files: u64,
    deleted_files: u64,
    block_count: u64,
    #[serde(flatten)]
    problems: Problems,
    pending_embeddings: u64,
}

/// The files that were skipped, or read in spite of a fault.
#[derive(Serialize)]
pub(crate) struct Problems {
    skipped: Vec<Skipped>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

impl Problems {
    pub(crate) fn new(skipped: Vec<FileProblem>, warnings: Vec<FileProblem>) -> Self {
        let named = |FileProblem { path, reason }| Skipped { path, reason };
        let worded = |FileProblem { path, reason }| format!("{path}: {reason}");
        Self {
            truncated: skipped.len().max(warnings.len()) > MOST_NAMED,
            skipped: skipped.into_iter().take(MOST_NAMED).map(named).collect(),
            warnings: warnings.into_iter().take(MOST_NAMED).map(worded).collect(),
        }
    }
}

#[derive(Serialize)]
struct Skipped {
    path: String,
    reason: String,
}

impl Tool for IndexPaths {
    const SPEC: Spec = Spec::writes("index_paths").rooted().local_only();
    type Output = Indexed;

    fn check(&self, call: &Call) -> Result<()> {
        call.require_workspace().map(drop)
    }

    fn run(self, call: &Call) -> Result<Indexed> {
        let paths: Vec<PathBuf> = self.paths.into_iter().map(|path| path.0.into()).collect();
        let mode = match self.mode {
            Some(Mode::Full) => moorline_tree::Mode::Full,
            Some(Mode::Incremental) | None => moorline_tree::Mode::Incremental,
        };
        let workspace = call.require_workspace()?;
        let docs = workspace.tree.docs();
        let report =
            docs.index_paths(&paths, mode, &call.deadline, &call.reporter("Indexing Markdown"))?;
        Ok(Indexed {
            status: Success::Ok,
            indexed_files: report.indexed_files,
            changed_files: report.changed_files,
            skipped_files: report.skipped_files,
            deleted_files: report.deleted_files,
            block_count: report.block_count,
            problems: Problems::new(report.skipped, report.warnings),
            pending_embeddings: docs.pending(&call.deadline)?,
        })
    }
}
