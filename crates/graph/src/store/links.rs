//! A file's edges and unresolved calls, stored so that those not asked for cost next to nothing.

use moorline_db::Result;
use moorline_resolve::{Reason, Relation};
use serde::{Deserialize, Serialize};

use crate::id::FileKey;
use crate::{ClaimId, Edge, UnresolvedCall};
use moorline_tree::packing::{decode, encode};

/// What an edge is picked by. The rest is decoded only if it is.
#[derive(Serialize, Deserialize)]
pub(crate) struct EdgeHead<'a> {
    pub(crate) source: ClaimId,
    pub(crate) relation: Relation,
    pub(crate) target: ClaimId,
    rest: &'a [u8],
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CallHead<'a> {
    pub(crate) from: ClaimId,
    pub(crate) name: &'a str,
    expr: &'a str,
    line: u32,
    reason: Reason,
}

pub(crate) fn encode_edges(edges: &[Edge]) -> Result<Vec<u8>> {
    let rests = edges.iter().map(|edge| encode(&(&edge.lines, edge.evidence, &edge.imports)));
    let rests = rests.collect::<Result<Vec<_>>>()?;
    let heads = edges.iter().zip(&rests).map(|(edge, rest)| EdgeHead {
        source: edge.source,
        relation: edge.relation,
        target: edge.target,
        rest,
    });
    encode(&heads.collect::<Vec<_>>())
}

pub(crate) fn decode_edges(
    bytes: &[u8],
    origin: FileKey,
    keep: impl Fn(&EdgeHead<'_>) -> bool,
) -> Result<Vec<Edge>> {
    let edge = |EdgeHead { source, relation, target, rest }| {
        let (lines, evidence, imports) = decode(rest)?;
        Ok(Edge { source, relation, target, lines, evidence, origin, imports })
    };
    decode::<Vec<EdgeHead>>(bytes)?.into_iter().filter(keep).map(edge).collect()
}

pub(crate) fn encode_calls(calls: &[UnresolvedCall]) -> Result<Vec<u8>> {
    let heads = calls.iter().map(|call| CallHead {
        from: call.from,
        name: &call.name,
        expr: &call.expr,
        line: call.line,
        reason: call.reason,
    });
    encode(&heads.collect::<Vec<_>>())
}

pub(crate) fn decode_calls(
    bytes: &[u8],
    keep: impl Fn(&CallHead<'_>) -> bool,
) -> Result<Vec<UnresolvedCall>> {
    let call = |CallHead { from, name, expr, line, reason }| UnresolvedCall {
        from,
        name: name.into(),
        expr: expr.into(),
        line,
        reason,
    };
    Ok(decode::<Vec<CallHead>>(bytes)?.into_iter().filter(keep).map(call).collect())
}
