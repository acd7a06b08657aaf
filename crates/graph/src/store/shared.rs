//! Environment variables and topics: claims that exist for as long as some file uses them.

use moorline_sql::{Error, Result, Row, Tx, params};
use moorline_syntax::{ClaimScope, Fingerprints};
use smol_str::SmolStr;

use crate::id::FileKey;
use crate::{Claim, ClaimId};

/// A file's first use of an environment variable or a topic.
pub(crate) struct Use {
    pub(crate) scope: ClaimScope,
    pub(crate) name: SmolStr,
    pub(crate) line: u32,
}

/// Replaces a file's uses.
pub(crate) fn replace(tx: &Tx<'_>, path: &str, uses: &[Use]) -> Result<()> {
    let file = FileKey::of(path).0;
    tx.execute("DELETE FROM graph_shared WHERE org = :org AND file = ?1", params![file])?;
    for Use { scope, name, line } in uses {
        let id = ClaimId::shared(*scope, name).to_string();
        let sql = "INSERT INTO graph_shared VALUES (:org, ?1, ?2, ?3, ?4, ?5, ?6)
                   ON CONFLICT DO UPDATE SET line = min(line, excluded.line)";
        tx.execute(sql, params![id, file, path, scope.as_str(), name.as_str(), line])?;
    }
    Ok(())
}

pub(crate) fn claim(tx: &Tx<'_>, id: &str) -> Result<Option<Claim>> {
    let sql = "SELECT scope, name, min(path), line FROM graph_shared WHERE org = :org AND id = ?1 GROUP BY id";
    tx.query_one(sql, params![id], read)
}

pub(crate) fn all(tx: &Tx<'_>) -> Result<Vec<Claim>> {
    tx.query(
        "SELECT scope, name, min(path), line FROM graph_shared WHERE org = :org GROUP BY id",
        &[],
        read,
    )
}

fn read(row: Row<'_>) -> Result<Claim> {
    let scope = ClaimScope::parse(row.get(0)?)
        .ok_or_else(|| Error::BadValue("an unknown scope".to_owned()))?;
    let (name, line): (&str, u32) = (row.get(1)?, row.get(3)?);
    Ok(Claim {
        id: ClaimId::shared(scope, name),
        path: row.get::<&str>(2)?.into(),
        scope,
        kind: None,
        name: name.into(),
        qualname: name.to_owned(),
        key: name.to_owned(),
        parent: None,
        line_start: line,
        line_end: line,
        bytes: 0..0,
        signature: format!(
            "{} {name}",
            if scope == ClaimScope::Topic { "topic" } else { "environment variable" }
        ),
        doc: String::new(),
        is_test: false,
        fingerprints: Fingerprints::default(),
    })
}
