//! Storing and erasing entries.

use moorline_index::Embed;
use moorline_memory::limits::BULK_ENTRIES;
use moorline_memory::namespaces::{self, Metadata};
use moorline_store::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::arguments::Name;
use crate::results::Erased;
use crate::{Call, Join, Result, RunsOn, Spec, Tool};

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

impl NewEntry {
    /// The random ids of one call begin alike, so that they share pages of the store's indexes.
    /// Scattered ones would each cost a page, once a namespace is large.
    fn into_entry(self, call_id: Uuid) -> namespaces::Entry {
        let random_id = || {
            let mut bytes = Uuid::new_v4().into_bytes();
            bytes[..3].copy_from_slice(&call_id.as_bytes()[..3]);
            Uuid::from_bytes(bytes).to_string()
        };
        let Self { text, id, metadata } = self;
        let id = id.map_or_else(random_id, String::from);
        namespaces::Entry {
            id,
            text,
            metadata,
            updated_at: Time::now(),
            writes: namespaces::Writes::default(),
        }
    }
}

/// Store text in a namespace: an application's own collection, shared by all projects. For what
/// you learned use remember_note.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryUpsert {
    /// Made on first use
    namespace: Name,
    #[serde(flatten)]
    entry: NewEntry,
}

#[derive(Serialize)]
pub(super) struct Upserted {
    id: String,
    namespace: String,
    stored: bool,
    /// 0 until the store has its first vector.
    dimensions: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

impl Tool for MemoryUpsert {
    const SPEC: Spec = Spec::writes("memory_upsert")
        .runs_on(RunsOn::Server)
        .listed()
        .not_idempotent()
        .uses_model();
    type Output = Upserted;

    fn run(self, call: &Call) -> Result<Upserted> {
        let (memory, entry) = (call.memory()?, self.entry.into_entry(Uuid::new_v4()));
        let id = entry.id.clone();
        memory.namespaces().upsert(&self.namespace, vec![entry], Embed::Now)?;
        let (dimensions, degraded) = (memory.dimensions(), memory.why_unembedded());
        Ok(Upserted { id, namespace: self.namespace.into(), stored: true, dimensions, degraded })
    }
}

/// Store up to 1,000 entries in a namespace, all or none. They are found by keyword at once;
/// vectors follow (health gives pending_embeddings).
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryUpsertBulk {
    /// Made on first use
    namespace: Name,
    /// What to store
    #[schemars(length(max = BULK_ENTRIES))]
    entries: Vec<NewEntry>,
}

#[derive(Serialize)]
pub(super) struct UpsertedMany {
    namespace: String,
    stored: usize,
    ids: Vec<String>,
}

impl Tool for MemoryUpsertBulk {
    const SPEC: Spec = Spec::writes("memory_upsert_bulk").runs_on(RunsOn::Server).not_idempotent();
    type Output = UpsertedMany;

    fn run(self, call: &Call) -> Result<UpsertedMany> {
        let call_id = Uuid::new_v4();
        let entries: Vec<_> = self.entries.into_iter().map(|it| it.into_entry(call_id)).collect();
        let ids: Vec<String> = entries.iter().map(|entry| entry.id.clone()).collect();
        call.memory()?.namespaces().upsert(&self.namespace, entries, Embed::Later)?;
        Ok(UpsertedMany { namespace: self.namespace.into(), stored: ids.len(), ids })
    }
}

/// Erase entries of a namespace for good. Without `ids`, the whole namespace. For a note use
/// delete_note.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryDelete {
    /// Which collection
    namespace: Name,
    /// Which entries; an empty list erases nothing
    #[schemars(length(max = BULK_ENTRIES), extend("x-blank-is-empty" = true))]
    ids: Option<Vec<Name>>,
}

impl Tool for MemoryDelete {
    const SPEC: Spec = Spec::erases("memory_delete").runs_on(RunsOn::Both(Join::Sum));
    type Output = Erased;

    fn run(self, call: &Call) -> Result<Erased> {
        let ids: Option<Vec<String>> =
            self.ids.map(|ids| ids.into_iter().map(String::from).collect());
        Ok(call.memory()?.namespaces().delete_entries(&self.namespace, ids.as_deref())?.into())
    }
}
