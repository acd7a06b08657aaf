//! What waits for the project's agents, in a few lines.

use moorline_memory::notes::shorten;
use moorline_memory::tasks::State;
use moorline_memory::{Memory, Result};
use serde::{Deserialize, Serialize};

const MOST_OF_EACH: usize = 5;
const TITLE_CHARS: usize = 80;

/// The newest open tasks and unread handoffs.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Agenda {
    /// Newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub open_tasks: Vec<OpenTask>,
    /// Newest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unread_handoffs: Vec<UnreadHandoff>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

/// A task that is not done.
#[allow(missing_docs, reason = "the fields are the record's own")]
#[derive(Debug, Serialize, Deserialize)]
pub struct OpenTask {
    pub id: String,
    pub title: String,
    pub state: State,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner_agent: Option<String>,
}

/// A handoff that its addressee has not acknowledged.
#[allow(missing_docs, reason = "the fields are the record's own")]
#[derive(Debug, Serialize, Deserialize)]
pub struct UnreadHandoff {
    pub memory_id: String,
    pub title: String,
    pub from_agent: String,
    pub to_agent: String,
}

impl Agenda {
    /// The agenda of the caller's project.
    pub fn of(memory: &Memory) -> Result<Self> {
        let tasks = memory.tasks().open(MOST_OF_EACH)?;
        let inbox = memory.handoffs().inbox(None, true, MOST_OF_EACH)?;
        let short = |mut title| {
            shorten(&mut title, TITLE_CHARS);
            title
        };
        Ok(Self {
            truncated: tasks.next_cursor.is_some() || inbox.next_cursor.is_some(),
            open_tasks: (tasks.items.into_iter())
                .map(|it| OpenTask {
                    id: it.id,
                    title: short(it.title),
                    state: it.state,
                    owner_agent: it.owner_agent,
                })
                .collect(),
            unread_handoffs: (inbox.items.into_iter())
                .map(|(note, address)| UnreadHandoff {
                    memory_id: note.id,
                    title: short(note.text.title),
                    from_agent: address.from_agent,
                    to_agent: address.to_agent,
                })
                .collect(),
        })
    }

    /// One line for each, for a text that a model reads.
    pub fn lines(&self) -> Vec<String> {
        let handoffs = self.unread_handoffs.iter().map(|it| {
            format!(
                "Unread handoff from {} to {}: {} ({})",
                it.from_agent, it.to_agent, it.title, it.memory_id
            )
        });
        let tasks = self.open_tasks.iter().map(|it| {
            let owner =
                it.owner_agent.as_ref().map(|owner| format!(", {owner}")).unwrap_or_default();
            format!("Open task [{}{owner}]: {} ({})", it.state, it.title, it.id)
        });
        let more = self.truncated.then(|| "More are in task_list and memory_inbox.".to_owned());
        handoffs.chain(tasks).chain(more).map(|line| line.replace(char::is_control, " ")).collect()
    }
}
