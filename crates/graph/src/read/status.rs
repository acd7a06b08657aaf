//! The index in numbers.

use std::collections::BTreeMap;

use moorline_resolve::Relation;
use moorline_tree::{Ledger, Result, Tally};

use super::Reader;
use crate::store::shared;

/// What an index holds, and how far it lags behind the tree.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Status {
    /// The files in it, those skipped, and those with syntax errors.
    pub files: Tally,
    /// Indexed files by the name of their language.
    pub languages: BTreeMap<&'static str, u64>,
    /// Claims of every scope.
    pub claims: u64,
    /// Edges by relation.
    pub edges: BTreeMap<Relation, u64>,
    /// Calls into the project whose target is unknown.
    pub unresolved_calls: u64,
    /// Files that were edited, added or removed since they were indexed.
    pub unindexed_files: u64,
    /// Files whose edges an unfinished refresh has yet to make.
    pub unresolved_files: u64,
    /// Whether a refresh would find nothing to do.
    pub is_complete: bool,
    /// Claims without a vector.
    pub pending_embeddings: u64,
}

impl Reader<'_> {
    /// Counts the index.
    pub fn status(&self) -> Result<Status> {
        let catalog = self.catalog()?;
        let unindexed_files = self.backlog()?.len() as u64;
        let mut status = Status {
            files: Ledger::tally(self.tx, |_| true)?,
            claims: shared::all(self.tx)?.len() as u64,
            unindexed_files,
            unresolved_files: catalog.unlinked.len() as u64,
            is_complete: unindexed_files == 0 && catalog.is_complete(),
            pending_embeddings: self.open.search.pending(self.tx)?,
            ..Status::default()
        };
        for entry in &catalog.entries {
            if let Some((language, _)) = entry.summary.record {
                *status.languages.entry(language.name()).or_default() += 1;
            }
            status.claims += u64::from(entry.summary.claims);
            status.unresolved_calls += u64::from(entry.links.unresolved);
            for (relation, count) in
                Relation::ALL.into_iter().zip(entry.links.edges).filter(|(_, count)| *count > 0)
            {
                *status.edges.entry(relation).or_default() += u64::from(count);
            }
        }
        Ok(status)
    }
}
