//! Handoffs between agents: notes of kind `handoff` whose metadata names an addressee.

use moorline_store::Time;
use serde::{Deserialize, Serialize};

use crate::notes::{
    Draft, Event, Kind, Listing, Note, NoteText, ReadScope, Remembered, Scope, Status, title_for,
};
use crate::paging::Page;
use crate::{Error, Handoffs, Result, quote};

/// Who hands what to whom.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Address {
    /// The sender.
    pub from_agent: String,
    /// The addressee.
    pub to_agent: String,
    /// The notes that the addressee should read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context_ids: Vec<String>,
    /// The task that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task_id: Option<String>,
    /// The sender's session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_session: Option<String>,
}

impl Address {
    /// The address of a note, if it has one.
    pub fn of(note: &Note) -> Option<Self> {
        Self::deserialize(&note.text.metadata).ok()
    }
}

/// The note that hands `task` over, with an optional remark.
pub fn handoff_draft(address: &Address, task: &str, remark: Option<&str>, redact: bool) -> Draft {
    let content = remark.map_or_else(|| task.to_owned(), |remark| format!("{task}\n\n{remark}"));
    let mut text = NoteText::new(title_for(task, redact), content, Kind::Handoff);
    if let Ok(serde_json::Value::Object(members)) = serde_json::to_value(address) {
        text.metadata = members;
    }
    text.source_refs.extend(address.context_ids.iter().map(|id| format!("note://{id}")));
    text.source_refs.extend(address.task_id.iter().map(|id| format!("task://{id}")));
    Draft::new(text, Scope::Project)
}

impl Handoffs<'_> {
    /// Stores a handoff. Sent again after it was read, it is unread again.
    pub fn hand_off(&self, draft: Draft) -> Result<Remembered> {
        let mut remembered = self.notes().remember(draft)?;
        if remembered.note.read_at.is_some() {
            let resent = self.notes().revise(&remembered.note.id, |note| {
                note.read_at = None;
                Ok(Event::Restored)
            })?;
            remembered.note = resent.note;
        }
        Ok(remembered)
    }

    /// The handoffs to one agent or to any, newest first.
    pub fn inbox(
        &self,
        agent: Option<&str>,
        unread_only: bool,
        limit: usize,
    ) -> Result<Page<(Note, Address)>> {
        let listing = Listing {
            statuses: vec![Status::Active],
            kinds: vec![Kind::Handoff],
            ..Listing::default()
        };
        self.notes().scan_store(ReadScope::Hybrid, listing, limit, |_, note| {
            let address = Address::of(&note)
                .filter(|address| agent.is_none_or(|agent| address.to_agent == agent))
                .filter(|_| !unread_only || note.read_at.is_none());
            Ok(address.map(|address| (note, address)))
        })
    }

    /// Marks a handoff as read.
    pub fn acknowledge(&self, id: &str) -> Result<Note> {
        let revised = self.notes().revise(id, |note| {
            if note.text.kind != Kind::Handoff {
                return Err(Error::invalid(format!(
                    "`memory_id` {} is a {}, not a handoff",
                    quote(id),
                    note.text.kind
                )));
            }
            note.read_at.get_or_insert_with(Time::now);
            Ok(Event::Acknowledged)
        })?;
        Ok(revised.note)
    }
}
