//! `tmf_callers`.

use std::sync::Arc;

use moorline_graph::{Claim, ClaimScope, Evidence, JudgedEdge, Reader, Reason, UnresolvedCall};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::subject::{Answer, Listing, Subject};
use crate::{Call, Result, Spec, Tool};

/// A common name has thousands of unresolved calls, and they are only leads.
const MOST_POSSIBLE: usize = 20;

const LITERALS: &str = "This language builds a type with a literal, which is no call. \
                        tmf_fragment with relations [\"uses_type\"] finds those places.";

/// Who calls a function or constructs a class, as of this instant. Use it before changing one;
/// tmf_fragment goes further. `possible` and `gaps` hold every other use of the name.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfCallers {
    #[serde(flatten)]
    subject: Subject,
}

#[derive(Serialize, Deserialize)]
pub struct Lists {
    pub callers: Vec<Caller>,
    pub via_supertypes: Vec<Caller>,
    pub possible: Vec<Caller>,
    /// There are more possible callers.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Caller {
    #[serde(rename = "caller_id")]
    pub id: String,
    #[serde(rename = "caller_path")]
    pub path: Arc<str>,
    #[serde(rename = "caller_qualname")]
    pub qualname: String,
    pub lines: Vec<u32>,
    #[serde(flatten)]
    pub basis: Basis,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Basis {
    Bound {
        evidence: Evidence,
        /// What the call is bound to, if not the claim that was asked about.
        #[serde(skip_serializing_if = "Option::is_none")]
        callee_qualname: Option<String>,
    },
    Unresolved {
        expr: String,
        reason: Reason,
    },
}

impl Tool for TmfCallers {
    const SPEC: Spec = super::spec("tmf_callers").listed();
    type Output = Answer<Lists>;

    fn check(&self, call: &Call) -> Result<()> {
        self.subject.check(call)
    }

    fn run(self, call: &Call) -> Result<Self::Output> {
        let scopes: [&[_]; 3] = [
            &[ClaimScope::Function],
            &[ClaimScope::Class],
            &[ClaimScope::Declaration, ClaimScope::Api],
        ];
        self.subject.answer(call, &scopes, |reader, claim, page| {
            let room = MOST_POSSIBLE.min(page.limit);
            let found = reader.callers(claim, room + 1)?;
            let bound = |edge: JudgedEdge| {
                let callee = edge.target.claim;
                let callee_qualname = (callee.id != claim.id).then_some(callee.qualname);
                Caller::new(
                    edge.source.claim,
                    edge.lines,
                    Basis::Bound { evidence: edge.evidence, callee_qualname },
                )
            };
            let shown = if page.is_first() {
                &found.possible[..found.possible.len().min(room)]
            } else {
                &[]
            };
            Ok(Listing {
                lists: Lists {
                    callers: page.of(reader, &found.direct)?.into_iter().map(bound).collect(),
                    via_supertypes: page
                        .of(reader, &found.via_supertypes)?
                        .into_iter()
                        .map(bound)
                        .collect(),
                    possible: possible(reader, shown)?,
                    truncated: page.is_first() && found.possible.len() > room,
                    hint: claim.is_built_without_calls().then(|| LITERALS.to_owned()),
                },
                total: found.direct.len(),
                longest: found.direct.len().max(found.via_supertypes.len()),
                is_certain: found.possible.is_empty() && !claim.is_built_without_calls(),
                gaps: found.gaps,
            })
        })
    }
}

impl Caller {
    fn new(claim: Claim, lines: Vec<u32>, basis: Basis) -> Self {
        Self { id: claim.id.to_string(), path: claim.path, qualname: claim.qualname, lines, basis }
    }
}

fn possible(reader: &Reader<'_>, calls: &[UnresolvedCall]) -> moorline_graph::Result<Vec<Caller>> {
    let mut callers = Vec::new();
    for same in calls.chunk_by(|one, other| (one.from, &one.expr) == (other.from, &other.expr)) {
        let basis = Basis::Unresolved { expr: same[0].expr.to_string(), reason: same[0].reason };
        let mut lines: Vec<_> = same.iter().map(|call| call.line).collect();
        lines.sort_unstable();
        lines.dedup();
        callers.extend(reader.claim(same[0].from)?.map(|claim| Caller::new(claim, lines, basis)));
    }
    Ok(callers)
}
