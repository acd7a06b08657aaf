//! The handle on an index.

use std::sync::Arc;

use moorline_embed::Embedder;
use moorline_sql::{Database, Org, Result, Tx};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use crate::VectorCache;
use crate::cache::Cache;
use crate::collection::Collection;
use crate::dense::Blocks;
use crate::embedding::PartialVectors;
use crate::keyword::Catalog;

/// The search index in one database. Clones share their caches.
#[derive(Clone)]
pub struct Index {
    pub(crate) database: Database,
    pub(crate) embedder: Embedder,
    pub(crate) vector_cache: Option<Arc<dyn VectorCache>>,
    pub(crate) unfinished: Arc<PartialVectors>,
    /// The organisations whose model has been this process's.
    pub(crate) settled: Arc<Mutex<FxHashSet<Org>>>,
    pub(crate) catalogs: Arc<Cache<Catalog>>,
    pub(crate) blocks: Arc<Cache<Blocks>>,
}

impl Index {
    /// An index in `database`, whose schema includes [`SCHEMA`](crate::SCHEMA). Reads nothing yet.
    pub fn new(database: Database, embedder: Embedder) -> Self {
        Self {
            database,
            embedder,
            vector_cache: None,
            unfinished: Arc::default(),
            settled: Arc::default(),
            catalogs: Arc::default(),
            blocks: Arc::default(),
        }
    }

    /// Looks in `cache` before embedding a text, and adds to it afterwards.
    pub fn with_vector_cache(self, cache: Arc<dyn VectorCache>) -> Self {
        Self { vector_cache: Some(cache), ..self }
    }

    /// The database that holds it.
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// This process's model.
    pub fn embedder(&self) -> &Embedder {
        &self.embedder
    }

    /// How many documents `collection` holds.
    pub fn count(&self, tx: &Tx<'_>, collection: &str) -> Result<u64> {
        Ok(Collection::find(tx, collection)?.map_or(0, |collection| collection.documents))
    }

    /// How many of them wait for vectors.
    pub fn pending_in(&self, tx: &Tx<'_>, collection: &str) -> Result<u64> {
        Ok(Collection::find(tx, collection)?.map_or(0, |collection| collection.pending))
    }

    pub(crate) fn catalog(&self, tx: &Tx<'_>, collection: &Collection) -> Result<Arc<Catalog>> {
        self.catalogs.get(collection, |known| Catalog::load(tx, collection, known))
    }

    pub(crate) fn blocks(
        &self,
        tx: &Tx<'_>,
        collection: &Collection,
        dimensions: usize,
    ) -> Result<Arc<Blocks>> {
        self.blocks.get(collection, |known| Blocks::load(tx, collection, dimensions, known))
    }
}
