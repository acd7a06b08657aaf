//! What each claim was before its last change, for a reader who learned it before a refresh.

use std::sync::Arc;

use moorline_sql::{Result, Tx, params};
use moorline_syntax::{ClaimScope, Fingerprint};
use serde::{Deserialize, Serialize};

use crate::{Claim, ClaimId};
use moorline_tree::packing::{pack, unpack};

/// Thirty days, in microseconds.
const KEPT_FOR: i64 = 30 * 24 * 3600 * 1_000_000;

/// A claim as it was.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PreviousVersion {
    /// Its file.
    pub path: Arc<str>,
    /// Its name in that file.
    pub qualname: String,
    /// What it was.
    pub scope: ClaimScope,
    /// Its first line then.
    pub line_start: u32,
    /// Its last line then.
    pub line_end: u32,
    /// The hash of its tokens without its name.
    pub body: Fingerprint,
    /// Its lines. Configuration has none, because values are never kept.
    pub source: Option<String>,
}

impl PreviousVersion {
    pub(crate) fn new(claim: &Claim, text: Option<&str>) -> Self {
        Self {
            path: Arc::clone(&claim.path),
            qualname: claim.qualname.clone(),
            scope: claim.scope,
            line_start: claim.line_start,
            line_end: claim.line_end,
            body: claim.fingerprints.body,
            source: text.map(|text| claim.lines_in(text).to_owned()),
        }
    }
}

pub(crate) fn get(tx: &Tx<'_>, id: ClaimId) -> Result<Option<PreviousVersion>> {
    let sql = "SELECT before FROM graph_changes WHERE org = :org AND id = ?1";
    tx.query_one(sql, params![id.to_string()], |row| unpack(row.get(0)?))
}

pub(crate) fn put(tx: &Tx<'_>, formers: &[(ClaimId, PreviousVersion)]) -> Result<()> {
    if formers.is_empty() {
        return Ok(());
    }
    let now = tx.now()?;
    for (id, former) in formers {
        tx.execute(
            "INSERT OR REPLACE INTO graph_changes VALUES (:org, ?1, ?2, ?3)",
            params![id.to_string(), now, pack(former)?],
        )?;
    }
    tx.execute("DELETE FROM graph_changes WHERE org = :org AND at < ?1", params![now - KEPT_FOR])
        .map(drop)
}

pub(crate) fn clear(tx: &Tx<'_>) -> Result<()> {
    tx.execute("DELETE FROM graph_changes WHERE org = :org", &[]).map(drop)
}
