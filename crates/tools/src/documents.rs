//! `index_paths`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::LocalPath;
use crate::results::{Problems, Success};
use crate::{Call, Entry, Result, RunsOn, Spec, Tool};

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

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Incremental,
    Full,
}

#[derive(Serialize, Deserialize)]
pub struct Indexed {
    pub status: Success,
    pub mode: Mode,
    pub indexed_files: u64,
    pub changed_files: u64,
    pub skipped_files: u64,
    pub deleted_files: u64,
    pub block_count: u64,
    #[serde(flatten)]
    pub problems: Problems,
    pub pending_embeddings: u64,
}

impl Tool for IndexPaths {
    const SPEC: Spec = Spec::writes("index_paths").runs_on(RunsOn::Machine).rooted().local_only();
    type Output = Indexed;

    fn check(&self, call: &Call) -> Result<()> {
        call.require_workspace().map(drop)
    }

    fn run(self, call: &Call) -> Result<Indexed> {
        let paths: Vec<PathBuf> = self.paths.into_iter().map(|path| path.0.into()).collect();
        let mode = self.mode.unwrap_or(Mode::Incremental);
        let extent = match mode {
            Mode::Full => moorline_tree::Mode::Full,
            Mode::Incremental => moorline_tree::Mode::Incremental,
        };
        let workspace = call.require_workspace()?;
        let docs = workspace.tree.docs();
        let report =
            docs.index_paths(&paths, extent, &call.deadline, &call.reporter("Indexing Markdown"))?;
        Ok(Indexed {
            status: Success::Ok,
            mode,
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
