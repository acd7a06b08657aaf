//! The writes that the workers make, and how much of one a store still has.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::{Client, column, fact};

const ENTRIES_PER_BULK: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Note,
    /// Of the one note that every process edits.
    Edit,
    Bulk,
    Turn,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Acknowledged,
    /// Its server was killed before it answered.
    CutOff,
}

pub(super) struct Write {
    pub(super) kind: Kind,
    /// A word that nothing else holds.
    pub(super) word: String,
    pub(super) fate: Fate,
}

/// Long enough to span pages, with its word at both ends.
fn text_of(word: &str) -> String {
    format!("{word} filler{}filler {word}", " ".repeat(5000))
}

impl Kind {
    pub(super) fn request(self, word: &str, shared_note: &str) -> (&'static str, Value) {
        match self {
            Self::Note => ("remember_note", fact(word, &text_of(word))),
            Self::Edit => ("update_note", json!({ "note_id": shared_note, "content": word })),
            Self::Bulk => {
                let entries = vec![json!({ "text": word }); ENTRIES_PER_BULK];
                ("memory_upsert_bulk", json!({ "namespace": "stress", "entries": entries }))
            }
            Self::Turn => (
                "chatlog_write",
                json!({ "content": word, "role": "user", "conversation_id": word }),
            ),
        }
    }
}

impl Write {
    /// How many of its parts a search finds whole, and how many it has.
    pub(super) fn found(&self, server: &mut Client, versions: &HashSet<&str>) -> (usize, usize) {
        let word = self.word.as_str();
        let matching = |list, key| column(list, key).iter().filter(|text| **text == word).count();
        match self.kind {
            Kind::Edit => (versions.contains(word).into(), 1),
            Kind::Bulk => {
                let query = json!({ "namespace": "stress", "query": word, "top_k": 100 });
                (
                    matching(&server.call("memory_search", query)["matches"], "text"),
                    ENTRIES_PER_BULK,
                )
            }
            Kind::Turn => {
                let found = server.call("chatlog_search", json!({ "query": word }));
                (matching(&found["results"], "content"), 1)
            }
            Kind::Note => {
                let query = json!({ "query": word, "source_filter": "notes", "limit": 1 });
                let best = server.call("semantic_search", query)["items"][0].clone();
                let is_ours = best["title"] == word;
                let is_whole = is_ours
                    && server.call("hydrate", json!({ "item_id": best["item_id"] }))["item"]["content"]
                        == text_of(word);
                (usize::from(is_ours) + usize::from(is_whole), 2)
            }
        }
    }
}
