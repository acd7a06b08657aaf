//! The shapes that graph answers share.

use std::sync::Arc;

use moorline_graph::{Claim, ClaimScope, Evidence, Gap, Judged, JudgedEdge, Relation};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use crate::results::rounded;
use crate::{Call, Result};

/// Signatures are there to recognise a claim by, not to be read whole.
const SIGNATURE_CHARS: usize = 200;

/// Enough to find a claim again, in the index or in the source.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hint {
    pub claim_id: String,
    pub qualname: String,
    pub path: Arc<str>,
    pub scope: ClaimScope,
    pub line_start: u32,
    pub line_end: u32,
}

impl Hint {
    pub(crate) fn of(claim: &Claim) -> Self {
        Self {
            claim_id: claim.id.to_string(),
            qualname: claim.qualname.clone(),
            path: Arc::clone(&claim.path),
            scope: claim.scope,
            line_start: claim.line_start,
            line_end: claim.line_end,
        }
    }
}

/// A claim in a list of results.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ListedClaim {
    pub id: String,
    #[serde(flatten)]
    pub hint: Hint,
    pub signature: String,
    pub fresh: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
}

impl ListedClaim {
    pub(super) fn new(Judged { claim, stale }: &Judged, score: Option<f32>) -> Self {
        Self {
            id: claim.id.to_string(),
            hint: Hint::of(claim),
            signature: cut(&claim.signature, SIGNATURE_CHARS),
            fresh: stale.is_none(),
            score: score.map(rounded),
        }
    }
}

/// The working tree that an answer is about.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Origin {
    pub root: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
}

impl Origin {
    pub(crate) fn of(call: &Call) -> Result<Self> {
        let workspace = call.require_workspace()?;
        let checkout = workspace.tree.checkout();
        Ok(Self { root: checkout.root().display().to_string(), branch: checkout.branch() })
    }
}

/// Whether anything may be missing from an answer.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    Complete,
    /// A walk's word for it: the walk has bounds of its own.
    CompleteForIndexedBoundedQuery,
    Partial,
}

impl Coverage {
    pub(super) fn of(is_complete: bool) -> Self {
        if is_complete { Self::Complete } else { Self::Partial }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GapView {
    pub at: String,
    pub reason: String,
    pub detail: String,
}

pub(crate) fn gaps(gaps: Vec<Gap>) -> Vec<GapView> {
    gaps.into_iter()
        .map(|Gap { at, reason, detail }| GapView {
            at,
            reason: reason.as_str().to_owned(),
            detail,
        })
        .collect()
}

/// A value for each end of an edge, under the names that its relation gives them.
#[derive(Debug, Clone)]
pub(super) struct Ends<T> {
    relation: Relation,
    values: [T; 2],
}

impl<T> Ends<T> {
    pub(super) fn new(edge: &JudgedEdge, view: impl Fn(&Claim) -> T) -> Self {
        Self {
            relation: edge.relation,
            values: [view(&edge.source.claim), view(&edge.target.claim)],
        }
    }
}

impl<T: Serialize> Serialize for Ends<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keys = match self.relation {
            Relation::Calls => ["caller_id", "callee_id"],
            Relation::Reads => ["reader_id", "declaration_id"],
            Relation::Writes => ["writer_id", "declaration_id"],
            Relation::Inherits => ["child_id", "parent_id"],
            Relation::Overrides => ["method_id", "overridden_id"],
            Relation::UsesType => ["user_id", "type_id"],
            Relation::ReadsEnv => ["reader_id", "env_id"],
            Relation::ReadsConfigKey => ["reader_id", "config_id"],
            Relation::Injects => ["injector_id", "bean_id"],
            Relation::PublishesTo | Relation::SubscribesTo => ["source_id", "topic_id"],
            Relation::PublishesType | Relation::ListensType => ["source_id", "type_id"],
        };
        let mut map = serializer.serialize_map(Some(2))?;
        keys.iter()
            .zip(&self.values)
            .try_for_each(|(key, value)| map.serialize_entry(key, value))?;
        map.end()
    }
}

/// An edge with both its ends.
#[derive(Debug, Clone, Serialize)]
pub(super) struct EdgeView {
    relation_kind: Relation,
    endpoints: Ends<String>,
    endpoint_hints: Ends<Hint>,
    lines: Vec<u32>,
    evidence: Evidence,
    /// Why it cannot be vouched for.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
}

impl EdgeView {
    pub(super) fn of(edge: &JudgedEdge) -> Self {
        Self {
            relation_kind: edge.relation,
            endpoints: Ends::new(edge, |claim| claim.id.to_string()),
            endpoint_hints: Ends::new(edge, Hint::of),
            lines: edge.lines.clone(),
            evidence: edge.evidence,
            reason: edge.stale.map(moorline_graph::Staleness::as_str),
        }
    }
}

/// At most `chars` characters of `text`, the last being `…` if there were more.
pub(super) fn cut(text: &str, chars: usize) -> String {
    if text.chars().nth(chars).is_none() {
        text.to_owned()
    } else {
        text.chars().take(chars.saturating_sub(1)).chain(['…']).collect()
    }
}
