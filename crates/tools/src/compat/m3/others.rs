//! M3's calls about tasks, corpora and its own catalog.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::arguments::{Name, Phrase};
use crate::dispatcher::index::M3Index;
use crate::tasks::One;
use crate::{Call, Result, RunsOn, Spec, Tool};

/// Take a task out of every list and answer. Exports keep it. To end one in sight, cancel it with
/// task_update.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TaskDelete {
    /// Which task
    task_id: Name,
    /// Your name
    actor: Option<Name>,
    /// Not needed: as in M3, it changes nothing
    #[serde(rename = "hard")]
    _hard: Option<bool>,
}

impl Tool for TaskDelete {
    const SPEC: Spec = Spec::writes("task_delete").runs_on(RunsOn::ServerElseMachine);
    type Output = One;

    fn run(self, call: &Call) -> Result<One> {
        let actor = self.actor.map(String::from).or_else(|| call.caller.author.clone());
        Ok(call.memory()?.tasks().delete(&self.task_id, actor)?.into())
    }
}

/// Point a task at the note that holds its result, as `result_memory_id` in its metadata.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TaskSetResult {
    /// Which task
    task_id: Name,
    /// The note's id
    result_memory_id: Name,
}

impl Tool for TaskSetResult {
    const SPEC: Spec = Spec::writes("task_set_result").runs_on(RunsOn::ServerElseMachine);
    type Output = One;

    fn run(self, call: &Call) -> Result<One> {
        let changed = call.memory()?.tasks().change(&self.task_id, |task| {
            task.metadata.insert("result_memory_id".to_owned(), self.result_memory_id.0.into());
            Ok(())
        });
        Ok(changed?.into())
    }
}

/// The corpora, with M3's keys. Prefer files_stats.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FilesCorpusList {}

#[derive(Serialize)]
pub(super) struct Records<T> {
    count: usize,
    items: Vec<T>,
}

impl<T> FromIterator<T> for Records<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = Vec::from_iter(items);
        Self { count: items.len(), items }
    }
}

#[derive(Serialize)]
pub(super) struct Corpus {
    corpus_id: String,
    file_node_count: u64,
    leaf_count: u64,
}

impl Tool for FilesCorpusList {
    const SPEC: Spec = Spec::reads("files_corpus_list").runs_on(RunsOn::Machine);
    type Output = Records<Corpus>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let corpora = call.memory()?.files().corpora()?.into_iter();
        Ok(corpora
            .map(|it| Corpus {
                corpus_id: it.name,
                file_node_count: it.files,
                leaf_count: it.leaves,
            })
            .collect())
    }
}

/// Find tools, each with its whole schema, as M3 gives them. Prefer m3_index, which is shorter.
#[derive(Deserialize, JsonSchema)]
pub(super) struct HelpCapabilities {
    /// Only this domain
    domain: Option<Name>,
    /// Words to look for
    query: Option<Phrase>,
    /// Not needed: results are always records
    #[serde(rename = "as_records")]
    _as_records: Option<bool>,
}

#[derive(Serialize)]
pub(super) struct Capability {
    name: &'static str,
    domain: &'static str,
    description: String,
    is_essential: bool,
    parameters: Map<String, Value>,
}

impl Tool for HelpCapabilities {
    const SPEC: Spec = Spec::reads("m3_help_capabilities").runs_on(RunsOn::Machine);
    type Output = Records<Capability>;

    fn run(self, call: &Call) -> Result<Self::Output> {
        let index = M3Index { domain: self.domain, query: self.query, tool: None };
        index.check(call)?;
        let described = index.entries(call).into_iter().map(|entry| {
            // A caller that asks in M3's way means M3's form of a tool.
            let signature = entry.without_namespace.as_deref().unwrap_or(entry).signature();
            Capability {
                name: entry.spec.name,
                domain: entry.domain,
                description: signature.description.clone(),
                is_essential: entry.spec.listed,
                parameters: signature.schema(|it| call.caller.is_local() || !it.shape.is_local()),
            }
        });
        Ok(described.collect())
    }
}
