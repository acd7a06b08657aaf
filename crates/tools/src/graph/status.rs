//! `tmf_warm` and `tmf_status`.

use std::collections::BTreeMap;

use moorline_graph::{Refreshed, Relation, Status};
use moorline_memory::quote;
use moorline_tree::{FileProblem, canonical};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::{Coverage, Origin};
use crate::arguments::LocalPath;
use crate::results::{Skipped, rounded};
use crate::{Call, Error, Result, Spec, Tool};

/// The most files that a result names; its counts cover all.
const MOST_NAMED: usize = 50;

/// Index the code now, and count it by language and relation, naming files that were skipped or
/// have syntax errors. Seldom needed: tmf_context, tmf_retrieve and tmf_callers refresh by themselves.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfWarm {
    /// A path in the project; all of the project is indexed whichever it is
    path: Option<LocalPath>,
    /// full: read and resolve every file again
    mode: Option<Mode>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Incremental,
    Full,
}

/// What the code index holds, what share of the source it understands, and how far it lags behind
/// the working tree. Unlike tmf_warm, it refreshes nothing.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfStatus {}

#[derive(Serialize, Deserialize)]
pub struct Counts {
    /// `ok`, or `incomplete` while a refresh has something to do.
    pub status: String,
    pub warm_complete: bool,
    pub coverage: Coverage,
    pub files: u64,
    pub claims: u64,
    pub languages: BTreeMap<String, u64>,
    /// The share of the lines of source code whose symbols are known.
    pub understood: f64,
    /// The share whose calls are resolved too.
    pub resolved: f64,
    /// The files of source code that are only searched for words, by ending.
    pub unread: BTreeMap<String, u64>,
    pub edge_counts: BTreeMap<Relation, u64>,
    pub unresolved_calls: u64,
    #[serde(flatten)]
    pub work: Option<Work>,
    pub unindexed_files: u64,
    pub skipped_files: usize,
    pub skipped: Vec<Skipped>,
    pub syntax_errors: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    pub pending_embeddings: u64,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Serialize, Deserialize)]
pub struct Work {
    #[serde(rename = "changed_files")]
    pub changed: u64,
    #[serde(rename = "parsed_files")]
    pub parsed: u64,
    #[serde(rename = "deleted_files")]
    pub deleted: u64,
}

impl Tool for TmfWarm {
    const SPEC: Spec = super::spec("tmf_warm");
    type Output = Counts;

    fn check(&self, call: &Call) -> Result<()> {
        let workspace = call.require_workspace()?;
        let root = workspace.tree.checkout().root();
        match &self.path {
            Some(path)
                if !canonical(&root.join(&path.0)).is_ok_and(|real| real.starts_with(root)) =>
            {
                Err(Error::invalid(format!(
                    "`path` {} is nothing inside {}",
                    quote(path),
                    root.display()
                )))
            }
            _ => Ok(()),
        }
    }

    fn run(self, call: &Call) -> Result<Counts> {
        let (graph, progress) = (&call.require_workspace()?.graph, call.reporter("Indexing code"));
        let done = if self.mode == Some(Mode::Full) {
            graph.rebuild(&call.deadline, &progress)?
        } else {
            graph.refresh(&call.deadline, &progress)?
        };
        count(call, Some(done))
    }
}

impl Tool for TmfStatus {
    const SPEC: Spec = super::spec("tmf_status");
    type Output = Counts;

    fn check(&self, call: &Call) -> Result<()> {
        call.require_workspace().map(drop)
    }

    fn run(self, call: &Call) -> Result<Counts> {
        count(call, None)
    }
}

fn count(call: &Call, refreshed: Option<Refreshed>) -> Result<Counts> {
    #[allow(
        clippy::redundant_closure_for_method_calls,
        reason = "the method is tied to one lifetime"
    )]
    let status = call.read_graph(false, |reader| reader.status())?;
    let Status { files, is_complete, understood, .. } = status;
    let work = |done: Refreshed| Work {
        changed: done.changed_files,
        parsed: done.parsed_files,
        deleted: done.deleted_files,
    };
    Ok(Counts {
        status: if is_complete { "ok" } else { "incomplete" }.to_owned(),
        warm_complete: is_complete,
        coverage: Coverage::of(
            is_complete
                && files.skipped.is_empty()
                && files.warnings.is_empty()
                && understood.unread == 0,
        ),
        files: files.indexed,
        claims: status.claims,
        languages: status
            .languages
            .into_iter()
            .map(|(name, files)| (name.to_owned(), files))
            .collect(),
        understood: rounded(understood.parsed_share()),
        resolved: rounded(understood.resolved_share()),
        unread: understood.unread_files,
        edge_counts: status.edges,
        unresolved_calls: status.unresolved_calls,
        work: refreshed.map(work),
        unindexed_files: status.unindexed_files + status.unresolved_files,
        skipped_files: files.skipped.len(),
        truncated: files.skipped.len().max(files.warnings.len()) > MOST_NAMED,
        skipped: files
            .skipped
            .into_iter()
            .take(MOST_NAMED)
            .map(|FileProblem { path, reason }| Skipped { path, reason })
            .collect(),
        syntax_errors: files.warnings.into_iter().take(MOST_NAMED).map(|file| file.path).collect(),
        pending_embeddings: status.pending_embeddings,
        origin: Origin::of(call)?,
    })
}
