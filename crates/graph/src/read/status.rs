//! The index in numbers.

use std::collections::BTreeMap;

use moorline_resolve::{Relation, is_resolved};
use moorline_tree::{Ledger, Result, Tally, file_name};

use super::Reader;
use crate::store::{Entry, shared};

/// What an index holds, and how far it lags behind the tree.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Status {
    /// The files in it, those skipped, and those with syntax errors.
    pub files: Tally,
    /// Indexed files by the name of their language.
    pub languages: BTreeMap<&'static str, u64>,
    /// How much of the source code is read.
    pub understood: Understood,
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

/// The lines of a tree's source code, by how far they are understood.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Understood {
    /// Their names are resolved to edges.
    pub resolved: u64,
    /// Their symbols are known, and their calls only by name.
    pub by_name: u64,
    /// They are only searched for words.
    pub unread: u64,
    /// How many files those are in, by ending.
    pub unread_files: BTreeMap<String, u64>,
}

impl Understood {
    /// The share of the lines, from 0 to 1, whose symbols are known. It is 0 before any is indexed.
    pub fn parsed_share(&self) -> f32 {
        self.share(self.resolved + self.by_name)
    }

    /// The share whose names are resolved.
    pub fn resolved_share(&self) -> f32 {
        self.share(self.resolved)
    }

    fn share(&self, lines: u64) -> f32 {
        match self.resolved + self.by_name + self.unread {
            0 => 0.0,
            // Rounded down, so that only all of it is 1.
            all => (lines * 1000 / all) as f32 / 1000.0,
        }
    }

    /// The commonest kinds of unread file, as in `12 .hs, 1 .pl`.
    pub fn unread_kinds(&self) -> String {
        let mut kinds: Vec<_> = self.unread_files.iter().collect();
        kinds.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let named = kinds.iter().take(5).map(|(ending, count)| format!("{count} {ending}"));
        named.chain((kinds.len() > 5).then(|| "…".to_owned())).collect::<Vec<_>>().join(", ")
    }
}

impl Reader<'_> {
    /// How much of the indexed source code is understood.
    pub fn understood(&self) -> Result<Understood> {
        let mut all = Understood::default();
        for entry in self.catalog()?.entries.iter().filter(|entry| entry.summary.is_program) {
            let lines = u64::from(entry.summary.lines);
            match entry.summary.record {
                Some((language, _)) if is_resolved(language) && !entry.links.has_failed => {
                    all.resolved += lines;
                }
                Some(_) => all.by_name += lines,
                None => {
                    let name = file_name(&entry.summary.path);
                    let ending = name.rfind('.').map_or("script", |dot| &name[dot..]);
                    *all.unread_files.entry(ending.to_owned()).or_default() += 1;
                    all.unread += lines;
                }
            }
        }
        Ok(all)
    }

    /// Counts the index.
    pub fn status(&self) -> Result<Status> {
        let catalog = self.catalog()?;
        let unindexed_files = self.backlog()?.len() as u64;
        let mut status = Status {
            files: Ledger::tally(self.tx, |path| {
                catalog.entry(path).is_some_and(Entry::is_source)
            })?,
            understood: self.understood()?,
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
