//! `memory_handoff`, `memory_inbox` and `memory_inbox_ack`.

use moorline_memory::handoffs::{Address, handoff_draft};
use moorline_memory::limits::check_note_text;
use moorline_memory::notes::{Draft, shorten};
use moorline_store::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Count, Labels, Name};
use crate::notes::view::Item;
use crate::results::Success;
use crate::{Call, Result, Spec, Tool};

/// `hydrate` gives a longer handoff whole.
const MOST_CHARS_SHOWN: usize = 4000;

/// Hand work to a named agent: a handoff note that waits in its inbox. For whoever next works in
/// this worktree, use remember_note with kind "handoff".
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryHandoff {
    /// Your name
    from_agent: Name,
    /// Who should take over
    to_agent: Name,
    /// What is to be done
    task: String,
    /// Notes it should read
    #[serde(default)]
    context_ids: Labels,
    /// Anything else it should know
    note: Option<String>,
    /// The task this is about
    task_id: Option<Name>,
    /// Your session
    from_session: Option<Name>,
}

#[derive(Serialize)]
pub(super) struct Sent {
    status: Success,
    id: String,
    memory_id: String,
    item: Item,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl MemoryHandoff {
    fn draft(&self, redact: bool) -> Draft {
        let address = Address {
            from_agent: self.from_agent.to_string(),
            to_agent: self.to_agent.to_string(),
            context_ids: self.context_ids.clone().into_strings(),
            task_id: self.task_id.clone().map(String::from),
            from_session: self.from_session.clone().map(String::from),
        };
        handoff_draft(&address, &self.task, self.note.as_deref(), redact)
    }
}

impl Tool for MemoryHandoff {
    const SPEC: Spec = Spec::writes("memory_handoff").rooted().uses_model();
    type Output = Sent;

    fn check(&self, _: &Call) -> Result<()> {
        let hint =
            "`task` and `note` are its content; `context_ids` and `task_id`, its source_refs.";
        check_note_text(&self.draft(false).text).map_err(|error| error.with_hint(hint))
    }

    fn run(self, call: &Call) -> Result<Sent> {
        let memory = call.memory()?;
        let sent = memory.handoffs().hand_off(self.draft(memory.redact))?;
        let (item, id) = (Item::of_note(&sent.note), sent.note.id);
        Ok(Sent { status: Success::Ok, memory_id: id.clone(), id, item, warnings: sent.warnings })
    }
}

/// The handoffs addressed to an agent, newest first; only unread ones by default. Reading marks
/// nothing: memory_inbox_ack does.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryInbox {
    /// Whose inbox
    agent_id: Name,
    /// Default true
    unread_only: Option<bool>,
    /// Up to 100
    #[serde(default)]
    limit: Count<20, 100>,
    /// Not needed: results are always records
    #[serde(rename = "as_records")]
    #[schemars(extend("x-unlisted" = true))]
    _as_records: Option<bool>,
}

#[derive(Serialize)]
pub(super) struct Inbox {
    status: Success,
    count: usize,
    items: Vec<Received>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

#[derive(Serialize)]
struct Received {
    id: String,
    memory_id: String,
    title: String,
    content: String,
    #[serde(flatten)]
    address: Address,
    created_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    read_at: Option<Time>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

impl Tool for MemoryInbox {
    const SPEC: Spec = Spec::reads("memory_inbox");
    type Output = Inbox;

    fn run(self, call: &Call) -> Result<Inbox> {
        let page = call.memory()?.handoffs().inbox(
            Some(&self.agent_id),
            self.unread_only.unwrap_or(true),
            self.limit.0,
        )?;
        let items: Vec<Received> = (page.items.into_iter())
            .map(|(note, address)| {
                let (title, mut content) = (note.text.title, note.text.content);
                let truncated = content.chars().nth(MOST_CHARS_SHOWN).is_some();
                shorten(&mut content, MOST_CHARS_SHOWN);
                let (created_at, read_at) = (note.created_at, note.read_at);
                Received {
                    memory_id: note.id.clone(),
                    id: note.id,
                    title,
                    content,
                    address,
                    created_at,
                    read_at,
                    truncated,
                }
            })
            .collect();
        Ok(Inbox {
            status: Success::Ok,
            count: items.len(),
            items,
            truncated: page.next_cursor.is_some(),
        })
    }
}

/// Mark a handoff as read, so that it leaves the inbox and recent_context's unread list.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryInboxAck {
    /// From memory_inbox
    memory_id: Name,
}

#[derive(Serialize)]
pub(super) struct Acknowledged {
    status: Success,
    memory_id: String,
    read_at: Option<Time>,
}

impl Tool for MemoryInboxAck {
    const SPEC: Spec = Spec::writes("memory_inbox_ack");
    type Output = Acknowledged;

    fn run(self, call: &Call) -> Result<Acknowledged> {
        let note = call.memory()?.handoffs().acknowledge(&self.memory_id)?;
        Ok(Acknowledged { status: Success::Ok, memory_id: note.id, read_at: note.read_at })
    }
}
