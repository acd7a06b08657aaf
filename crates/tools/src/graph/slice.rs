//! `tmf_stale_slice`.

use moorline_graph::{ClaimId, JudgedEdge, Relation, Staleness};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::no_such_claim;
use super::view::{self, Hint, Origin};
use crate::arguments::{Count, Name, Phrase};
use crate::{Call, Result, Spec, Tool};

const DIFF_CHARS: usize = 8000;
const MOST_NEIGHBOURS: i64 = 16;

/// For a claim that is stale: a diff of what changed since indexing, and the least to re-read.
/// If it was re-indexed meanwhile, the diff is its last change.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfStaleSlice {
    /// The stale claim
    claim_id: Name,
    /// Your task, to rank neighbours
    question: Option<Phrase>,
    /// Up to 16
    #[serde(default)]
    max_required_reads: Count<4, 16>,
    /// 0 to 16; default 4
    #[schemars(extend("x-unlisted" = true))]
    max_optional_neighbors: Option<i64>,
    /// Re-index first
    #[serde(default)]
    refresh: bool,
}

#[derive(Serialize)]
pub(super) struct Plan {
    claim_id: String,
    claim_fresh: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stale_reasons: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    required_reads: Vec<Read>,
    optional_fresh_neighbors: Vec<Neighbour>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
    #[serde(flatten)]
    origin: Origin,
}

#[derive(Serialize)]
struct Read {
    #[serde(flatten)]
    hint: Hint,
    reason: &'static str,
}

#[derive(Serialize)]
struct Neighbour {
    #[serde(flatten)]
    hint: Hint,
    relation: Relation,
    /// `in` if the neighbour is the caller, reader or subtype.
    direction: &'static str,
}

impl Tool for TmfStaleSlice {
    const SPEC: Spec = super::spec("tmf_stale_slice").listed();
    type Output = Plan;

    fn check(&self, call: &Call) -> Result<()> {
        call.require_workspace().map(drop)
    }

    fn run(self, call: &Call) -> Result<Plan> {
        let missing = || no_such_claim("claim_id", &self.claim_id);
        let id = ClaimId::parse(&self.claim_id).ok_or_else(missing)?;
        let question = self.question.as_deref().unwrap_or_default();
        let mut slice = call
            .read_graph(self.refresh, |reader| reader.slice(id, question))?
            .ok_or_else(missing)?;

        if let Some((former, diff)) = slice.former.as_ref().zip(slice.diff.as_mut()) {
            call.mask_source(&former.path, diff);
        }
        let stale = slice.current.map_or(Some(Staleness::Missing), |judged| judged.stale);
        let (reads, neighbours) = (
            self.max_required_reads.0,
            self.max_optional_neighbors.unwrap_or(4).clamp(0, MOST_NEIGHBOURS) as usize,
        );
        let neighbour = |edge: &JudgedEdge| Neighbour {
            hint: Hint::of(&edge.other_end(id).claim),
            relation: edge.relation,
            direction: if edge.source.claim.id == id { "out" } else { "in" },
        };
        Ok(Plan {
            claim_id: id.to_string(),
            claim_fresh: stale.is_none(),
            stale_reasons: stale.map(Staleness::as_str).into_iter().collect(),
            truncated: slice.required.len() > reads
                || slice.diff.as_ref().is_some_and(|diff| diff.chars().count() > DIFF_CHARS),
            diff: slice.diff.map(|diff| view::cut(&diff, DIFF_CHARS)),
            required_reads: slice
                .required
                .iter()
                .take(reads)
                .map(|(claim, reason)| Read { hint: Hint::of(claim), reason: reason.as_str() })
                .collect(),
            optional_fresh_neighbors: slice
                .neighbours
                .iter()
                .take(neighbours)
                .map(neighbour)
                .collect(),
            origin: Origin::of(call)?,
        })
    }
}
