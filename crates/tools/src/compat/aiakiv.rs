//! `save_memory`: AiAkiv's way to write a note.

use moorline_memory::namespaces::Metadata;
use moorline_memory::notes::{Draft, Kind, NoteText, Provenance, Scope};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::arguments::{self, Labels, Name, RawObject, Reader, Signature, Title};
use crate::notes::remember::{Stored, store};
use crate::{Call, Error, Result, Spec, Tool};

/// Save a note with AiAkiv's arguments. Prefer remember_note.
#[derive(Clone, Deserialize, JsonSchema)]
pub(super) struct SaveMemory {
    /// Becomes the title
    summary: Option<Title>,
    /// Their names become tags
    #[serde(default)]
    entities: Labels<Entity>,
    /// Labels to filter by
    #[serde(default)]
    tags: Labels,
    /// The note that this one follows
    prev_event_id: Option<Name>,
    /// Not needed: no text is refused for looking cut
    #[serde(rename = "allow_truncation_marker")]
    _allow_truncation_marker: Option<bool>,
    /// The whole call, in place of the other arguments
    payload: Option<RawObject>,
    /// What is so, and why; default the summary
    content: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Entity {
    /// What it is called
    name: Name,
    /// What sort of thing it is
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    sort: Option<Name>,
}

#[derive(Serialize)]
pub(super) struct Saved {
    event_id: String,
    #[serde(flatten)]
    stored: Stored,
}

impl SaveMemory {
    /// The call that is meant, and its summary.
    fn unwrapped(self) -> Result<(Self, String)> {
        let meant: Self = match self.payload {
            Some(RawObject(payload)) => {
                let mut fields = Signature::of::<Self>().fields;
                fields.retain(|it| it.name != "payload");
                arguments::deserialize(Reader { local: false }.arguments(&fields, payload)?)?
            }
            None => self,
        };
        let summary =
            meant.summary.clone().ok_or_else(|| Error::invalid("`summary` is required"))?;
        Ok((meant, summary.into()))
    }
}

impl Tool for SaveMemory {
    const SPEC: Spec = Spec::writes("save_memory").rooted().uses_model();
    type Output = Saved;

    fn check(&self, call: &Call) -> Result<()> {
        let earlier = self.clone().unwrapped()?.0.prev_event_id;
        earlier.map_or(Ok(()), |id| call.memory()?.notes().get(&id).map(drop))
    }

    fn run(self, call: &Call) -> Result<Saved> {
        let (meant, summary) = self.unwrapped()?;
        let (mut tags, entities) = (meant.tags.into_strings(), meant.entities.into_items());
        for Entity { name, .. } in &entities {
            if !tags.contains(&name.0) && tags.len() < moorline_memory::limits::LABELS {
                tags.push(name.0.clone());
            }
        }
        let kept = (!entities.is_empty()).then(|| ("entities".to_owned(), json!(entities)));
        let content = meant.content.unwrap_or_else(|| summary.clone());
        let draft = Draft {
            text: NoteText {
                tags,
                metadata: Metadata::from_iter(kept),
                ..NoteText::new(summary, content, Kind::Fact)
            },
            scope: Scope::Project,
            provenance: Provenance::Agent,
            user_id: None,
            supersedes: Vec::new(),
            shared: None,
        };
        let mut stored = store(call, draft, &[])?;
        let event_id = stored.item.item_id.clone();
        if let Some(earlier) = meant.prev_event_id.filter(|it| it.0 != event_id) {
            // The note is saved, so its id must reach the caller.
            let failure = super::m3::link(call, &event_id, &earlier, "follows").err();
            stored
                .warnings
                .extend(failure.map(|it| format!("it was not linked to `prev_event_id`: {it}")));
        }
        Ok(Saved { event_id, stored })
    }
}
