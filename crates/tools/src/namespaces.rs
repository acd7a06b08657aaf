//! The tools for namespaces: an application's own collections.

use moorline_index::{Embed, snippet};
use moorline_memory::limits::BULK_ENTRIES;
use moorline_memory::namespaces::{self, Metadata};
use moorline_store::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Count, Mode, Name, Phrase};
use crate::notes::view::{Erased, rounded};
use crate::reranking::Reranking;
use crate::{Call, Entry, Result, Spec, Tool};

/// A longer text is represented by one passage, except by `memory_get`.
const MOST_CHARS_SHOWN: usize = 9000;
const PASSAGE_CHARS: usize = 2000;

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<MemoryUpsert>(),
        Entry::of::<MemorySearch>(),
        Entry::of::<MemoryUpsertBulk>(),
        Entry::of::<MemoryGet>(),
        Entry::of::<MemoryList>(),
        Entry::of::<MemoryNamespaces>(),
        Entry::of::<MemoryDelete>(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct NewEntry {
    /// Stored exactly as given
    text: String,
    /// The same id replaces; default random
    id: Option<Name>,
    /// Returned with it, and filterable
    #[serde(default)]
    metadata: Metadata,
}

impl From<NewEntry> for namespaces::Entry {
    fn from(NewEntry { text, id, metadata }: NewEntry) -> Self {
        let id = id.map_or_else(|| uuid::Uuid::new_v4().to_string(), String::from);
        Self { id, text, metadata, updated_at: Time::now() }
    }
}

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

/// Store text in a namespace: an application's own collection, shared by all projects. For what
/// you learned use remember_note.
#[derive(Deserialize, JsonSchema)]
struct MemoryUpsert {
    /// Made on first use
    namespace: Name,
    #[serde(flatten)]
    entry: NewEntry,
}

#[derive(Serialize)]
struct Upserted {
    id: String,
    namespace: String,
    stored: bool,
    /// 0 until the store has its first vector.
    dimensions: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

impl Tool for MemoryUpsert {
    const SPEC: Spec = Spec::writes("memory_upsert").listed().not_idempotent().uses_model();
    type Output = Upserted;

    fn run(self, call: &Call) -> Result<Upserted> {
        let (memory, entry) = (call.memory()?, namespaces::Entry::from(self.entry));
        let id = entry.id.clone();
        memory.upsert(&self.namespace, vec![entry], Embed::Now)?;
        let (dimensions, degraded) = (memory.dimensions(), memory.why_unembedded());
        Ok(Upserted { id, namespace: self.namespace.into(), stored: true, dimensions, degraded })
    }
}

/// Store up to 1,000 entries in a namespace, all or none. They are found by keyword at once;
/// vectors follow (health gives pending_embeddings).
#[derive(Deserialize, JsonSchema)]
struct MemoryUpsertBulk {
    /// Made on first use
    namespace: Name,
    /// What to store
    #[schemars(length(max = BULK_ENTRIES))]
    entries: Vec<NewEntry>,
}

#[derive(Serialize)]
struct UpsertedMany {
    namespace: String,
    stored: usize,
    ids: Vec<String>,
}

impl Tool for MemoryUpsertBulk {
    const SPEC: Spec = Spec::writes("memory_upsert_bulk").not_idempotent();
    type Output = UpsertedMany;

    fn run(self, call: &Call) -> Result<UpsertedMany> {
        let entries: Vec<namespaces::Entry> = self.entries.into_iter().map(Into::into).collect();
        let ids: Vec<String> = entries.iter().map(|entry| entry.id.clone()).collect();
        call.memory()?.upsert(&self.namespace, entries, Embed::Later)?;
        Ok(UpsertedMany { namespace: self.namespace.into(), stored: ids.len(), ids })
    }
}

/// Search one namespace filled by memory_upsert. For notes and Markdown use semantic_search.
#[derive(Deserialize, JsonSchema)]
struct MemorySearch {
    /// Which collection
    namespace: Name,
    /// A question or exact words
    query: Phrase,
    /// Up to 100
    #[serde(default)]
    #[schemars(range(min = 1))]
    top_k: Count<5, 100>,
    /// Metadata that must be equal
    #[serde(default)]
    filter: Metadata,
    /// Default hybrid
    mode: Option<Mode>,
    /// Slower, more exact
    #[serde(default)]
    rerank: bool,
}

#[derive(Serialize)]
struct Matches {
    namespace: String,
    query: String,
    count: usize,
    #[serde(rename = "matches")]
    best_first: Vec<Shown>,
    confidence_state: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

impl Tool for MemorySearch {
    const SPEC: Spec = Spec::reads("memory_search").listed().uses_model().hint_without(
        "namespace",
        "Give `namespace`, `query` and `top_k`. To search notes as M3 does, call `semantic_search`.",
    );
    type Output = Matches;

    fn run(self, call: &Call) -> Result<Matches> {
        let mode = self.mode.unwrap_or_default().into();
        let memory = call.memory()?;
        let reranking = Reranking { wanted: self.rerank, query: &self.query, limit: self.top_k.0 };
        let query = memory.query(&self.query, mode, reranking.pool());
        let mut found = memory.search_namespace(&self.namespace, &query, &self.filter)?;
        found.degraded.extend(reranking.apply(call, &mut found.matches, |(_, hit)| hit));
        let best_first: Vec<Shown> = (found.matches.into_iter())
            .map(|(entry, hit)| {
                let passage = |_: &str| match hit.passage.chars().nth(MOST_CHARS_SHOWN) {
                    Some(_) => snippet(&hit.passage, &self.query, PASSAGE_CHARS),
                    None => hit.passage.clone(),
                };
                Shown { score: Some(rounded(hit.score)), ..Shown::bounded(entry, passage) }
            })
            .collect();
        Ok(Matches {
            namespace: self.namespace.into(),
            query: self.query.into(),
            count: best_first.len(),
            truncated: best_first.iter().any(|shown| shown.truncated),
            best_first,
            confidence_state: found.confidence.as_str(),
            degraded: found.degraded,
        })
    }
}

/// Read one entry of a namespace, whole. For a note use hydrate.
#[derive(Deserialize, JsonSchema)]
struct MemoryGet {
    /// Which collection
    namespace: Name,
    /// Which entry
    id: Name,
}

impl Tool for MemoryGet {
    const SPEC: Spec = Spec::reads("memory_get")
        .hint_without("namespace", "Give `namespace` and `id`. To read a note, call `hydrate`.");
    type Output = Shown;

    fn run(self, call: &Call) -> Result<Shown> {
        Ok(Shown::whole(call.memory()?.entry(&self.namespace, &self.id)?))
    }
}

/// List a namespace's entries in the order of their ids. A text over 9,000 characters is cut;
/// memory_get gives it whole.
#[derive(Deserialize, JsonSchema)]
struct MemoryList {
    /// Which collection
    namespace: Name,
    /// Up to 1,000
    #[serde(default)]
    limit: Count<50, 1000>,
    /// The last page's next_cursor
    cursor: Option<Phrase>,
}

#[derive(Serialize)]
struct Entries {
    namespace: String,
    #[serde(rename = "entries")]
    page: Vec<Shown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

impl Tool for MemoryList {
    const SPEC: Spec = Spec::reads("memory_list");
    type Output = Entries;

    fn run(self, call: &Call) -> Result<Entries> {
        let page =
            call.memory()?.list_entries(&self.namespace, self.limit.0, self.cursor.as_deref())?;
        let opening = |text: &str| text.chars().take(PASSAGE_CHARS).collect();
        Ok(Entries {
            namespace: self.namespace.into(),
            page: page.items.into_iter().map(|entry| Shown::bounded(entry, opening)).collect(),
            next_cursor: page.next_cursor,
        })
    }
}

/// List the organisation's namespaces, with the number of entries in each.
#[derive(Deserialize, JsonSchema)]
struct MemoryNamespaces {}

#[derive(Serialize)]
struct Namespaces {
    namespaces: Vec<Namespace>,
}

#[derive(Serialize)]
struct Namespace {
    name: String,
    count: u64,
}

impl Tool for MemoryNamespaces {
    const SPEC: Spec = Spec::reads("memory_namespaces");
    type Output = Namespaces;

    fn run(self, call: &Call) -> Result<Namespaces> {
        let all = call.memory()?.namespaces()?.into_iter();
        Ok(Namespaces { namespaces: all.map(|(name, count)| Namespace { name, count }).collect() })
    }
}

/// Erase entries of a namespace for good. Without `ids`, the whole namespace. For a note use
/// delete_note.
#[derive(Deserialize, JsonSchema)]
struct MemoryDelete {
    /// Which collection
    namespace: Name,
    /// Which entries; an empty list erases nothing
    #[schemars(length(max = BULK_ENTRIES), extend("x-blank-is-empty" = true))]
    ids: Option<Vec<Name>>,
}

impl Tool for MemoryDelete {
    const SPEC: Spec = Spec::erases("memory_delete").hint_without(
        "namespace",
        "Give `namespace` and `ids`. To erase a note, call `delete_note`.",
    );
    type Output = Erased;

    fn run(self, call: &Call) -> Result<Erased> {
        let ids: Option<Vec<String>> =
            self.ids.map(|ids| ids.into_iter().map(String::from).collect());
        Ok(call.memory()?.delete_entries(&self.namespace, ids.as_deref())?.into())
    }
}
