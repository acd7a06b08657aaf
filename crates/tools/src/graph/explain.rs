//! `tmf_explain`.

use moorline_graph::{ClaimId, Judged, Language, Reader, Reason, Relation, Staleness};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::no_such_claim;
use super::view::{self, EdgeView, ListedClaim, Origin};
use crate::arguments::Name;
use crate::notes::view::{Item, list_in_passing};
use crate::{Call, Result, Spec, Tool};

const SOURCE_CHARS: usize = 12_000;

/// The most edges in each direction, and the most unresolved calls.
const MOST_LISTED: usize = 25;

/// One claim, and whether its code is unchanged since indexing. For what changed use
/// tmf_stale_slice.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfExplain {
    /// From tmf_retrieve
    claim_id: Name,
    /// Add source, edges, unresolved calls, notes
    #[serde(default)]
    full: bool,
    /// Re-index first
    #[serde(default)]
    refresh: bool,
}

#[derive(Serialize)]
pub(super) struct Explained {
    view: &'static str,
    claim: ClaimView,
    #[serde(flatten)]
    origin: Origin,
}

#[derive(Serialize)]
struct ClaimView {
    #[serde(flatten)]
    listed: ListedClaim,
    stale_reasons: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    language: Option<&'static str>,
    #[serde(skip_serializing_if = "String::is_empty")]
    doc: String,
    #[serde(flatten)]
    details: Option<Details>,
}

#[derive(Serialize)]
struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    edges: Vec<EdgeView>,
    unresolved: Vec<Unresolved>,
    notes: Vec<Item>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

#[derive(Serialize)]
struct Unresolved {
    expr: String,
    reason: Reason,
    /// Left out once the code has changed, because the call may be anywhere or gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
}

impl Tool for TmfExplain {
    const SPEC: Spec = super::spec("tmf_explain").listed();
    type Output = Explained;

    fn check(&self, call: &Call) -> Result<()> {
        call.require_workspace().map(drop)
    }

    fn run(self, call: &Call) -> Result<Explained> {
        let missing = || no_such_claim("claim_id", &self.claim_id);
        let id = ClaimId::parse(&self.claim_id).ok_or_else(missing)?;
        let found = call.read_graph(self.refresh, |reader| {
            let Some(judged) = reader.judged(id)? else { return Ok(None) };
            let details = self.full.then(|| details(call, reader, &judged)).transpose()?;
            Ok(Some((judged, details)))
        })?;
        let (judged, mut details) = found.ok_or_else(missing)?;
        if let Some(details) = &mut details {
            details.notes =
                list_in_passing(call, |notes| notes.about(std::slice::from_ref(&judged.claim)))?;
        }
        let claim = ClaimView {
            listed: ListedClaim::new(&judged, None),
            stale_reasons: judged.stale.map(Staleness::as_str).into_iter().collect(),
            language: Language::of_path(&judged.claim.path)
                .filter(|_| !id.is_shared())
                .map(Language::name),
            doc: judged.claim.doc,
            details,
        };
        Ok(Explained {
            view: if self.full { "full" } else { "thin" },
            claim,
            origin: Origin::of(call)?,
        })
    }
}

fn details(call: &Call, reader: &Reader<'_>, judged: &Judged) -> moorline_graph::Result<Details> {
    let id = judged.claim.id;
    let mut source = reader.source(judged)?;
    if let Some(source) = &mut source {
        call.mask_source(&judged.claim.path, source);
    }
    let calls = reader.unresolved_from(id)?;
    let (outgoing, incoming): (Vec<_>, Vec<_>) =
        reader.incident(id, &Relation::ALL)?.into_iter().partition(|edge| edge.source == id);
    let mut edges = Vec::new();
    for edge in outgoing.iter().take(MOST_LISTED).chain(incoming.iter().take(MOST_LISTED)) {
        edges.extend(reader.judge_edge(edge)?.as_ref().map(EdgeView::of));
    }
    let mut unresolved = Vec::new();
    for call in calls.iter().take(MOST_LISTED) {
        let line = judged.stale.is_none().then(|| reader.line_today(call)).transpose()?;
        unresolved.push(Unresolved { expr: call.expr.to_string(), reason: call.reason, line });
    }
    let is_long = source.as_ref().is_some_and(|source| source.chars().count() > SOURCE_CHARS);
    Ok(Details {
        truncated: is_long || outgoing.len().max(incoming.len()).max(calls.len()) > MOST_LISTED,
        source: source.map(|source| view::cut(&source, SOURCE_CHARS)),
        edges,
        unresolved,
        notes: Vec::new(),
    })
}
