//! `memory_write` and `memory_supersede`.

use moorline_memory::namespaces::Metadata;
use moorline_memory::notes::{Draft, Kind, NoteText, Provenance, Scope, title_for};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::change::Done;
use super::record::{columns, m3_type};
use crate::arguments::{Name, Title, as_metadata, kept_as_metadata};
use crate::notes::remember::{Stored, store};
use crate::{Call, Error, Result, Spec, Tool};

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
    /// Keep it as a file, to commit
    shared: Option<bool>,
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
        let draft = Draft {
            text: NoteText { metadata, ..typed_text(&self.m3_type, title, self.content) },
            scope: Scope::Project,
            provenance: Provenance::Agent,
            user_id: self.user_id.map(String::from),
            supersedes: Vec::new(),
            shared: self.shared,
        };
        write(call, draft)
    }
}

fn typed_text(m3_type: &str, title: String, content: String) -> NoteText {
    NoteText {
        tags: vec![m3_type.to_lowercase()],
        ..NoteText::new(title, content, Kind::nearest_to_m3_type(m3_type))
    }
}

fn write(call: &Call, draft: Draft) -> Result<Written> {
    let stored = store(call, draft, &[])?;
    Ok(Written { id: stored.item.item_id.clone(), stored })
}

/// Replace a note with M3's arguments. Its type, title, importance, scope and owner carry over.
/// Prefer remember_note with `supersedes`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemorySupersede {
    /// The note to retire
    old_id: Name,
    /// The new note's text
    content: Option<String>,
    /// A note that replaces it, in place of `content`
    replacement_id: Option<Name>,
    /// An M3 type
    #[serde(rename = "type")]
    m3_type: Option<Name>,
    /// One line
    title: Option<Title>,
    /// Anything else to keep
    #[serde(default)]
    metadata: Metadata,
    /// Whose data it is, for erasure
    user_id: Option<Name>,
    #[serde(flatten)]
    extras: Extras,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Superseded {
    ByNew(Written),
    ByExisting(Done),
}

impl Tool for MemorySupersede {
    const SPEC: Spec = Spec::writes("memory_supersede").rooted().uses_model();
    type Output = Superseded;

    fn check(&self, _: &Call) -> Result<()> {
        if self.content.is_some() == self.replacement_id.is_some() {
            return Err(Error::invalid("give either `content` or `replacement_id`"));
        }
        moorline_memory::limits::check_metadata("metadata", &self.metadata.clone().into())
    }

    fn run(mut self, call: &Call) -> Result<Superseded> {
        let memory = call.memory()?;
        let Some(content) = self.content else {
            let revised =
                memory.notes().deprecate(&self.old_id, self.replacement_id.as_deref(), None)?;
            return Done::new(call, revised).map(Superseded::ByExisting);
        };
        let old = memory.notes().get(&self.old_id)?;
        // M3's default, -1, leaves it alone.
        self.extras.importance.take_if(|it| *it < 0.0);
        let carried = columns(&old)
            .into_iter()
            .filter(|(key, _)| ["importance", "scope", "agent_id"].contains(&key.as_str()));
        let metadata =
            self.metadata.into_iter().chain(carried).chain(as_metadata(&self.extras)).collect();
        let title = self.title.map_or_else(|| old.text.title.clone(), String::from);
        let text = match self.m3_type.filter(|it| !it.eq_ignore_ascii_case(&m3_type(&old))) {
            Some(other) => typed_text(&other, title, content),
            None => NoteText {
                tags: old.text.tags,
                tier: old.text.tier,
                ..NoteText::new(title, content, old.text.kind)
            },
        };
        let draft = Draft {
            text: NoteText { metadata, ..text },
            scope: old.scope,
            provenance: Provenance::Agent,
            user_id: self.user_id.map(String::from).or(old.origin.user_id),
            supersedes: vec![old.id],
            shared: None,
        };
        write(call, draft).map(Superseded::ByNew)
    }
}
