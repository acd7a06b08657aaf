//! `tmf_context`.

use moorline_graph::{Claim, Evidence, Judged, JudgedEdge, Reader, Relation};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::retrieve;
use super::view::{self, Coverage, Ends, GapView, ListedClaim, Origin};
use crate::arguments::{Count, Report};
use crate::notes::view::{Item, list_in_passing};
use crate::{Call, Result, Spec, Tool};

/// An answer with empty lists takes nearly this much.
const LEAST_CHARS: usize = 180;

/// About what a claim and its share of the relations take.
const CHARS_PER_CLAIM: usize = 400;

/// The edges of each claim that compete for a place.
const EDGES_PER_CLAIM: usize = 3;

/// Start here for a question about the code: the most relevant symbols, how they relate, and the
/// notes about them, within a size budget. To list matches for a name use tmf_retrieve.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfContext {
    /// What you want to know
    question: Report,
    /// Size of the answer
    #[serde(default)]
    max_chars: Count<3000, 100_000>,
}

#[derive(Serialize)]
pub(super) struct Context {
    claims: Vec<ListedClaim>,
    relations: Vec<Related>,
    notes: Vec<Item>,
    gaps: Vec<GapView>,
    coverage: Coverage,
    truncated: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
    #[serde(flatten)]
    origin: Option<Origin>,
}

/// An edge in a third of the space that hints for both ends would take.
#[derive(Serialize)]
struct Related {
    kind: Relation,
    from: String,
    to: String,
    lines: Vec<u32>,
    evidence: Evidence,
    endpoints: Ends<String>,
}

impl Tool for TmfContext {
    const SPEC: Spec = super::spec("tmf_context").listed();
    type Output = Context;

    fn check(&self, call: &Call) -> Result<()> {
        call.require_workspace().map(drop)
    }

    fn run(self, call: &Call) -> Result<Context> {
        let budget = self.max_chars.0.max(LEAST_CHARS);
        let query = retrieve::prepare(call, &self.question)?;
        let (claims, edges, gaps, degraded) = call.read_graph(true, |reader| {
            let retrieved = reader.retrieve(&query, (budget / CHARS_PER_CLAIM).clamp(3, 50))?;
            let mut gaps = retrieve::gaps(reader, &self.question, &retrieved)?;
            let claims: Vec<Claim> = retrieved.found.into_iter().map(|found| found.claim).collect();
            for claim in claims.iter().take(2) {
                gaps.extend(reader.unresolved_gap(claim)?);
            }
            let edges = telling_edges(reader, &claims)?;
            Ok((claims, edges, gaps, retrieved.degraded))
        })?;
        let whole = Context {
            notes: list_in_passing(call, |notes| notes.about(&claims))?,
            claims: claims
                .into_iter()
                .map(|claim| ListedClaim::new(&Judged { claim, stale: None }, None))
                .collect(),
            relations: edges.iter().map(Related::of).collect(),
            coverage: Coverage::of(gaps.is_empty()),
            gaps: view::gaps(gaps),
            truncated: false,
            degraded,
            origin: Some(Origin::of(call)?),
        };
        Ok(whole.within(budget))
    }
}

/// The edges among `claims`, and then a few of each claim's others, the best claims' first.
fn telling_edges(reader: &Reader<'_>, claims: &[Claim]) -> moorline_graph::Result<Vec<JudgedEdge>> {
    let (mut among, mut others) = (Vec::new(), Vec::new());
    for claim in claims {
        let mut edges = reader.incident(claim.id, &Relation::ALL)?;
        edges.retain(|edge| !among.contains(edge));
        among.extend(edges.extract_if(.., |edge| {
            claims.iter().any(|other| other.id == edge.other_end(claim.id))
        }));
        edges.sort_by_key(|edge| matches!(edge.relation, Relation::Reads | Relation::UsesType));
        // A function with many callees must still show a caller.
        let user = edges
            .iter()
            .position(|edge| edge.target == claim.id)
            .map(|position| edges.remove(position));
        others.extend(user.into_iter().chain(edges).take(EDGES_PER_CLAIM));
    }
    among.iter().chain(&others).filter_map(|edge| reader.judge_edge(edge).transpose()).collect()
}

impl Related {
    fn of(edge: &JudgedEdge) -> Self {
        let name = |claim: &Claim| match claim.parent {
            Some(_) => format!("{}::{}", claim.path, claim.qualname),
            None => claim.qualname.clone(),
        };
        Self {
            kind: edge.relation,
            from: name(&edge.source.claim),
            to: name(&edge.target.claim),
            lines: edge.lines.iter().copied().take(5).collect(),
            evidence: edge.evidence,
            endpoints: Ends::new(edge, |claim| claim.id.to_string()),
        }
    }
}

impl Context {
    /// Drops the last item of whichever list most exceeds its share, until the answer fits.
    fn within(mut self, budget: usize) -> Self {
        fn sizes<T: Serialize>(items: &[T]) -> Vec<usize> {
            items.iter().map(|item| size(item) + 1).collect()
        }
        const SHARES: [usize; 4] = [5, 3, 4, 1];
        let mut lists =
            [sizes(&self.claims), sizes(&self.relations), sizes(&self.notes), sizes(&self.gaps)];
        let mut total = size(&self);
        while total > budget {
            // The best claim is the answer; all else only adds to it.
            let may_go = |list: &usize| lists[*list].len() > usize::from(*list == 0);
            let fullest = (0..lists.len())
                .filter(may_go)
                .max_by_key(|list| lists[*list].iter().sum::<usize>() / SHARES[*list]);
            let Some(list) = fullest else { break };
            let freed = lists[list].pop().unwrap_or_default() - usize::from(lists[list].is_empty());
            total -= freed;
            self.truncated = true;
        }
        self.claims.truncate(lists[0].len());
        self.relations.truncate(lists[1].len());
        self.notes.truncate(lists[2].len());
        self.gaps.truncate(lists[3].len());
        let last_resorts: [fn(&mut Self); 3] = [
            |answer| {
                let first = answer.degraded.iter().take(1);
                answer.degraded = first.map(|reason| view::cut(reason, 25)).collect();
            },
            |answer| answer.origin = None,
            |answer| answer.claims.clear(),
        ];
        for shrink in last_resorts {
            if size(&self) > budget {
                shrink(&mut self);
                self.truncated = true;
            }
        }
        if self.truncated {
            self.coverage = Coverage::Partial;
        }
        self
    }
}

/// The length in bytes, which is never less than that in characters.
fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}
