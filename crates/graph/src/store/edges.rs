//! A file's edges, stored so that those not asked for cost next to nothing.

use moorline_resolve::Relation;
use moorline_sql::Result;
use moorline_tree::packing::{damaged, decode, encode};
use serde::{Deserialize, Serialize};

use crate::id::FileKey;
use crate::{ClaimId, Edge};

/// The edges that one file's code gives rise to.
pub(crate) struct Edges {
    heads: Vec<EdgeHead>,
    details: Vec<u8>,
}

/// What an edge is picked by. The rest is decoded only if it is.
#[derive(Serialize, Deserialize)]
pub(crate) struct EdgeHead {
    pub(crate) source: ClaimId,
    pub(crate) relation: Relation,
    pub(crate) target: ClaimId,
    /// Where the rest starts in `details`.
    offset: u32,
}

impl Edges {
    pub(crate) fn encode(edges: &[Edge]) -> Result<Vec<u8>> {
        let (mut heads, mut details) = (Vec::new(), Vec::new());
        for &Edge { source, relation, target, ref lines, evidence, ref imports, .. } in edges {
            heads.push(EdgeHead { source, relation, target, offset: details.len() as u32 });
            details.extend(encode(&(lines, evidence, imports))?);
        }
        Ok([encode(&heads)?, details].concat())
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self> {
        let (heads, details) = postcard::take_from_bytes(bytes).map_err(damaged)?;
        Ok(Self { heads, details: details.to_vec() })
    }

    /// Those that `keep` accepts. `origin` is the file that they are of.
    pub(crate) fn pick(
        &self,
        origin: FileKey,
        keep: impl Fn(&EdgeHead) -> bool,
    ) -> Result<Vec<Edge>> {
        let edge = |&EdgeHead { source, relation, target, offset }| {
            let rest = self.details.get(offset as usize..).unwrap_or_default();
            let (lines, evidence, imports) = decode(rest)?;
            Ok(Edge { source, relation, target, lines, evidence, origin, imports })
        };
        self.heads.iter().filter(|head| keep(head)).map(edge).collect()
    }
}
