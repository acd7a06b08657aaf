//! How `tmf_callers` and its kin are told which claim to look at.

use moorline_graph::{Claim, ClaimId, ClaimScope, Edge, Gap, Judged, JudgedEdge, Reader};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::{self, Coverage, GapView, Hint, ListedClaim, Origin};
use super::{next_cursor, no_such_claim, offset};
use crate::arguments::{Count, Name, Phrase};
use crate::results::Success;
use crate::{Call, Error, Result};

const MOST_CANDIDATES: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Subject {
    /// From tmf_retrieve; or give qualname
    claim_id: Option<Name>,
    /// `Cart.total`, or just `total`
    qualname: Option<Phrase>,
    /// File or folder of qualname
    path: Option<Phrase>,
    /// Up to 500
    #[serde(default)]
    limit: Count<100, 500>,
    /// The last next_cursor
    cursor: Option<Name>,
}

/// What is said about the claim, or that no one claim has the name.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Answer<T> {
    Found {
        status: Success,
        node_id: String,
        node: Hint,
        #[serde(flatten)]
        lists: T,
        total: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        next_cursor: Option<String>,
        coverage: Coverage,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        gaps: Vec<GapView>,
        #[serde(flatten)]
        origin: Origin,
    },
    Unclear {
        status: Unclear,
        candidates: Vec<ListedClaim>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        truncated: bool,
        hint: String,
        #[serde(flatten)]
        origin: Origin,
    },
}

/// Why no one claim has the name.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unclear {
    NotFound,
    Ambiguous,
}

/// One page of a tool's lists.
pub(super) struct Listing<T> {
    pub(super) lists: T,
    /// How many items its main list has, over all pages.
    pub(super) total: usize,
    /// How many its longest list has.
    pub(super) longest: usize,
    /// Whether the graph is known to lack none.
    pub(super) is_certain: bool,
    pub(super) gaps: Vec<Gap>,
}

/// Which part of each list to give.
#[derive(Clone, Copy)]
pub(super) struct Page {
    offset: usize,
    pub(super) limit: usize,
}

impl Page {
    pub(super) fn of(
        self,
        reader: &Reader<'_>,
        edges: &[Edge],
    ) -> moorline_graph::Result<Vec<JudgedEdge>> {
        edges
            .iter()
            .skip(self.offset)
            .take(self.limit)
            .filter_map(|edge| reader.judge_edge(edge).transpose())
            .collect()
    }

    pub(super) fn is_first(self) -> bool {
        self.offset == 0
    }
}

impl Subject {
    pub(super) fn check(&self, call: &Call) -> Result<()> {
        if self.claim_id.is_none() && self.qualname.is_none() {
            return Err(Error::invalid("give `claim_id` or `qualname`"));
        }
        offset(self.cursor.as_deref())?;
        call.require_workspace().map(drop)
    }

    /// Refreshes the graph, finds the claim among `scopes`, and has `list` describe it.
    pub(super) fn answer<T>(
        &self,
        call: &Call,
        scopes: &[&[ClaimScope]],
        list: impl Fn(&Reader<'_>, &Claim, Page) -> moorline_graph::Result<Listing<T>>,
    ) -> Result<Answer<T>> {
        let page = Page { offset: offset(self.cursor.as_deref())?, limit: self.limit.0 };
        let origin = Origin::of(call)?;
        let name = self.claim_id.as_deref().or(self.qualname.as_deref()).unwrap_or_default();
        let answer = call.read_graph(true, |reader| {
            let claims = match ClaimId::parse(name) {
                Some(id) => Vec::from_iter(reader.claim(id)?),
                None if self.claim_id.is_some() => Vec::new(),
                None => without_env_keys(reader.candidates(name, self.path.as_deref(), scopes)?),
            };
            let unclear = |status, claims: &[Claim], hint: &str| Answer::Unclear {
                status,
                candidates: claims.iter().take(MOST_CANDIDATES).map(candidate).collect(),
                truncated: claims.len() > MOST_CANDIDATES,
                hint: hint.to_owned(),
                origin: origin.clone(),
            };
            Ok(match claims.as_slice() {
                [] if self.claim_id.is_some() => None,
                [] => Some(unclear(
                    Unclear::NotFound,
                    &near_misses(reader, name)?,
                    "Nothing of this kind has that name there. tmf_retrieve searches by words.",
                )),
                [claim] => {
                    let Listing { lists, total, longest, is_certain, mut gaps } =
                        list(reader, claim, page)?;
                    gaps.extend(reader.broken_gaps(&[claim])?);
                    let gaps = Gap::distinct(gaps);
                    Some(Answer::Found {
                        status: Success::Ok,
                        node_id: claim.id.to_string(),
                        node: Hint::of(claim),
                        lists,
                        total,
                        next_cursor: next_cursor(page.offset + page.limit, longest),
                        coverage: Coverage::of(is_certain && gaps.is_empty()),
                        gaps: view::gaps(gaps),
                        origin: origin.clone(),
                    })
                }
                several => Some(unclear(
                    Unclear::Ambiguous,
                    several,
                    "Call again with a candidate's claim_id, or with `path`.",
                )),
            })
        })?;
        answer.ok_or_else(|| no_such_claim("claim_id", name))
    }
}

/// The claims with the same last name, in any place and of any scope.
fn near_misses(reader: &Reader<'_>, name: &str) -> moorline_graph::Result<Vec<Claim>> {
    reader.named(name.rsplit(['.', ':', '#']).next().unwrap_or(name))
}

/// A key of a `.env` file is no rival of the variable that it sets.
fn without_env_keys(mut claims: Vec<Claim>) -> Vec<Claim> {
    let ids: Vec<_> = claims.iter().map(|claim| claim.id).collect();
    claims.retain(|claim| claim.variable().is_none_or(|variable| !ids.contains(&variable)));
    claims
}

/// More than a hint, because only a signature tells overloads apart.
fn candidate(claim: &Claim) -> ListedClaim {
    ListedClaim::new(&Judged { claim: claim.clone(), stale: None }, None)
}
