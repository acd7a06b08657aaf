use std::sync::LazyLock;

use moorline_embed::{Config, Embedder, Hub, MINILM};
use moorline_index::{
    Document, Drained, Embed, Filter, Index, Mode, Prepared, Query, Ranking, SCHEMA, Source, search,
};
use moorline_sql::{Deadline, Org, Result, Schema, Tx};
use tempfile::TempDir;

const TABLES: Schema = Schema { kind: "test index", application_id: 7, migrations: &[&[SCHEMA]] };

pub(crate) fn hub() -> Hub {
    Hub::from_variables(|name| std::env::var(name).ok())
}

/// Has no model, and may fetch none.
pub(crate) fn empty_hub() -> Hub {
    Hub { offline: true, ..Hub::new(std::env::temp_dir().join("moorline-no-models")) }
}

pub(crate) fn loaded(model: &str) -> Embedder {
    let embedder = Embedder::new(Config::new(hub()).with_model(model));
    embedder.fetch(|_| {}).expect("the model can be fetched");
    embedder
}

pub(crate) fn model() -> Embedder {
    static MODEL: LazyLock<Embedder> = LazyLock::new(|| loaded(MINILM));
    MODEL.clone()
}

/// The same model where it cannot be had.
pub(crate) fn no_model() -> Embedder {
    Embedder::new(Config::new(empty_hub()).with_model(MINILM))
}

pub(crate) fn document(key: &str, text: &str) -> Document {
    Document { key: key.to_owned(), text: text.to_owned(), ..Document::default() }
}

pub(crate) fn keys(ranking: &Ranking) -> Vec<&str> {
    ranking.hits.iter().map(|hit| hit.key.as_str()).collect()
}

/// What one process has of a database: its own connections and caches.
pub(crate) struct Process {
    pub(crate) index: Index,
    pub(crate) org: Org,
    folder: std::sync::Arc<TempDir>,
}

impl Process {
    pub(crate) fn new(embedder: Embedder) -> Self {
        Self::open(TempDir::new().expect("a temporary folder").into(), embedder)
    }

    pub(crate) fn another(&self, embedder: Embedder) -> Self {
        Self::open(self.folder.clone(), embedder)
    }

    fn open(folder: std::sync::Arc<TempDir>, embedder: Embedder) -> Self {
        let database = moorline_test_support::database_at(&folder.path().join("index.db"), &TABLES);
        Self { index: Index::new(database, embedder), org: Org::local(), folder }
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&Index, &Tx<'_>) -> Result<T>) -> T {
        self.index
            .database()
            .read(&self.org, &Deadline::none(), |tx| work(&self.index, tx))
            .expect("a read")
    }

    pub(crate) fn write<T>(&self, work: impl FnOnce(&Index, &Tx<'_>) -> Result<T>) -> T {
        self.index
            .database()
            .write(&self.org, &Deadline::none(), |tx| work(&self.index, tx))
            .expect("a write")
    }

    pub(crate) fn prepare(&self, documents: Vec<Document>, embed: Embed) -> Prepared {
        self.index.prepare(documents, embed, &Deadline::none())
    }

    pub(crate) fn put(&self, collection: &str, documents: Vec<Document>, embed: Embed) {
        let prepared = self.prepare(documents, embed);
        self.write(|index, tx| index.put(tx, collection, &prepared));
    }

    /// Writes `(key, text)` pairs to the collection `main`.
    pub(crate) fn add(&self, texts: &[(&str, &str)]) {
        self.put("main", texts.iter().map(|(key, text)| document(key, text)).collect(), Embed::Now);
    }

    pub(crate) fn drain(&self) -> Drained {
        self.index.drain(&self.org, &Deadline::none(), &|_, _| {}).expect("a drain")
    }

    pub(crate) fn query(&self, text: &str, mode: Mode, limit: usize) -> Query {
        Query::new(text, mode, limit, self.index.embedder(), &Deadline::none())
    }

    pub(crate) fn search(&self, query: &Query, collection: &str, filter: Filter) -> Ranking {
        self.read(|index, tx| {
            search(query, &[Source { index, tx, collections: vec![collection.to_owned()], filter }])
        })
    }

    /// Searches the collection `main` for ten hits.
    pub(crate) fn find(&self, text: &str, mode: Mode) -> Ranking {
        self.search(&self.query(text, mode, 10), "main", Filter::default())
    }
}
