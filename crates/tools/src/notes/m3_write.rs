//! `memory_write`: M3's way to write a note.

use moorline_memory::namespaces::Metadata;
use moorline_memory::notes::{Draft, Kind, NoteText, Provenance, Scope, title_for};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::remember::{Stored, store};
use crate::arguments::{Name, Title, as_metadata, kept_as_metadata};
use crate::{Call, Result, Spec, Tool};

/// Save a note with M3's arguments. `type` picks the nearest kind and is kept as a tag; the other
/// arguments are kept as metadata. Prefer remember_note.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryWrite {
    /// An M3 type, such as decision, fact or procedure
    #[serde(rename = "type")]
    m3_type: Name,
    /// What is so, and why
    content: String,
    /// One line; by default the first of `content`
    title: Option<Title>,
    /// Anything else to keep
    #[serde(default)]
    metadata: Metadata,
    /// Whose data it is, for erasure
    user_id: Option<Name>,
    #[serde(flatten)]
    extras: Extras,
}

kept_as_metadata! {
    Extras {
        agent_id: Name, model_id: Name, change_agent: Name, importance: f64, source: Name,
        embed: bool, scope: Name, valid_from: Name, valid_to: Name, auto_classify: bool,
        conversation_id: Name, refresh_on: Name, refresh_reason: Title, variant: Name,
        embed_text: String,
    }
}

#[derive(Serialize)]
pub(super) struct Written {
    id: String,
    #[serde(flatten)]
    stored: Stored,
}

impl MemoryWrite {
    fn all_metadata(&self) -> Metadata {
        self.metadata.clone().into_iter().chain(as_metadata(&self.extras)).collect()
    }
}

impl Tool for MemoryWrite {
    const SPEC: Spec = Spec::writes("memory_write").rooted().uses_model();
    type Output = Written;

    fn check(&self, _: &Call) -> Result<()> {
        moorline_memory::limits::check_metadata("metadata", &self.all_metadata().into())
    }

    fn run(self, call: &Call) -> Result<Written> {
        let metadata = self.all_metadata();
        let title = self
            .title
            .map_or_else(|| title_for(&self.content, call.service.options.redact), String::from);
        let kind = Kind::nearest_to_m3_type(&self.m3_type);
        let tags = vec![self.m3_type.to_lowercase()];
        let draft = Draft {
            text: NoteText { tags, metadata, ..NoteText::new(title, self.content, kind) },
            scope: Scope::Project,
            provenance: Provenance::Agent,
            user_id: self.user_id.map(String::from),
            supersedes: Vec::new(),
        };
        let stored = store(call, draft)?;
        Ok(Written { id: stored.item.item_id.clone(), stored })
    }
}
