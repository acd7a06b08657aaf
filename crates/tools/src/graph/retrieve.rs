//! `tmf_retrieve`.

use std::time::Duration;

use moorline_graph::{Gap, Judged, Reader, Retrieved};
use moorline_index::{Mode, Query};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::{self, Coverage, GapView, ListedClaim, Origin};
use super::{next_cursor, offset};
use crate::arguments::{Count, Name, Phrase};
use crate::{Call, Result, Spec, Tool};

/// So few missing vectors, as after an edit or in a small project, are made before the search.
const EMBEDDED_FIRST: u64 = 200;
const EMBEDDING_PATIENCE: Duration = Duration::from_secs(2);

/// Nobody pages further, and each page ranks all that come before it.
const DEEPEST: usize = 5000;

/// Find functions, classes, constants, config keys, topics and routes by name, words or meaning,
/// and get their claim ids. For a question about how code fits together use tmf_context.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfRetrieve {
    /// A name, a path or a description
    query: Phrase,
    /// Up to 50
    #[serde(default)]
    limit: Count<5, 50>,
    /// The last next_cursor
    cursor: Option<Name>,
}

#[derive(Serialize)]
pub(super) struct Claims {
    claims: Vec<ListedClaim>,
    gaps: Vec<GapView>,
    coverage: Coverage,
    confidence_state: &'static str,
    total: usize,
    #[serde(flatten)]
    more: Option<More>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
    #[serde(flatten)]
    origin: Origin,
}

#[derive(Serialize)]
struct More {
    truncated: bool,
    omitted: usize,
    next_cursor: String,
}

impl Tool for TmfRetrieve {
    const SPEC: Spec = super::spec("tmf_retrieve").listed().uses_model();
    type Output = Claims;

    fn check(&self, call: &Call) -> Result<()> {
        offset(self.cursor.as_deref())?;
        call.require_workspace().map(drop)
    }

    fn run(self, call: &Call) -> Result<Claims> {
        let start = offset(self.cursor.as_deref())?.min(DEEPEST);
        let end = (start + self.limit.0).min(DEEPEST);
        let (query, origin) = (prepare(call, &self.query)?, Origin::of(call)?);
        call.read_graph(true, |reader| {
            let retrieved = reader.retrieve(&self.query, &query, end)?;
            let gaps = gaps(reader, &self.query, &retrieved)?;
            let Retrieved { found, total, confidence, degraded } = retrieved;
            let listed = |found: moorline_graph::Found| {
                ListedClaim::new(&Judged { claim: found.claim, stale: None }, Some(found.score))
            };
            Ok(Claims {
                claims: found.into_iter().skip(start).map(listed).collect(),
                coverage: Coverage::of(gaps.is_empty()),
                gaps: view::gaps(gaps),
                confidence_state: confidence.as_str(),
                total,
                more: next_cursor(end, total.min(DEEPEST)).map(|next_cursor| More {
                    truncated: true,
                    omitted: total - end,
                    next_cursor,
                }),
                degraded,
                origin: origin.clone(),
            })
        })
    }
}

/// Embeds the query, and any few claims that an edit has left without vectors.
pub(super) fn prepare(call: &Call, text: &str) -> Result<Query> {
    let graph = &call.require_workspace()?.graph;
    call.read_graph(true, |_| Ok(()))?;
    let embedder = graph.tree().embedder();
    let query = Query::new(text, Mode::Hybrid, 1, embedder, &call.deadline);
    if query.has_meaning() && (1..=EMBEDDED_FIRST).contains(&graph.pending(&call.deadline)?) {
        let patience = call.deadline.within(call.deadline.cap(2 * EMBEDDING_PATIENCE) / 2);
        if let Err(error) = graph.drain(&patience, &|_, _| {}) {
            tracing::debug!(%error, "the search goes ahead with vectors pending");
        }
    }
    Ok(query)
}

/// The broken files that hold a result, or a name in the query.
pub(super) fn gaps(
    reader: &Reader<'_>,
    text: &str,
    retrieved: &Retrieved,
) -> moorline_graph::Result<Vec<Gap>> {
    let claims: Vec<_> = retrieved.found.iter().map(|found| &found.claim).collect();
    let words: Vec<_> = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| word.len() > 3)
        .take(32)
        .collect();
    reader.broken_file_gaps(&claims, &words)
}
