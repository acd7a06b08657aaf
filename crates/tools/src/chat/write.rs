//! `chatlog_write` and `chatlog_write_bulk`.

use moorline_index::Embed;
use moorline_memory::chat::{Role, Turn, new_turn};
use moorline_memory::limits::{BULK_ENTRIES, check_metadata};
use moorline_memory::namespaces::Metadata;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Moment, Name, as_metadata, kept_as_metadata};
use crate::{Call, Result, RunsOn, Spec, Tool};

#[derive(Deserialize, JsonSchema)]
struct NewTurn {
    /// What was said
    content: String,
    /// The speaker's part
    role: Role,
    /// The conversation it belongs to
    conversation_id: Name,
    /// Your own id for it; the same id is stored once
    id: Option<Name>,
    /// The speaker's name, which questions can then use
    speaker: Option<Name>,
    /// When it was said; default now
    timestamp: Option<Moment>,
    /// Whose data it is, for erasure
    user_id: Option<Name>,
    /// Anything else to keep
    #[serde(default)]
    metadata: Metadata,
    #[serde(flatten)]
    extras: Extras,
}

kept_as_metadata! {
    Extras {
        host_agent: Name, provider: Name, model_id: Name, agent_id: Name, turn_index: i64,
        tokens_in: i64, tokens_out: i64, cost_usd: f64, latency_ms: f64,
    }
}

impl NewTurn {
    fn all_metadata(&self) -> Metadata {
        self.metadata.clone().into_iter().chain(as_metadata(&self.extras)).collect()
    }

    fn check(&self) -> Result<()> {
        check_metadata("metadata", &self.all_metadata().into())
    }
}

impl From<NewTurn> for Turn {
    fn from(new: NewTurn) -> Self {
        let metadata = new.all_metadata();
        let id = new.id.map_or_else(moorline_store::new_id, String::from);
        let mut turn = new_turn(id, new.conversation_id.into(), new.role, new.content);
        turn.created_at = new.timestamp.map_or(turn.created_at, |moment| moment.0.start);
        (turn.speaker, turn.user_id) =
            (new.speaker.map(String::from), new.user_id.map(String::from));
        Self { metadata, ..turn }
    }
}

/// Add one turn to this project's chat history. For what was learned from it use remember_note.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ChatlogWrite {
    #[serde(flatten)]
    turn: NewTurn,
}

#[derive(Serialize)]
pub(super) struct WroteOne {
    id: String,
    action: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

impl Tool for ChatlogWrite {
    const SPEC: Spec =
        Spec::writes("chatlog_write").runs_on(RunsOn::Server).not_idempotent().uses_model();
    type Output = WroteOne;

    fn check(&self, _: &Call) -> Result<()> {
        self.turn.check()
    }

    fn run(self, call: &Call) -> Result<WroteOne> {
        let memory = call.memory()?;
        let turns = vec![Turn::from(self.turn)];
        let id = turns[0].id.clone();
        let written = memory.chat().write_turns(turns, Embed::Now)?;
        let action = if written.added == 0 { "unchanged" } else { "stored" };
        Ok(WroteOne { id, action, warnings: written.warnings, degraded: memory.why_unembedded() })
    }
}

/// Add up to 1,000 turns to this project's chat history, all or none. They are found by keyword
/// at once; vectors follow (health gives pending_embeddings).
#[derive(Deserialize, JsonSchema)]
pub(super) struct ChatlogWriteBulk {
    /// The turns, in the order they were said
    #[schemars(length(max = BULK_ENTRIES))]
    items: Vec<NewTurn>,
}

#[derive(Serialize)]
pub(super) struct WroteMany {
    ids: Vec<String>,
    /// How many were new.
    stored: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

impl Tool for ChatlogWriteBulk {
    const SPEC: Spec = Spec::writes("chatlog_write_bulk").runs_on(RunsOn::Server).not_idempotent();
    type Output = WroteMany;

    fn check(&self, _: &Call) -> Result<()> {
        self.items.iter().try_for_each(NewTurn::check)
    }

    fn run(self, call: &Call) -> Result<WroteMany> {
        let memory = call.memory()?;
        let turns: Vec<Turn> = self.items.into_iter().map(Turn::from).collect();
        let ids = turns.iter().map(|turn| turn.id.clone()).collect();
        let written = memory.chat().write_turns(turns, Embed::Later)?;
        Ok(WroteMany { ids, stored: written.added, warnings: written.warnings })
    }
}
