//! The tools for namespaces: an application's own collections.

mod browse;
mod search;
mod write;

use moorline_memory::namespaces::{self, Metadata};
use serde::Serialize;

use crate::Entry;
use crate::compat::m3;

/// A longer text is represented by one passage, except by `memory_get`.
const MOST_CHARS_SHOWN: usize = 9000;
const PASSAGE_CHARS: usize = 2000;

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<write::MemoryUpsert>(),
        Entry::of::<search::MemorySearch>().or_without_namespace::<m3::MemorySearch>(),
        Entry::of::<write::MemoryUpsertBulk>(),
        Entry::of::<browse::MemoryGet>().or_without_namespace::<m3::MemoryGet>(),
        Entry::of::<browse::MemoryList>(),
        Entry::of::<browse::MemoryNamespaces>(),
        Entry::of::<write::MemoryDelete>().or_without_namespace::<m3::MemoryDelete>(),
    ]
}

/// An entry in a result.
#[derive(Serialize)]
struct Shown {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    text: String,
    #[serde(skip_serializing_if = "Metadata::is_empty")]
    metadata: Metadata,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

impl Shown {
    fn whole(entry: namespaces::Entry) -> Self {
        Self {
            id: entry.id,
            score: None,
            text: entry.text,
            metadata: entry.metadata,
            truncated: false,
        }
    }

    fn bounded(entry: namespaces::Entry, passage: impl FnOnce(&str) -> String) -> Self {
        let mut shown = Self::whole(entry);
        if shown.text.chars().nth(MOST_CHARS_SHOWN).is_some() {
            (shown.text, shown.truncated) = (passage(&shown.text), true);
        }
        shown
    }
}
