//! How notes and Markdown blocks look in a result.

mod commit;
mod episode;
mod summaries;

use commit::CommitKeys;
pub(crate) use episode::EPISODE;
use moorline_memory::links::Link;
use moorline_memory::namespaces::Metadata;
use moorline_memory::notes::{Kind, Note, Provenance, Scope, Status, Tier};
use moorline_moored::{Freshness, Judged, MooredNotes};
use moorline_store::Time;
use moorline_tree::Block;
use serde::{Deserialize, Serialize};
pub(crate) use summaries::{Budget, summarise};

use crate::{Call, Result};

const LINKS_IN_A_LIST: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    MemoryNote,
    Markdown,
    Commit,
    Episode,
}

/// A note or a block. A list shows a summary of its text, and `hydrate` all of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Item {
    pub item_id: String,
    pub source_kind: SourceKind,
    pub scope: Scope,
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compressed_summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    pub tier: Tier,
    pub updated_at: Time,
    #[serde(flatten)]
    pub note: Option<NoteKeys>,
    #[serde(flatten)]
    pub block: Option<BlockKeys>,
    #[serde(flatten)]
    pub commit: Option<CommitKeys>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explain: Option<Lanes>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NoteKeys {
    pub note_kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note_status: Option<Status>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    pub provenance: Provenance,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// Whether it is a file of the repository, and so whatever its committers wrote.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    /// That file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// What has become of it elsewhere, if it is shown as it was before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_form: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// Where a handoff was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// A handoff that was left for another worktree and branch than the reader's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub other_worktree: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub relations: Vec<Relation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub freshness: Option<Freshness>,
    #[serde(flatten)]
    pub details: Option<Details>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Details {
    pub version: u32,
    pub created_at: Time,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub source_refs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_id: Option<String>,
    #[serde(default, skip_serializing_if = "Metadata::is_empty")]
    pub metadata: Metadata,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deprecated_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deprecation_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<Successor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promoted_from: Option<Promotion>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Successor {
    pub note_id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Promotion {
    pub scope: Scope,
    pub project_id: String,
    pub note_id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Relation {
    pub source: String,
    pub target: String,
    #[serde(rename = "type")]
    pub relation: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BlockKeys {
    pub source_path: String,
    pub heading_path: Vec<String>,
    pub line_start: u32,
    pub line_end: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub freshness: Option<Freshness>,
}

/// Where each lane ranked an item, from 1; `null` where it did not.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lanes {
    pub keyword_rank: Option<usize>,
    pub dense_rank: Option<usize>,
    pub similarity: Option<f64>,
}

/// The label of a note that is shown as it was before a correction.
pub(crate) fn earlier_form(note: &Note) -> Option<String> {
    note.here.correction.map(|it| format!("{it} since, for code that this checkout does not have"))
}

/// Judged notes as a list shows them.
pub(crate) fn list(notes: impl IntoIterator<Item = Judged>, budget: Budget) -> Vec<Item> {
    let listed = notes.into_iter().map(|Judged { note, freshness }| {
        (Item::of_note(&note).with_freshness(freshness.map(Freshness::brief)), note.text.content)
    });
    summarise(listed.collect(), "", budget)
}

/// The notes that go with an answer about code. Looking for them creates no store.
pub(crate) fn list_in_passing(
    call: &Call,
    find: impl FnOnce(&MooredNotes) -> Result<Vec<Judged>>,
) -> Result<Vec<Item>> {
    let found = call.existing_notes()?.map(|notes| find(&notes)).transpose()?.unwrap_or_default();
    Ok(list(found, Budget::default()))
}

impl Item {
    /// A note as a list shows it.
    pub(crate) fn of_note(note: &Note) -> Self {
        let text = &note.text;
        Self {
            item_id: note.id.clone(),
            source_kind: SourceKind::MemoryNote,
            scope: note.scope,
            title: text.title.clone(),
            compressed_summary: None,
            content: None,
            score: None,
            tier: text.tier,
            updated_at: note.updated_at,
            note: Some(NoteKeys {
                note_kind: text.kind,
                note_status: (note.status != Status::Active).then_some(note.status),
                tags: text.tags.clone(),
                provenance: note.origin.provenance,
                author: note.origin.author.clone(),
                shared: note.here.file.is_some(),
                origin: note.here.file.clone(),
                earlier_form: earlier_form(note),
                pinned: note.pinned,
                branch: note.origin.branch.clone().filter(|_| text.kind == Kind::Handoff),
                other_worktree: false,
                relations: Vec::new(),
                freshness: None,
                details: None,
            }),
            block: None,
            commit: None,
            explain: None,
        }
    }

    /// A note with everything but its text, which its writer already has.
    pub(crate) fn detailed(note: &Note) -> Self {
        let mut item = Self::of_note(note);
        let promoted = note.scope == Scope::Global && !note.project.is_empty();
        let details = Details {
            version: note.version,
            created_at: note.created_at,
            source_refs: note.text.source_refs.clone(),
            user_id: note.origin.user_id.clone(),
            metadata: note.text.metadata.clone(),
            deprecated_at: (note.status != Status::Active).then_some(note.updated_at),
            deprecation_reason: note.reason.clone(),
            superseded_by: note.superseded_by.clone().map(|note_id| Successor { note_id }),
            promoted_from: promoted.then(|| Promotion {
                scope: Scope::Project,
                project_id: note.project.clone(),
                note_id: note.id.clone(),
            }),
        };
        if let Some(keys) = &mut item.note {
            (keys.note_status, keys.details) = (Some(note.status), Some(details));
        }
        item
    }

    /// A whole note.
    pub(crate) fn whole(note: &Note) -> Self {
        Self { content: Some(note.text.content.clone()), ..Self::detailed(note) }
    }

    /// A block as a list shows it.
    pub(crate) fn of_block(block: &Block) -> Self {
        Self {
            item_id: block.id.clone(),
            source_kind: SourceKind::Markdown,
            scope: Scope::Project,
            title: block.title.clone(),
            compressed_summary: None,
            content: None,
            score: None,
            tier: Tier::Reference,
            updated_at: Time(block.updated_at),
            note: None,
            block: Some(BlockKeys {
                source_path: block.path.clone(),
                heading_path: block.heading_path.clone(),
                line_start: block.line_start,
                line_end: block.line_end,
                freshness: None,
            }),
            commit: None,
            explain: None,
        }
    }

    pub(crate) fn with_freshness(mut self, freshness: Option<Freshness>) -> Self {
        if let Some(keys) = &mut self.note {
            keys.freshness = freshness;
        } else if let Some(keys) = &mut self.block {
            keys.freshness = freshness;
        }
        self
    }

    pub fn freshness(&self) -> Option<&Freshness> {
        let of_block = || self.block.as_ref()?.freshness.as_ref();
        self.note.as_ref().map_or_else(of_block, |it| it.freshness.as_ref())
    }

    pub(crate) fn with_links(mut self, links: Vec<Link>) -> Self {
        if let Some(keys) = &mut self.note {
            let most = if keys.details.is_some() { usize::MAX } else { LINKS_IN_A_LIST };
            let brief =
                |Link { source, target, relation, .. }| Relation { source, target, relation };
            keys.relations = links.into_iter().take(most).map(brief).collect();
        }
        self
    }
}
