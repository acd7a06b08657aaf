//! M3's memories as notes, in the way that `memory_write` stores them.

use std::collections::HashMap;

use moorline_memory::Result;
use moorline_memory::links::Link;
use moorline_memory::notes::{Event, Kind, NoteText, Status, title_for};
use moorline_store::Time;

use super::chat;
use crate::input::Fields;
use crate::record::Record;
use crate::sources::past;

/// The columns that are kept as metadata. The others serve M3's own ranking and decay.
const KEPT: &[&str] = &[
    "agent_id",
    "model_id",
    "importance",
    "source",
    "scope",
    "conversation_id",
    "valid_to",
    "expires_at",
    "refresh_on",
    "refresh_reason",
    "variant",
];

pub(super) struct Memories {
    project: String,
    /// The time of rows that give none.
    fallback: Time,
    redact: bool,
    /// What superseded each memory.
    successors: HashMap<String, String>,
    /// When each memory's content was edited, and what it said until then.
    edits: HashMap<String, Vec<(Time, String)>>,
    /// The conversation that each message was appended to.
    conversations: HashMap<String, String>,
}

impl Memories {
    pub(super) fn new(project: String, fallback: Time, redact: bool) -> Self {
        let (successors, edits, conversations) = Default::default();
        Self { project, fallback, redact, successors, edits, conversations }
    }

    pub(super) fn relationship(&mut self, mut row: Fields) -> Result<Option<Record>> {
        let (from, to) = (row.required(&["from_id"])?, row.required(&["to_id"])?);
        let link = Link {
            source: format!("note://{from}"),
            target: format!("note://{to}"),
            relation: row.word(&["relationship_type"]).unwrap_or_else(|| "related".to_owned()),
            created_at: row.time(&["created_at"])?.unwrap_or(self.fallback),
        };
        if link.relation == "message" {
            self.conversations.insert(to, from);
            return Ok(None);
        }
        if link.relation == "supersedes" {
            self.successors.insert(to, from);
        }
        Ok(Some(Record::Link { project: self.project.clone(), link }))
    }

    pub(super) fn event(&mut self, mut row: Fields) -> Result<()> {
        let is_edit = row.word(&["event"]).as_deref() == Some("update")
            && row.word(&["field"]).as_deref() == Some("content");
        if let (true, Some(before)) = (is_edit, row.text(&["prev_value"])) {
            let at = row.time(&["created_at"])?.unwrap_or(self.fallback);
            self.edits.entry(row.required(&["memory_id"])?).or_default().push((at, before));
        }
        Ok(())
    }

    /// A note or a turn; nothing for a turn that was deleted.
    pub(super) fn item(&mut self, mut row: Fields) -> Result<Option<Record>> {
        let id = row.required(&["id"])?;
        let m3_type = row.word(&["type"]).unwrap_or_else(|| "note".to_owned()).to_lowercase();
        let appended_to = self.conversations.remove(&id).filter(|_| m3_type == "message");
        if m3_type == "chat_log" || appended_to.is_some() {
            return chat::turn(id, row, appended_to, &self.project, self.fallback);
        }
        let title = row.text(&["title"]);
        let content = row.required(&["content"]).or_else(|error| title.clone().ok_or(error))?;
        let title = title.unwrap_or_else(|| title_for(&content, self.redact));
        let updated = row.time(&["updated_at"])?;
        let created = row.time(&["created_at", "valid_from"])?.or(updated).unwrap_or(self.fallback);

        let mut own = Fields(row.object(&["metadata_json", "metadata"]));
        let mut text = NoteText::new(title, content, Kind::nearest_to_m3_type(&m3_type));
        text.tags = own.tags(&["tags"]);
        if !text.tags.contains(&m3_type) {
            text.tags.insert(0, m3_type);
        }
        text.metadata = own.0;
        let successor = self.successors.remove(&id);
        let status = match (row.flag(&["is_deleted"]), &successor) {
            (false, _) => Status::Active,
            (true, Some(_)) => Status::Superseded,
            (true, None) => Status::Archived,
        };
        let ended = if status == Status::Active { None } else { row.time(&["valid_to"])? };
        for name in KEPT {
            if let Some(value) = row.take(&[name]) {
                text.metadata.entry(*name).or_insert(value);
            }
        }

        // A handoff belongs to the agent that it was sent to.
        if let (Kind::Handoff, Some(agent)) = (text.kind, text.metadata.get("agent_id").cloned())
            && text.metadata.contains_key("from_agent")
        {
            text.metadata.entry("to_agent").or_insert(agent);
        }

        let mut edits = self.edits.remove(&id).unwrap_or_default();
        edits.sort_by_key(|(at, _)| *at);
        let mut life = past::begin(id, self.project.clone(), text, created);
        life.note.origin.user_id = row.word(&["user_id"]);
        life.note.pinned = row.flag(&["pinned"]);
        life.note.read_at = row.time(&["read_at"])?;
        let present = life.note.text.content.clone();
        for (at, before) in edits {
            life.note.text.content = before;
            let note = past::advance(&mut life, Event::Updated, at);
            note.version += 1;
            note.text.content.clone_from(&present);
        }
        let note = past::settle(&mut life, status, ended.or(updated).unwrap_or(created));
        note.superseded_by = successor.filter(|_| status == Status::Superseded);
        Ok(Some(Record::Note(Box::new(life))))
    }
}
