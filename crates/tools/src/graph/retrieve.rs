//! `tmf_retrieve`.

use std::time::{Duration, Instant};

use moorline_graph::{Gap, Judged, Question, Reader, Retrieved};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::{self, Coverage, GapView, ListedClaim, Origin};
use super::{next_cursor, offset};
use crate::arguments::{Count, Name, Report};
use crate::{Call, Result, Spec, Tool};

/// History is asked for so many commits, by the start of the question, and may index for so long.
const COMMITS: usize = 20;
const HISTORY_BYTES: usize = 1000;
const HISTORY_PATIENCE: Duration = Duration::from_millis(20);

/// Nobody pages further, and each page ranks all that come before it.
const DEEPEST: usize = 5000;

/// Find functions, classes, constants, config keys, topics and routes by name, words or meaning,
/// and get their claim ids. For a question about how code fits together use tmf_context.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfRetrieve {
    /// A name, a path or a description
    query: Report,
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
    const SPEC: Spec = super::spec("tmf_retrieve").listed();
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
            let retrieved = reader.retrieve(&query, end)?;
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

/// Brings the graph up to date, and makes the question ready for it.
pub(super) fn prepare(call: &Call, text: &str) -> Result<Question> {
    let (workspace, started) = (call.require_workspace()?, Instant::now());
    call.read_graph(true, |_| Ok(()))?;
    // Whoever has waited for the code to be indexed can spare a little for the commits.
    let patience =
        call.deadline.cap(2 * HISTORY_PATIENCE + started.elapsed().min(Duration::from_secs(2))) / 2;
    let question = workspace.graph.question(text, &call.deadline)?;
    if question.is_one_word() {
        return Ok(question);
    }
    let files = workspace.history.files_for(
        &text[..text.floor_char_boundary(HISTORY_BYTES)],
        COMMITS,
        patience,
        &call.deadline,
    );
    let files =
        files.inspect_err(|error| tracing::debug!(%error, "code is searched without its history"));
    Ok(question.with_history(files.unwrap_or_default()))
}

/// What is broken in a result, and the code that is not understood and may hold another.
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
    reader.search_gaps(&claims, &words)
}
