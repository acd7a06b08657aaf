//! `check_docs`.

use moorline_memory::quote;
use moorline_pages::{Query, Report};
use moorline_tree::{canonical, is_within, relative_path};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Count, LocalPath, Name};
use crate::results::Success;
use crate::{Call, Error, Result, Spec, Tool};

/// Find what is no longer true in the instruction files, docs and notes: paths, links, symbols,
/// commands and values that were right when git says they were written.
#[derive(Deserialize, JsonSchema)]
pub(super) struct CheckDocs {
    /// Pages or folders; default all, and the notes
    #[serde(default)]
    paths: Vec<LocalPath>,
    /// Add what is only suspect
    #[serde(default)]
    all: bool,
    /// A git revision: only what the work since then broke
    base: Option<Name>,
    /// Add what the baseline file accepts
    #[serde(default)]
    no_baseline: bool,
    /// The most findings
    #[serde(default)]
    limit: Count<30, 1_000_000>,
}

#[derive(Serialize, Deserialize)]
pub struct Checked {
    pub status: Success,
    #[serde(flatten)]
    pub report: Report,
    /// How many findings there are, whatever the limit.
    pub total: usize,
}

impl Tool for CheckDocs {
    const SPEC: Spec = Spec::reads("check_docs").rooted().local_only();
    type Output = Checked;

    fn check(&self, call: &Call) -> Result<()> {
        call.require_workspace().map(drop)
    }

    fn run(self, call: &Call) -> Result<Checked> {
        let paths =
            self.paths.iter().map(|it| page_path(call, &it.0)).collect::<Result<Vec<_>>>()?;
        let base = self.base.as_deref().map(str::trim);
        let query =
            Query { paths: &paths, all: self.all, base, without_baseline: self.no_baseline };
        let mut report = check(call, query)?;
        let total = report.findings.len();
        report.findings.truncate(self.limit.0);
        report.unchecked.truncate(self.limit.0);
        Ok(Checked { status: Success::Ok, report, total })
    }
}

/// The pages and the notes. It creates no store.
pub(super) fn check(call: &Call, query: Query<'_>) -> Result<Report> {
    let pages = call.pages()?;
    let mut report = pages.check(query)?;
    if call.has_store() {
        pages.check_notes(&call.moored_notes()?, query, &mut report)?;
    }
    Ok(report)
}

/// From the project's root, or for a client's memory, whole.
fn page_path(call: &Call, given: &str) -> Result<String> {
    let workspace = call.require_workspace()?;
    let root = workspace.tree.checkout().root();
    let refuse = |problem| Error::invalid(format!("`paths` has {}, which {problem}", quote(given)));
    let real = canonical(&root.join(given)).map_err(|_| refuse("does not exist"))?;
    if let Some(path) = relative_path(root, &real) {
        return Ok(path);
    }
    let (path, memories) = (real.to_string_lossy(), workspace.tree.docs().client_memory());
    let is_memory = memories.snapshot(&call.deadline)?.keys().any(|it| is_within(it, &path));
    is_memory.then(|| path.into_owned()).ok_or_else(|| refuse("is not in the project"))
}
