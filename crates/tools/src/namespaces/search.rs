//! `memory_search`.

use moorline_index::snippet;
use moorline_memory::namespaces::Metadata;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MOST_CHARS_SHOWN, PASSAGE_CHARS, Shown};
use crate::arguments::{Count, Mode, Name, Phrase};
use crate::reranking::Reranking;
use crate::results::rounded;
use crate::{Call, Result, RunsOn, Spec, Tool};

/// Search one namespace filled by memory_upsert. For notes and Markdown use semantic_search.
#[derive(Deserialize, JsonSchema)]
pub(super) struct MemorySearch {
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
pub(super) struct Matches {
    namespace: String,
    query: String,
    count: usize,
    matches: Vec<Shown>,
    confidence_state: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

impl Tool for MemorySearch {
    const SPEC: Spec = Spec::reads("memory_search")
        .runs_on(RunsOn::list("matches", &["id"], &["-score"]))
        .listed()
        .uses_model();
    type Output = Matches;

    fn limit(&self) -> usize {
        self.top_k.0
    }

    fn run(self, call: &Call) -> Result<Matches> {
        let mode = self.mode.unwrap_or_default().into();
        let memory = call.memory()?;
        let reranking = Reranking { wanted: self.rerank, query: &self.query, limit: self.top_k.0 };
        let query = memory.query(&self.query, mode, reranking.pool());
        let mut found = memory.namespaces().search(&self.namespace, &query, &self.filter)?;
        found.degraded.extend(reranking.apply(call, &mut found.matches, |(_, hit)| hit));
        let matches: Vec<Shown> = (found.matches.into_iter())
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
            count: matches.len(),
            truncated: matches.iter().any(|shown| shown.truncated),
            matches,
            confidence_state: found.confidence.as_str(),
            degraded: found.degraded,
        })
    }
}
