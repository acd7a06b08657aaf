//! A note as one of M3's rows.

use moorline_memory::namespaces::Metadata;
use moorline_memory::notes::{Kind, Note, Status};
use moorline_moored::Freshness;
use moorline_store::Time;
use serde::Serialize;
use serde_json::Value;

use crate::notes::view::earlier_form;

/// The keys of a note's metadata that are columns in M3. The rest is its `metadata_json`.
const COLUMNS: [&str; 16] = [
    "agent_id",
    "auto_classify",
    "change_agent",
    "conversation_id",
    "embed",
    "embed_text",
    "expires_at",
    "importance",
    "model_id",
    "refresh_on",
    "refresh_reason",
    "scope",
    "source",
    "valid_from",
    "valid_to",
    "variant",
];

const TYPES: &str = "auto belief chat_log code config conversation decision event_extraction fact \
    fact_enriched home home_automation infrastructure knowledge linux_only local_device log macos_only \
    message migration-log network_config note observation plan preference procedure reference scratchpad \
    security session_note session_summary snippet summary synthesis task to_do user_fact windows_only";

/// What a search gives of a row.
#[derive(Serialize)]
pub(super) struct Record {
    id: String,
    content: String,
    title: String,
    #[serde(rename = "type")]
    m3_type: String,
    importance: f64,
    #[serde(flatten)]
    grades: Grades,
    pinned: u8,
    valid_to: Option<Value>,
    created_at: Time,
    source: String,
    change_agent: String,
    /// Not recorded.
    origin_device: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    freshness: Option<Freshness>,
    #[serde(skip_serializing_if = "Option::is_none")]
    earlier_form: Option<String>,
    /// The file of a shared note, which is whatever the repository's committers wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<String>,
}

/// Nobody grades a note, so these are what M3 gives for a row that nobody has graded.
#[derive(Serialize)]
struct Grades {
    confidence: f64,
    corroboration_count: u8,
    contradiction_count: u8,
    helpful_count: u8,
    unhelpful_count: u8,
}

const UNGRADED: Grades = Grades {
    confidence: 0.5,
    corroboration_count: 0,
    contradiction_count: 0,
    helpful_count: 0,
    unhelpful_count: 0,
};

/// A whole row.
#[derive(Serialize)]
pub(crate) struct Row {
    #[serde(flatten)]
    record: Record,
    metadata_json: String,
    agent_id: String,
    model_id: String,
    is_deleted: u8,
    updated_at: Option<Time>,
    user_id: String,
    scope: String,
    valid_from: Value,
    read_at: Option<Time>,
    conversation_id: Option<String>,
    refresh_on: Option<String>,
    refresh_reason: Option<String>,
    variant: Option<String>,
}

impl Record {
    pub(super) fn new(note: &Note, freshness: Option<Freshness>) -> Self {
        let ended = (note.status == Status::Superseded).then(|| note.updated_at.to_string().into());
        Self {
            id: note.id.clone(),
            content: note.text.content.clone(),
            title: note.text.title.clone(),
            m3_type: m3_type(note),
            importance: note.text.metadata.get("importance").and_then(Value::as_f64).unwrap_or(0.5),
            grades: UNGRADED,
            pinned: note.pinned.into(),
            valid_to: note.text.metadata.get("valid_to").cloned().or(ended),
            created_at: note.created_at,
            source: column(note, "source").unwrap_or("agent").to_owned(),
            change_agent: column(note, "change_agent")
                .or(note.change.by.as_deref())
                .unwrap_or("unknown")
                .to_owned(),
            origin_device: None,
            freshness,
            earlier_form: earlier_form(note),
            origin: note.here.file.clone(),
        }
    }
}

impl Row {
    pub(super) fn new(note: &Note, freshness: Option<Freshness>) -> Self {
        let text = |name| column(note, name).map(str::to_owned);
        let mut own = note.text.metadata.clone();
        own.retain(|key, _| !COLUMNS.contains(&key.as_str()));
        Self {
            record: Record::new(note, freshness),
            metadata_json: Value::from(own).to_string(),
            agent_id: text("agent_id").unwrap_or_default(),
            model_id: text("model_id").unwrap_or_default(),
            is_deleted: (note.status != Status::Active).into(),
            updated_at: (note.revision > 1).then_some(note.updated_at),
            user_id: note.origin.user_id.clone().unwrap_or_default(),
            scope: scope(note).to_owned(),
            valid_from: text("valid_from").unwrap_or_else(|| note.created_at.to_string()).into(),
            read_at: note.read_at,
            conversation_id: text("conversation_id"),
            refresh_on: text("refresh_on"),
            refresh_reason: text("refresh_reason"),
            variant: text("variant"),
        }
    }
}

pub(super) fn column<'a>(note: &'a Note, name: &str) -> Option<&'a str> {
    note.text.metadata.get(name)?.as_str()
}

/// Only those of its metadata that are M3's columns.
pub(super) fn columns(note: &Note) -> Metadata {
    let mut columns = note.text.metadata.clone();
    columns.retain(|key, _| COLUMNS.contains(&key.as_str()));
    columns
}

/// M3 takes any other word for `agent`, its private scope.
pub(super) fn scope(note: &Note) -> &str {
    column(note, "scope").filter(|it| ["user", "org", "session"].contains(it)).unwrap_or("agent")
}

/// Whether M3 would keep it from `agent`. A note that was not written in M3's way is everyone's.
pub(super) fn is_hidden_from(note: &Note, agent: Option<&str>) -> bool {
    agent.is_some()
        && agent != column(note, "agent_id")
        && scope(note) == "agent"
        && type_tag(note).is_some()
}

/// The tag that a write or an import made of the type.
fn type_tag(note: &Note) -> Option<&String> {
    let is_type = |tag: &&String| {
        TYPES.split(' ').any(|it| it == *tag) && Kind::nearest_to_m3_type(tag) == note.text.kind
    };
    note.text.tags.iter().find(is_type)
}

pub(super) fn m3_type(note: &Note) -> String {
    type_tag(note).cloned().unwrap_or_else(|| note.text.kind.to_string())
}

pub(super) fn has_type(note: &Note, wanted: Option<&str>) -> bool {
    wanted.is_none_or(|it| m3_type(note).eq_ignore_ascii_case(it))
}
