//! How notes and Markdown blocks look in a result.

mod summaries;

use moorline_memory::links::Link;
use moorline_memory::namespaces::Metadata;
use moorline_memory::notes::{Kind, Note, Provenance, Scope, Status, Tier};
use moorline_store::Time;
use moorline_tree::Block;
use serde::Serialize;
pub(crate) use summaries::{Room, summarise};

use crate::anchors::Freshness;

const LINKS_IN_A_LIST: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SourceKind {
    MemoryNote,
    Markdown,
}

/// A note or a block. A list shows a summary of its text, and `hydrate` all of it.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Item {
    pub(crate) item_id: String,
    pub(crate) source_kind: SourceKind,
    pub(crate) scope: Scope,
    pub(crate) title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) compressed_summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) score: Option<f64>,
    pub(crate) tier: Tier,
    pub(crate) updated_at: Time,
    #[serde(flatten)]
    pub(crate) note: Option<NoteKeys>,
    #[serde(flatten)]
    block: Option<BlockKeys>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) explain: Option<Lanes>,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct NoteKeys {
    pub(crate) note_kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    note_status: Option<Status>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    provenance: Provenance,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) pinned: bool,
    /// Where a handoff was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) branch: Option<String>,
    /// A handoff that was left for another worktree and branch than the reader's.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) other_worktree: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    relations: Vec<Relation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    freshness: Option<Freshness>,
    #[serde(flatten)]
    details: Option<Details>,
}

#[derive(Debug, Clone, Serialize)]
struct Details {
    version: u32,
    created_at: Time,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    source_refs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    user_id: Option<String>,
    #[serde(skip_serializing_if = "Metadata::is_empty")]
    metadata: Metadata,
    #[serde(skip_serializing_if = "Option::is_none")]
    deprecated_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deprecation_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    superseded_by: Option<Successor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    promoted_from: Option<Promotion>,
}

#[derive(Debug, Clone, Serialize)]
struct Successor {
    note_id: String,
}

#[derive(Debug, Clone, Serialize)]
struct Promotion {
    scope: Scope,
    project_id: String,
    note_id: String,
}

#[derive(Debug, Clone, Serialize)]
struct Relation {
    source: String,
    target: String,
    #[serde(rename = "type")]
    relation: String,
}

#[derive(Debug, Clone, Serialize)]
struct BlockKeys {
    source_path: String,
    heading_path: Vec<String>,
    line_start: u32,
    line_end: u32,
}

/// Where each lane ranked an item, from 1; `null` where it did not.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Lanes {
    pub(crate) keyword_rank: Option<usize>,
    pub(crate) dense_rank: Option<usize>,
    pub(crate) similarity: Option<f64>,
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
                pinned: note.pinned,
                branch: note.origin.branch.clone().filter(|_| text.kind == Kind::Handoff),
                other_worktree: false,
                relations: Vec::new(),
                freshness: None,
                details: None,
            }),
            block: None,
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
            }),
            explain: None,
        }
    }

    pub(crate) fn with_freshness(mut self, freshness: Option<Freshness>) -> Self {
        if let Some(keys) = &mut self.note {
            keys.freshness = freshness;
        }
        self
    }

    pub(crate) fn freshness(&self) -> Option<&Freshness> {
        self.note.as_ref()?.freshness.as_ref()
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
