//! What lint can find, and how each finding is worded.

use moorline_memory::notes::Doubts;
use moorline_memory::quote;
use moorline_moored::review::Query;
use moorline_moored::{Freshness, Judged};
use moorline_tree::lint::Faults;
use serde::Serialize;

use super::markdown::{Root, holds};
use crate::results::rounded;
use crate::{Call, Result};

#[derive(Serialize)]
pub(super) struct Issue {
    #[serde(flatten)]
    finding: Finding,
    pub(super) severity: Severity,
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
pub(super) enum Severity {
    High,
    Medium,
    Low,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Finding {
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
    pub(super) fn into_issue(self, roots: &[Root]) -> Issue {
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

pub(super) fn stale_notes(call: &Call) -> Result<Vec<Finding>> {
    let review = call.moored_notes()?.review(Query::ALL)?;
    let finding = |Judged { note, freshness }| Finding::StaleNote {
        freshness: freshness.map(Freshness::brief),
        note_id: note.id,
        title: note.text.title,
    };
    Ok(review.stale.into_iter().map(finding).collect())
}

pub(super) fn of_notes(doubts: Doubts) -> impl Iterator<Item = Finding> {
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

pub(super) fn of_markdown(faults: Faults) -> impl Iterator<Item = Finding> {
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
