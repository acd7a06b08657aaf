//! Which documents of a collection a search may return.

use std::sync::Arc;

use moorline_scoring::analysis::Term;
use moorline_sql::{Result, Tx, params};

use crate::Index;
use crate::collection::Collection;
use crate::doc_set::DocSet;
use crate::keyword::Catalog;

/// Conditions that apply before the cut-off. The default lets everything through.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// A document needs one facet of each of these lists; an empty list lets nothing through.
    pub all: Vec<Vec<String>>,
    /// The earliest time, inclusive.
    pub since: Option<i64>,
    /// The latest time, inclusive.
    pub until: Option<i64>,
    /// The only keys allowed.
    pub keys: Option<Vec<String>>,
    /// Keys that are not allowed.
    pub except: Vec<String>,
    /// Whether a document's time is when it was said, as a turn's is, so that a date in the query favours it.
    pub is_dated: bool,
}

/// A collection, and those of its documents that pass a filter.
pub(super) struct Scope {
    pub(super) collection: Collection,
    pub(super) catalog: Arc<Catalog>,
    pub(super) allowed: DocSet,
}

impl Scope {
    /// A scope for each of the named collections that exists.
    pub(super) fn open(
        index: &Index,
        tx: &Tx<'_>,
        names: &[String],
        filter: &Filter,
    ) -> Result<Vec<Self>> {
        let mut scopes: Vec<Self> = Vec::new();
        for name in names {
            let found = Collection::find(tx, name)?;
            let is_new =
                |found: &Collection| scopes.iter().all(|scope| scope.collection.id != found.id);
            let Some(collection) = found.filter(is_new) else { continue };
            let catalog = index.catalog(tx, &collection)?;
            let mut scope = Self { allowed: catalog.live.clone(), collection, catalog };
            scope.narrow(tx, filter)?;
            scopes.push(scope);
        }
        Ok(scopes)
    }

    fn narrow(&mut self, tx: &Tx<'_>, filter: &Filter) -> Result<()> {
        if !filter.all.is_empty() {
            let terms =
                |facets: &Vec<String>| facets.iter().map(|facet| Term::facet(facet)).collect();
            let groups: Vec<Vec<Term>> = filter.all.iter().map(terms).collect();
            let groups: Vec<&[Term]> = groups.iter().map(Vec::as_slice).collect();
            for holders in self.catalog.postings(tx, &self.collection, &groups)? {
                self.allowed.keep_only(&holders.iter().map(|posting| posting.id).collect());
            }
        }
        if filter.since.is_some() || filter.until.is_some() {
            let period = filter.since.unwrap_or(i64::MIN)..=filter.until.unwrap_or(i64::MAX);
            let within = self.catalog.entries().filter(|entry| period.contains(&entry.time));
            self.allowed.keep_only(&within.map(|entry| entry.id).collect());
        }
        if let Some(keys) = &filter.keys {
            self.allowed.keep_only(&self.named(tx, keys)?);
        }
        if !filter.except.is_empty() {
            let barred = self.named(tx, &filter.except)?;
            self.allowed = self.allowed.iter().filter(|id| !barred.contains(*id)).collect();
        }
        Ok(())
    }

    fn named(&self, tx: &Tx<'_>, keys: &[String]) -> Result<DocSet> {
        let named = tx.query(
            "SELECT document FROM index_documents WHERE org = :org AND collection = ?1 AND key = ANY(?2)",
            params![self.collection.id, keys],
            |row| row.get(0),
        )?;
        Ok(named.into_iter().collect())
    }
}
