//! `lint_knowledge_base`.

use std::path::Path;

use moorline_formats::markdown::is_markdown;
use moorline_memory::notes::Doubts;
use moorline_memory::quote;
use moorline_store::Time;
use moorline_tree::lint::{Faults, lint};
use moorline_tree::{Checkout, ContentHash, Files, MARKDOWN_BYTES, Selection, Snapshot};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::anchors::{Detail, Freshness, Judged};
use crate::arguments::{Count, LocalPath};
use crate::notes::view::{Success, rounded};
use crate::{Call, Entry, Error, Result, Spec, Tool};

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
struct Root {
    root_id: String,
    /// From the project's root.
    path: String,
    file_count: usize,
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

#[derive(Serialize)]
struct Issue {
    #[serde(flatten)]
    finding: Finding,
    severity: Severity,
    message: String,
    #[serde(flatten)]
    root: Option<RootName>,
}

#[derive(Serialize)]
struct RootName {
    root_id: String,
    root_path: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Severity {
    High,
    Medium,
    Low,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Finding {
    StaleNote {
        note_id: String,
        title: String,
        freshness: Option<Freshness>,
    },
    NearDuplicateNotes {
        note_ids: [String; 2],
        titles: [String; 2],
        similarity: f64,
    },
    BrokenLink {
        source_path: String,
        target_path: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        line: Option<u32>,
    },
    StaleEpisodicNote {
        note_id: String,
        title: String,
        age_days: i64,
    },
    DuplicateTitle {
        title_key: String,
        source_paths: Vec<String>,
    },
    OrphanCandidate {
        source_path: String,
    },
}

impl Finding {
    fn into_issue(self, roots: &[Root]) -> Issue {
        let (severity, message, path) = match &self {
            Self::StaleNote { .. } => {
                (Severity::High, "The code that it is about has changed.".to_owned(), None)
            }
            Self::NearDuplicateNotes { .. } => {
                let message =
                    "These repeat or contradict each other; retire one with deprecate_note.";
                (Severity::Medium, message.to_owned(), None)
            }
            Self::BrokenLink { source_path, target_path, line } => {
                let message = format!("{} does not exist.", quote(target_path));
                (Severity::Medium, message, line.map(|_| source_path))
            }
            Self::StaleEpisodicNote { age_days, .. } => {
                let message =
                    format!("{age_days} days old; if that work is over, use deprecate_note.");
                (Severity::Low, message, None)
            }
            Self::DuplicateTitle { source_paths, .. } => {
                let message = format!("{} files have this title.", source_paths.len());
                (Severity::Low, message, source_paths.first())
            }
            Self::OrphanCandidate { source_path } => {
                (Severity::Low, "No link leads to it or from it.".to_owned(), Some(source_path))
            }
        };
        let root = path.and_then(|path| roots.iter().find(|root| holds(&root.path, path)));
        let root =
            root.map(|it| RootName { root_id: it.root_id.clone(), root_path: it.path.clone() });
        Issue { finding: self, severity, message, root }
    }
}

impl Tool for LintKnowledgeBase {
    const SPEC: Spec = Spec::reads("lint_knowledge_base").rooted().uses_model();
    type Output = Linted;

    fn check(&self, call: &Call) -> Result<()> {
        self.starts(call).map(drop)
    }

    fn run(self, call: &Call) -> Result<Linted> {
        let (mut roots, mut faults, mut file_count) = (Vec::new(), Faults::default(), 0);
        if let Some(checkout) = call.checkout() {
            let starts = self.starts(call)?;
            let files =
                markdown_files(call, checkout, if self.paths.is_empty() { &[] } else { &starts })?;
            let wanted = |path: &str| starts.iter().any(|start| holds(start, path));
            faults = lint(checkout.root(), &files, wanted, &call.deadline)?;
            file_count = files.keys().filter(|path| wanted(path)).count();
            roots.extend(starts.iter().map(|start| Root {
                root_id: format!("mdroot-{}", ContentHash::of([start]).hex(8)),
                path: start.clone(),
                file_count: files.keys().filter(|path| holds(start, path)).count(),
            }));
        }
        let memory = call.memory()?;
        let (doubts, stale) = (memory.doubt_notes()?, stale_notes(call)?);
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

impl LintKnowledgeBase {
    /// The paths to check, from the project's root, which is `.`.
    fn starts(&self, call: &Call) -> Result<Vec<String>> {
        if self.paths.is_empty() {
            return Ok(vec![".".to_owned()]);
        }
        let root = call.checkout().map_or(Path::new(""), Checkout::root);
        call.require_workspace()?;
        let start = |path: &LocalPath| {
            let real = moorline_tree::canonical(&root.join(&path.0)).ok();
            let start = real.and_then(|real| moorline_tree::relative_path(root, &real));
            start.map(|start| if start.is_empty() { ".".to_owned() } else { start }).ok_or_else(
                || {
                    Error::invalid(format!(
                        "`paths` has {}, which is not in the project",
                        quote(&path.0)
                    ))
                },
            )
        };
        self.paths.iter().map(start).collect()
    }
}

/// What is indexed, and what was asked for even if git ignores it.
fn markdown_files(call: &Call, checkout: &Checkout, starts: &[String]) -> Result<Snapshot> {
    let indexed =
        call.require_workspace()?.tree.docs().read(&call.deadline, |it| Ok(it.files().clone()))?;
    let mut files = (*indexed).clone();
    let options = &call.service.options;
    let unwatched = moorline_tree::Options { watch: false, ..options.tree.clone() };
    let selection = Selection { wants: is_markdown, max_bytes: MARKDOWN_BYTES };
    for start in starts {
        let start = if start == "." { "" } else { start };
        let walker = Files::new(checkout, start, selection, &options.home, &unwatched);
        files.extend((*walker.snapshot(&call.deadline)?).clone());
    }
    Ok(files.into())
}

fn holds(start: &str, path: &str) -> bool {
    start == "." || Path::new(path).starts_with(start)
}

fn stale_notes(call: &Call) -> Result<Vec<Finding>> {
    let surveyor = call.surveyor()?;
    let (stale, _) = surveyor.stale((usize::MAX, None), &[], |_| Ok(true))?;
    let finding = |Judged { note, verdicts }| Finding::StaleNote {
        freshness: surveyor.present(&note, verdicts, Detail::Brief),
        note_id: note.id,
        title: note.text.title,
    };
    Ok(stale.items.into_iter().map(finding).collect())
}

fn of_notes(doubts: Doubts) -> impl Iterator<Item = Finding> {
    let twins =
        doubts.twins.into_iter().map(|([one, other], similarity)| Finding::NearDuplicateNotes {
            note_ids: [one.id, other.id],
            titles: [one.title, other.title],
            similarity: rounded(similarity),
        });
    let links = doubts.broken_links.into_iter().map(|(link, missing)| Finding::BrokenLink {
        source_path: if link.source == missing { link.target } else { link.source },
        target_path: missing,
        line: None,
    });
    let episodes = doubts.old_episodes.into_iter().map(|(note, age_days)| {
        Finding::StaleEpisodicNote { note_id: note.id, title: note.title, age_days }
    });
    twins.chain(links).chain(episodes)
}

fn of_markdown(faults: Faults) -> impl Iterator<Item = Finding> {
    let links = faults.broken_links.into_iter().map(|(source_path, link)| Finding::BrokenLink {
        source_path,
        target_path: link.target,
        line: Some(link.line),
    });
    let titles = (faults.duplicate_titles.into_iter())
        .map(|(title_key, source_paths)| Finding::DuplicateTitle { title_key, source_paths });
    let orphans =
        faults.orphans.into_iter().map(|source_path| Finding::OrphanCandidate { source_path });
    links.chain(titles).chain(orphans)
}
