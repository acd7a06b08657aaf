//! `lint_knowledge_base`.

mod issues;
mod markdown;

use issues::{Issue, of_markdown, of_notes, stale_notes};
use markdown::{Checked, Root};
use moorline_store::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Count, LocalPath};
use crate::results::Success;
use crate::{Call, Entry, Result, Spec, Tool};

pub(crate) fn tools() -> Vec<Entry> {
    vec![Entry::of::<LintKnowledgeBase>()]
}

/// Find what wants tidying: notes whose code changed, notes that repeat or contradict each other,
/// broken links, old handoffs, and Markdown with no links or with a repeated title. Changes nothing.
#[derive(Deserialize, JsonSchema)]
struct LintKnowledgeBase {
    /// The Markdown files or folders to check; default the project
    #[serde(default)]
    paths: Vec<LocalPath>,
    /// The most issues to list; the summary counts all
    #[serde(default)]
    max_issues: Count<200, 1000>,
}

#[derive(Serialize)]
struct Linted {
    status: Success,
    checked_at: Time,
    max_issues: usize,
    truncated: bool,
    roots: Vec<Root>,
    summary: Summary,
    issues: Vec<Issue>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

#[derive(Serialize)]
struct Summary {
    root_count: usize,
    markdown_configured: bool,
    file_count: usize,
    issue_count: usize,
    broken_link_count: usize,
    orphan_candidate_count: usize,
    duplicate_title_count: usize,
    stale_episodic_note_count: usize,
    near_duplicate_note_count: usize,
    stale_note_count: usize,
}

impl Tool for LintKnowledgeBase {
    const SPEC: Spec = Spec::reads("lint_knowledge_base").rooted().uses_model();
    type Output = Linted;

    fn check(&self, call: &Call) -> Result<()> {
        markdown::within_project(call, &self.paths).map(drop)
    }

    fn run(self, call: &Call) -> Result<Linted> {
        let Checked { roots, file_count, faults } = markdown::check(call, &self.paths)?;
        let memory = call.memory()?;
        let (doubts, stale) = (memory.notes().doubts()?, stale_notes(call)?);
        let mut summary = Summary {
            root_count: roots.len(),
            markdown_configured: !roots.is_empty(),
            file_count,
            issue_count: 0,
            broken_link_count: faults.broken_links.len() + doubts.broken_links.len(),
            orphan_candidate_count: faults.orphans.len(),
            duplicate_title_count: faults.duplicate_titles.len(),
            stale_episodic_note_count: doubts.old_episodes.len(),
            near_duplicate_note_count: doubts.twins.len(),
            stale_note_count: stale.len(),
        };
        let findings = stale.into_iter().chain(of_notes(doubts)).chain(of_markdown(faults));
        let mut issues: Vec<Issue> = findings.map(|it| it.into_issue(&roots)).collect();
        issues.sort_by_key(|issue| issue.severity);
        summary.issue_count = issues.len();
        issues.truncate(self.max_issues.0);

        let mut degraded = Vec::new();
        if memory.read(|tx| Ok(memory.store.index.pending(tx)?))? > 0 {
            degraded.push("notes that have no vector yet are compared by their words only".into());
        } else if memory.dimensions() > 0 {
            degraded = memory.why_unembedded();
        }
        Ok(Linted {
            status: Success::Ok,
            checked_at: Time::now(),
            max_issues: self.max_issues.0,
            truncated: issues.len() < summary.issue_count,
            roots,
            summary,
            issues,
            degraded,
        })
    }
}
