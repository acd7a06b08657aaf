//! What a changed file means to the others, kept from when it is stored until they are marked.

use moorline_resolve::{FileList, Probe};
use moorline_sql::{Tx, params};
use moorline_tree::packing::{pack, unpack};
use moorline_tree::{Ledger, Result};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::store::{Catalog, Entry, Part};

#[derive(Serialize, Deserialize)]
pub(super) enum Invalidation {
    /// The file came or went.
    Listing,
    /// Nothing that was learned from it holds.
    Everything,
    /// These questions about it have other answers.
    Probes(Vec<Probe>),
}

impl Invalidation {
    pub(super) fn record(&self, tx: &Tx<'_>, path: &str) -> Result<()> {
        if crate::may_be_source(path) && !matches!(self, Self::Probes(probes) if probes.is_empty())
        {
            tx.execute(
                "INSERT INTO graph_disturbances VALUES (:org, ?1, ?2)",
                params![path, pack(self)?],
            )?;
        }
        Ok(())
    }
}

/// Marks each file whose resolution asked a question that now has another answer.
pub(super) fn pass_on(tx: &Tx<'_>, catalog: &Catalog, list: &FileList) -> Result<()> {
    let sql = "DELETE FROM graph_disturbances WHERE org = :org RETURNING path, kind";
    let recorded = tx.query(sql, &[], |row| Ok((row.get::<String>(0)?, unpack(row.get(1)?)?)))?;
    let (mut listed, mut edited, mut probes) = (Vec::new(), Vec::new(), FxHashSet::default());
    for (path, disturbance) in &recorded {
        match disturbance {
            Invalidation::Listing => listed.push(path.as_str()),
            Invalidation::Everything => edited.push(path.as_str()),
            Invalidation::Probes(some) => probes.extend(some.iter().copied()),
        }
    }
    probes.extend(list.disturbed(&listed, &edited));
    let is_disturbed = |consulted: &[u8]| {
        let mut consulted =
            consulted.as_chunks().0.iter().map(|bytes| Probe(u64::from_le_bytes(*bytes)));
        Ok(consulted.any(|probe| probes.contains(&probe)))
    };
    for entry in &catalog.entries {
        if entry.links.has_failed
            || Part::Consulted.with(tx, entry.key, is_disturbed)? == Some(true)
        {
            Entry::unlink(tx, entry.key)?;
        }
    }
    Ok(Ledger::advance(tx)?)
}
