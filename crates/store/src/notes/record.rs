//! A note, as it is stored and exported.

use serde::{Deserialize, Serialize};

use super::{Anchor, Event, Kind, Provenance, Scope, Status, Tier};
use crate::Time;
use crate::entries::Metadata;

/// One state of a note. Every change makes a new one and keeps the old in the note's history.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// The same in every state.
    pub id: String,
    /// The project that it was written in; empty if there was none. Promotion keeps it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub project: String,
    /// Who sees it.
    pub scope: Scope,
    /// Whether it is still believed.
    pub status: Status,
    /// What it says.
    pub text: NoteText,
    /// Who wrote it, and where.
    pub origin: Origin,
    /// Whether every session starts with it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// The note that replaced it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    /// Why it was retired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// When the addressee of a handoff acknowledged it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_at: Option<Time>,
    /// Counts the changes of `text`, from 1.
    pub version: u32,
    /// Counts all changes, from 1.
    pub revision: u32,
    /// When it was first written.
    pub created_at: Time,
    /// When its text or status last changed.
    pub updated_at: Time,
    /// A later place in lists than `updated_at`, which 0.1.0 stored when the clock had gone back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub listed_at: Option<Time>,
    /// The change that led to this state.
    pub change: Change,
    /// What it said, or the notes that it replaced did, before their code changed in some checkout.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_forms: Vec<EarlierForm>,
    /// What is so only in the reader's checkout.
    #[serde(skip)]
    pub here: Here,
}

/// Words that were corrected because their code had changed. They hold where it has not.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct EarlierForm {
    /// The note whose history has them.
    pub note: String,
    /// A digest of the words and their code.
    pub digest: String,
    /// Where that code was.
    pub paths: Vec<String>,
    /// Whether the change seemed not to touch the words, so that they may have been a mistake.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_incidental: bool,
}

/// How a note comes to be seen in one checkout.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Here {
    /// The file that a shared note is read from, from the project's root.
    pub file: Option<String>,
    /// Whether a shallow clone lacks the commit that its file should be moored at.
    pub is_undated: bool,
    /// For an earlier form: the change that this checkout lacks the code for.
    pub correction: Option<Event>,
}

/// The part of a note that a version is a version of.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NoteText {
    /// One line.
    pub title: String,
    /// The knowledge.
    pub content: String,
    /// What sort of knowledge.
    pub kind: Kind,
    /// How long it is meant to matter.
    pub tier: Tier,
    /// Labels, in the case they were given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Paths and URIs that it rests on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub source_refs: Vec<String>,
    /// Whatever else its writer attached.
    #[serde(default, skip_serializing_if = "Metadata::is_empty")]
    pub metadata: Metadata,
    /// The code that it is about. A confirmation adds to these without making a new version.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<Anchor>,
}

/// Who wrote a note, and where.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// Where the knowledge came from.
    pub provenance: Provenance,
    /// The team member whose token wrote it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// The person whose data it is, for export and erasure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_id: Option<String>,
    /// The branch that was checked out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The root of the working tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worktree: Option<String>,
}

/// One change to a note.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// What happened.
    pub event: Event,
    /// When.
    pub at: Time,
    /// The team member who did it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
}

impl NoteText {
    /// A text with nothing attached, in its kind's usual tier.
    pub fn new(title: String, content: String, kind: Kind) -> Self {
        let (tags, source_refs, metadata, anchors) = Default::default();
        Self {
            title,
            content,
            kind,
            tier: kind.default_tier(),
            tags,
            source_refs,
            metadata,
            anchors,
        }
    }

    /// Whether it has this tag, in any case.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own.to_lowercase() == tag.to_lowercase())
    }
}

impl Note {
    /// The first state of a note. Without a project it is global.
    pub fn new(id: String, project: String, text: NoteText, origin: Origin, at: Time) -> Self {
        Self {
            id,
            scope: if project.is_empty() { Scope::Global } else { Scope::Project },
            project,
            status: Status::Active,
            change: Change { event: Event::Created, at, by: origin.author.clone() },
            text,
            origin,
            pinned: false,
            superseded_by: None,
            reason: None,
            read_at: None,
            version: 1,
            revision: 1,
            created_at: at,
            updated_at: at,
            listed_at: None,
            earlier_forms: Vec::new(),
            here: Here::default(),
        }
    }

    /// What lists are ordered by, before the id.
    pub fn position(&self) -> Time {
        self.listed_at.map_or(self.updated_at, |listed_at| listed_at.max(self.updated_at))
    }

    /// The URI by which links name it.
    pub fn uri(&self) -> String {
        format!("note://{}", self.id)
    }

    /// Narrows the search for an exact repeat to a few rows.
    pub(super) fn digest(&self) -> i64 {
        let mut hasher = blake3::Hasher::new();
        hasher.update(self.text.title.as_bytes()).update(self.text.content.as_bytes());
        let mut first = [0; 8];
        hasher.finalize_xof().fill(&mut first);
        i64::from_le_bytes(first)
    }
}
