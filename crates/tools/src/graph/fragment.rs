//! `tmf_fragment`.

use std::borrow::Cow;

use moorline_graph::{Boundaries, ClaimId, ClaimScope, Fragment, Hop, Relation, Staleness, Walk};
use moorline_memory::quote;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::FIND_AN_ID;
use super::view::{self, Coverage, EdgeView, GapView, Hint, Origin};
use crate::arguments::{Name, Phrase};
use crate::{Call, Error, Result, Spec, Tool};

/// Walk the code graph both ways from one claim, checking each edge against the working tree.
/// Start with relations ["calls"], hop_limit 1, boundary_types ["function"],
/// semantic_boundaries false. It is not a complete graph: read `gaps`. Fresh means unchanged, not
/// correct. When stale, use tmf_stale_slice.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfFragment {
    /// A claim id from tmf_retrieve, not a name
    entry: Phrase,
    /// Steps from the entry
    #[schemars(range(min = 0, max = 4))]
    hop_limit: u32,
    /// Edges to follow
    #[schemars(length(min = 1))]
    relations: Vec<RelationName>,
    /// Scopes to stop at: file, class, function, declaration, config, topic, api
    #[schemars(length(min = 1))]
    boundary_types: Vec<Name>,
    /// Most edges
    #[serde(default = "most_edges")]
    #[schemars(range(min = 1, max = 128))]
    max_edges: usize,
    /// Most claims
    #[serde(default = "most_nodes")]
    #[schemars(range(min = 1, max = 64))]
    max_nodes: usize,
    /// Stop at writes and publishes_to instead of boundary_types
    #[serde(default = "yes")]
    semantic_boundaries: bool,
    /// Re-index first
    #[serde(default)]
    refresh: bool,
}

fn most_edges() -> usize {
    128
}

fn most_nodes() -> usize {
    64
}

fn yes() -> bool {
    true
}

#[derive(Deserialize)]
struct RelationName(Relation);

impl JsonSchema for RelationName {
    fn schema_name() -> Cow<'static, str> {
        "Relation".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": Relation::ALL })
    }
}

#[derive(Serialize)]
pub(super) struct Walked {
    entry: EntryView,
    verified_hops: Vec<HopView>,
    boundaries: Vec<Boundary>,
    gaps: Vec<GapView>,
    stale_or_unknown: Vec<Doubt>,
    stop_reason: &'static str,
    coverage: Coverage,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(flatten)]
    origin: Origin,
}

#[derive(Serialize)]
#[serde(untagged)]
enum EntryView {
    Found(Hint),
    Missing(String),
}

#[derive(Serialize)]
struct HopView {
    hop: u32,
    #[serde(flatten)]
    edge: EdgeView,
    async_handoff: bool,
}

#[derive(Serialize)]
struct Boundary {
    #[serde(flatten)]
    hint: Hint,
    reached_at_hop: u32,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Doubt {
    Entry {
        #[serde(flatten)]
        hint: Hint,
        reason: &'static str,
        stale_reasons: [&'static str; 1],
    },
    Edge {
        #[serde(flatten)]
        hop: HopView,
        /// The end that has changed, if it was not an import.
        #[serde(skip_serializing_if = "Option::is_none")]
        endpoint: Option<String>,
    },
}

impl Tool for TmfFragment {
    const SPEC: Spec = super::spec("tmf_fragment").listed();
    type Output = Walked;

    fn check(&self, call: &Call) -> Result<()> {
        self.walk()?;
        call.require_workspace().map(drop)
    }

    fn run(self, call: &Call) -> Result<Walked> {
        let (walk, origin) = (self.walk()?, Origin::of(call)?);
        let fragment =
            call.read_graph(self.refresh, |reader| match ClaimId::parse(&self.entry) {
                Some(entry) => reader.fragment(entry, &walk),
                None => Ok(None),
            })?;
        Ok(match fragment {
            Some(fragment) => Walked::of(fragment, origin),
            None => Walked::without_entry(self.entry.into(), origin),
        })
    }
}

impl TmfFragment {
    fn walk(&self) -> Result<Walk> {
        let scope = |word: &Name| {
            ClaimScope::parse(&word.trim().to_lowercase()).ok_or_else(|| {
                let known = ClaimScope::ALL.map(ClaimScope::as_str).join(", ");
                Error::invalid(format!(
                    "`boundary_types` has {}, which is not one of {known}",
                    quote(word)
                ))
            })
        };
        let boundaries = if self.semantic_boundaries {
            Boundaries::Semantic
        } else {
            Boundaries::Scopes(self.boundary_types.iter().map(scope).collect::<Result<_>>()?)
        };
        let relations = Relation::ALL
            .into_iter()
            .filter(|relation| self.relations.iter().any(|name| name.0 == *relation))
            .collect();
        Ok(Walk {
            relations,
            hop_limit: self.hop_limit,
            max_edges: self.max_edges,
            max_nodes: self.max_nodes,
            boundaries,
        })
    }
}

impl Walked {
    fn of(fragment: Fragment, origin: Origin) -> Self {
        let coverage = if fragment.is_complete() {
            Coverage::CompleteForIndexedBoundedQuery
        } else {
            Coverage::Partial
        };
        let entry = Hint::of(&fragment.entry.claim);
        let own_doubt = |why: Staleness| Doubt::Entry {
            hint: entry.clone(),
            reason: "entry_stale_or_unverified",
            stale_reasons: [why.as_str()],
        };
        let doubts: Vec<_> = fragment
            .entry
            .stale
            .map(own_doubt)
            .into_iter()
            .chain(fragment.stale.iter().map(Doubt::about))
            .collect();
        let boundary =
            |(claim, hop): &(_, u32)| Boundary { hint: Hint::of(claim), reached_at_hop: *hop };
        Self {
            hint: (!doubts.is_empty()).then(|| {
                "tmf_stale_slice shows what changed in a claim; refresh:true re-indexes first."
                    .to_owned()
            }),
            entry: EntryView::Found(entry),
            verified_hops: fragment.verified.iter().map(HopView::of).collect(),
            boundaries: fragment.boundaries.iter().map(boundary).collect(),
            gaps: view::gaps(fragment.gaps),
            stale_or_unknown: doubts,
            stop_reason: fragment.stop.as_str(),
            coverage,
            origin,
        }
    }

    fn without_entry(entry: String, origin: Origin) -> Self {
        Self {
            gaps: vec![GapView {
                at: entry.clone(),
                reason: "entry_claim_missing".to_owned(),
                detail: "the index has no claim of this id".to_owned(),
            }],
            entry: EntryView::Missing(entry),
            verified_hops: Vec::new(),
            boundaries: Vec::new(),
            stale_or_unknown: Vec::new(),
            stop_reason: "entry_missing",
            coverage: Coverage::Partial,
            hint: Some(FIND_AN_ID.to_owned()),
            origin,
        }
    }
}

impl HopView {
    fn of(hop: &Hop) -> Self {
        Self { hop: hop.hop, edge: EdgeView::of(&hop.edge), async_handoff: hop.is_async() }
    }
}

impl Doubt {
    fn about(hop: &Hop) -> Self {
        let stale_end =
            [&hop.edge.source, &hop.edge.target].into_iter().find(|end| end.stale.is_some());
        Self::Edge {
            hop: HopView::of(hop),
            endpoint: stale_end.map(|end| end.claim.id.to_string()),
        }
    }
}
