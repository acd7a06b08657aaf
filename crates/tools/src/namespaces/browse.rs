//! Reading entries and namespaces without a query.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PASSAGE_CHARS, Shown};
use crate::arguments::{Count, Name, Phrase};
use crate::{Call, Result, RunsOn, Spec, Tool};

/// Read one entry of a namespace, whole. For a note use hydrate.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryGet {
    /// Which collection
    namespace: Name,
    /// Which entry
    id: Name,
}

impl Tool for MemoryGet {
    const SPEC: Spec = Spec::reads("memory_get").runs_on(RunsOn::ServerElseMachine);
    type Output = Shown;

    fn run(self, call: &Call) -> Result<Shown> {
        Ok(Shown::whole(call.memory()?.namespaces().entry(&self.namespace, &self.id)?))
    }
}

/// List a namespace's entries in the order of their ids. A text over 9,000 characters is cut;
/// memory_get gives it whole.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryList {
    /// Which collection
    namespace: Name,
    /// Up to 1,000
    #[serde(default)]
    limit: Count<50, 1000>,
    /// The last page's next_cursor
    cursor: Option<Phrase>,
}

#[derive(Serialize)]
pub(super) struct Entries {
    namespace: String,
    entries: Vec<Shown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

impl Tool for MemoryList {
    const SPEC: Spec =
        Spec::reads("memory_list").runs_on(RunsOn::pages("entries", &["id"], &["id"]));
    type Output = Entries;

    fn limit(&self) -> usize {
        self.limit.0
    }

    fn run(self, call: &Call) -> Result<Entries> {
        let page = call.memory()?.namespaces().list_entries(
            &self.namespace,
            self.limit.0,
            self.cursor.as_deref(),
        )?;
        let opening = |text: &str| text.chars().take(PASSAGE_CHARS).collect();
        Ok(Entries {
            namespace: self.namespace.into(),
            entries: page.items.into_iter().map(|entry| Shown::bounded(entry, opening)).collect(),
            next_cursor: page.next_cursor,
        })
    }
}

/// List the organisation's namespaces, with the number of entries in each.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemoryNamespaces {}

#[derive(Serialize)]
pub(super) struct Namespaces {
    namespaces: Vec<Namespace>,
}

#[derive(Serialize)]
struct Namespace {
    name: String,
    count: u64,
}

impl Tool for MemoryNamespaces {
    const SPEC: Spec =
        Spec::reads("memory_namespaces").runs_on(RunsOn::list("namespaces", &["name"], &["name"]));
    type Output = Namespaces;

    fn run(self, call: &Call) -> Result<Namespaces> {
        let all = call.memory()?.namespaces().all()?.into_iter();
        Ok(Namespaces { namespaces: all.map(|(name, count)| Namespace { name, count }).collect() })
    }
}
