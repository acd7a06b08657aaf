//! `tmf_readers`, `tmf_writers` and `tmf_subtypes`.

use moorline_graph::{Claim, ClaimScope, JudgedEdge, Reader, Relation, SymbolKind};
use schemars::JsonSchema;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::subject::{Answer, Listing, Page, Subject};
use crate::{Call, Result, Spec, Tool};

const VALUES: &[&[ClaimScope]] = &[
    &[ClaimScope::Declaration],
    &[ClaimScope::Config],
    &[ClaimScope::Topic],
    &[ClaimScope::Function],
];

/// Who reads a constant, field, property, variable, configuration key or environment variable, or
/// subscribes to a topic, as of this instant. For functions use tmf_callers.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfReaders {
    #[serde(flatten)]
    subject: Subject,
}

/// Who assigns a field or variable, or publishes to a topic, as of this instant.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfWriters {
    #[serde(flatten)]
    subject: Subject,
}

/// The types that directly extend (`subtypes`) or implement (`implementors`) a class, interface or
/// trait, as of this instant. For deeper levels use tmf_fragment with `inherits`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct TmfSubtypes {
    #[serde(flatten)]
    subject: Subject,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Lists {
    Readers { readers: Vec<User> },
    Writers { writers: Vec<User> },
    Types { subtypes: Vec<User>, implementors: Vec<User> },
}

/// The source of an edge. Its keys are named after the roles of the two ends, as in `reader_id`.
pub(super) struct User {
    roles: [&'static str; 2],
    relation: &'static str,
    edge: JudgedEdge,
}

#[derive(Serialize)]
struct Anchor<'a> {
    path: &'a str,
    line_start: u32,
    line_end: u32,
}

impl Serialize for User {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { roles: [role, other], relation, edge } = self;
        let Claim { id, path, qualname, line_start, line_end, .. } = &edge.source.claim;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry(&format!("{role}_id"), &id.to_string())?;
        map.serialize_entry(&format!("{role}_path"), path)?;
        map.serialize_entry(&format!("{role}_qualname"), qualname)?;
        map.serialize_entry(&format!("{other}_qualname"), &edge.target.claim.qualname)?;
        map.serialize_entry("relation", relation)?;
        map.serialize_entry("lines", &edge.lines)?;
        map.serialize_entry(
            "resolution",
            if edge.evidence == moorline_graph::Evidence::Observed {
                "declared"
            } else {
                "deduced"
            },
        )?;
        map.serialize_entry("evidence", &edge.evidence)?;
        map.serialize_entry(
            "anchor",
            &Anchor { path, line_start: *line_start, line_end: *line_end },
        )?;
        map.end()
    }
}

/// One page of the claims that have one of `relations` to `claim`, and how many there are in all.
fn users(
    reader: &Reader<'_>,
    claim: &Claim,
    page: Page,
    relations: &[Relation],
    roles: [&'static str; 2],
) -> moorline_graph::Result<(Vec<User>, usize)> {
    let mut edges = reader.incoming(claim.id, relations)?;
    if let Some(variable) = claim.variable() {
        edges.extend(reader.incoming(variable, relations)?);
    }
    let user = |edge: JudgedEdge| User { roles, relation: edge.relation.as_str(), edge };
    Ok((page.of(reader, &edges)?.into_iter().map(user).collect(), edges.len()))
}

/// A key, a variable of the environment or a topic may be spelt in too many ways to account for all.
fn listing(
    reader: &Reader<'_>,
    claim: &Claim,
    lists: Lists,
    total: usize,
) -> moorline_graph::Result<Listing<Lists>> {
    let is_certain = matches!(claim.scope, ClaimScope::Class | ClaimScope::Declaration)
        || claim.kind == Some(SymbolKind::Property);
    let known = reader.incoming(claim.id, &Relation::ALL)?;
    let gaps = reader.lead_gaps(claim, &known.iter().collect::<Vec<_>>())?;
    Ok(Listing { lists, total, longest: total, is_certain, gaps })
}

impl Tool for TmfReaders {
    const SPEC: Spec = super::spec("tmf_readers");
    type Output = Answer<Lists>;

    fn check(&self, call: &Call) -> Result<()> {
        self.subject.check(call)
    }

    fn run(self, call: &Call) -> Result<Self::Output> {
        let relations =
            [Relation::Reads, Relation::ReadsEnv, Relation::ReadsConfigKey, Relation::SubscribesTo];
        self.subject.answer(call, VALUES, |reader, claim, page| {
            let (readers, total) =
                users(reader, claim, page, &relations, ["reader", "declaration"])?;
            listing(reader, claim, Lists::Readers { readers }, total)
        })
    }
}

impl Tool for TmfWriters {
    const SPEC: Spec = super::spec("tmf_writers");
    type Output = Answer<Lists>;

    fn check(&self, call: &Call) -> Result<()> {
        self.subject.check(call)
    }

    fn run(self, call: &Call) -> Result<Self::Output> {
        let relations = [Relation::Writes, Relation::PublishesTo];
        self.subject.answer(call, VALUES, |reader, claim, page| {
            let (writers, total) =
                users(reader, claim, page, &relations, ["writer", "declaration"])?;
            listing(reader, claim, Lists::Writers { writers }, total)
        })
    }
}

impl Tool for TmfSubtypes {
    const SPEC: Spec = super::spec("tmf_subtypes");
    type Output = Answer<Lists>;

    fn check(&self, call: &Call) -> Result<()> {
        self.subject.check(call)
    }

    fn run(self, call: &Call) -> Result<Self::Output> {
        self.subject.answer(call, &[&[ClaimScope::Class]], |reader, claim, page| {
            let (children, total) =
                users(reader, claim, page, &[Relation::Inherits], ["child", "parent"])?;
            let is_interface = |claim: &Claim| claim.kind == Some(SymbolKind::Interface);
            let (mut subtypes, mut implementors) = (Vec::new(), Vec::new());
            for child in children {
                if is_interface(claim) && !is_interface(&child.edge.source.claim) {
                    implementors.push(User { relation: "implements", ..child });
                } else {
                    subtypes.push(User { relation: "extends", ..child });
                }
            }
            listing(reader, claim, Lists::Types { subtypes, implementors }, total)
        })
    }
}
