//! The tools for chat history.

mod browse;
mod search;
mod write;

use moorline_memory::chat::{Role, Turn};
use moorline_memory::namespaces::Metadata;
use moorline_store::Time;
use serde::Serialize;

use crate::Entry;

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<write::ChatlogWrite>(),
        Entry::of::<write::ChatlogWriteBulk>(),
        Entry::of::<search::ChatlogSearch>(),
        Entry::of::<browse::ChatlogListConversations>(),
        Entry::of::<browse::ChatlogGet>(),
        Entry::of::<browse::ChatlogPromote>(),
        Entry::of::<browse::ChatlogDelete>(),
    ]
}

/// A turn in a result.
#[derive(Serialize)]
struct Shown {
    id: String,
    content: String,
    role: Role,
    #[serde(skip_serializing_if = "Option::is_none")]
    speaker: Option<String>,
    conversation_id: String,
    created_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Metadata::is_empty")]
    metadata: Metadata,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

impl Shown {
    /// A longer turn is cut wherever several are shown.
    const MOST_CHARS: usize = 4000;
    const PASSAGE_CHARS: usize = 1500;

    fn whole(turn: Turn) -> Self {
        let Turn { id, content, role, speaker, conversation_id, created_at, metadata, .. } = turn;
        Self {
            id,
            content,
            role,
            speaker,
            conversation_id,
            created_at,
            score: None,
            metadata,
            truncated: false,
        }
    }

    /// The turn without its metadata; if it is long, the part of `passage` that matches `query`.
    fn brief(turn: Turn, passage: Option<&str>, query: &str) -> Self {
        let mut shown = Self { metadata: Metadata::new(), ..Self::whole(turn) };
        if shown.content.chars().nth(Self::MOST_CHARS).is_some() {
            // The index may hold a credential that the turn no longer shows.
            shown.content = moorline_index::snippet(
                passage.filter(|it| shown.content.contains(it)).unwrap_or(&shown.content),
                query,
                Self::PASSAGE_CHARS,
            );
            shown.truncated = true;
        }
        shown
    }
}
