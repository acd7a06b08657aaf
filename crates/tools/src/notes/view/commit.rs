//! How a commit looks among the hits of a search.

use moorline_history::{Entry, Found, StillThere};
use moorline_memory::notes::{Scope, Tier};
use moorline_store::Time;
use serde::{Deserialize, Serialize};

use super::{Item, SourceKind};

const PATHS_IN_A_LIST: usize = 2;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CommitKeys {
    pub commit: String,
    pub paths: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more_paths: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub still_there: Option<StillThere>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reverted_by: Option<String>,
}

impl Item {
    /// A commit as a list shows it.
    pub(crate) fn of_commit(Found { entry, revert, still_there, .. }: &Found) -> Self {
        let mut item = Self::commit_with_paths(entry, PATHS_IN_A_LIST);
        if let Some(keys) = &mut item.commit {
            let revert = revert.as_ref().map(|it| &it.0).filter(|it| **it != entry.commit);
            keys.reverted_by = revert.map(|it| it.short_id().to_owned());
            keys.still_there = *still_there;
        }
        item
    }

    /// A whole commit.
    pub(crate) fn whole_commit(entry: &Entry) -> Self {
        let content = Some(entry.commit.message.body.clone());
        Self { content, ..Self::commit_with_paths(entry, usize::MAX) }
    }

    fn commit_with_paths(entry: &Entry, most: usize) -> Self {
        let paths: Vec<String> = entry.paths.iter().take(most).cloned().collect();
        Self {
            item_id: entry.item_id(),
            source_kind: SourceKind::Commit,
            scope: Scope::Project,
            title: entry.commit.message.subject.clone(),
            compressed_summary: None,
            content: None,
            score: None,
            tier: Tier::Reference,
            updated_at: Time(entry.commit.time * 1_000_000),
            note: None,
            block: None,
            commit: Some(CommitKeys {
                commit: entry.commit.short_id().to_owned(),
                more_paths: Some(entry.files as usize - paths.len()).filter(|it| *it > 0),
                paths,
                still_there: None,
                reverted_by: None,
            }),
            explain: None,
        }
    }
}
