//! How the graph is kept: a few rows for each file, and none for a claim or an edge.
//!
//! A file is replaced as a whole, so its claims are one value and its edges another. To find the
//! files that declare a name or call a function, each has a short list of hashes, and the lists of
//! all files are searched in memory: see [`Catalog`]. Writing is then almost free, and no secondary
//! index can fall out of step.

mod catalog;
pub(crate) mod changes;
mod edges;
mod outline;
pub(crate) mod shared;

use moorline_sql::{Result, Schema, Tx, params};
use moorline_tree::Ledger;
use moorline_tree::packing::{decode, seal, unseal};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::catalog::{Catalog, CatalogCache, Entry, LinkSummary, Summary};
pub(crate) use self::edges::{EdgeHead, Edges};
pub(crate) use self::outline::Outline;
use crate::id::{FileKey, Mention};

pub(crate) const SCHEMA: Schema = Schema {
    kind: "code graph",
    application_id: i32::from_be_bytes(*b"MLgr"),
    migrations: &[&[moorline_index::SCHEMA, Ledger::SCHEMA, TABLES]],
};

const TABLES: &str = "
    CREATE TABLE graph_files (
        id INTEGER PRIMARY KEY, org TEXT NOT NULL, revision BIGINT NOT NULL,
        is_linked BIGINT NOT NULL, summary BLOB NOT NULL, links BLOB
    );
    CREATE INDEX graph_files_revisions ON graph_files (org, revision, is_linked);
    CREATE TABLE graph_parts (org TEXT NOT NULL, id BIGINT NOT NULL UNIQUE, bytes BLOB NOT NULL);
    -- Files whose change has yet to be passed on to those that depend on them.
    CREATE TABLE graph_disturbances (org TEXT NOT NULL, path TEXT NOT NULL, kind BLOB NOT NULL);
    CREATE TABLE graph_shared (
        org TEXT NOT NULL, id TEXT NOT NULL, file BIGINT NOT NULL, path TEXT NOT NULL,
        scope TEXT NOT NULL, name TEXT NOT NULL, line BIGINT NOT NULL, PRIMARY KEY (id, file)
    ) WITHOUT ROWID;
    CREATE INDEX graph_shared_by_file ON graph_shared (file);
    CREATE TABLE graph_changes (
        org TEXT NOT NULL, id TEXT NOT NULL UNIQUE, at BIGINT NOT NULL, before BLOB NOT NULL
    );
    CREATE INDEX graph_changes_by_time ON graph_changes (at);";

/// The values kept for a file.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// An [`Outline`].
    Outline,
    /// A [`Source`].
    Source,
    /// Its [`Edges`].
    Edges,
    /// Its unresolved calls.
    Unresolved,
    /// The probes that its edges depend on.
    Consulted,
    /// Its [`StoredLead`]s, in order of line.
    Leads,
    /// If it is not read as code, its words, each with its first line.
    Words,
}

/// A place that may use whatever bears `mention`.
#[derive(Serialize, serde::Deserialize)]
pub(crate) struct StoredLead {
    pub(crate) mention: Mention,
    pub(crate) line: u32,
    pub(crate) reason: moorline_resolve::Reason,
}

/// What a file's record can be made from again.
#[derive(Serialize, serde::Deserialize)]
pub(crate) enum Source {
    Text(String),
    /// For configuration, whose values may be secret, and for a file of credentials.
    Record(Vec<u8>),
}

impl Part {
    pub(crate) fn get<T: DeserializeOwned>(self, tx: &Tx<'_>, file: FileKey) -> Result<Option<T>> {
        self.with(tx, file, |bytes| decode(bytes))
    }

    pub(crate) fn with<T>(
        self,
        tx: &Tx<'_>,
        file: FileKey,
        read: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<Option<T>> {
        let sql = "SELECT bytes FROM graph_parts WHERE org = :org AND id = ?1";
        tx.query_one(sql, params![self.id(file)], |row| read(unseal(row.get(0)?)?))
    }

    pub(crate) fn put(self, tx: &Tx<'_>, file: FileKey, bytes: &[u8]) -> Result<()> {
        tx.execute(
            "INSERT OR REPLACE INTO graph_parts VALUES (:org, ?1, ?2)",
            params![self.id(file), seal(bytes)],
        )
        .map(drop)
    }

    pub(crate) fn delete_all(tx: &Tx<'_>, file: FileKey) -> Result<()> {
        let [first, last] = [Self::Outline, Self::Words].map(|part| part.id(file));
        tx.execute(
            "DELETE FROM graph_parts WHERE org = :org AND id BETWEEN ?1 AND ?2",
            params![first, last],
        )
        .map(drop)
    }

    fn id(self, file: FileKey) -> u64 {
        file.0 << 3 | self as u64
    }
}

impl Source {
    /// A source file's text as it was indexed.
    pub(crate) fn text(tx: &Tx<'_>, file: FileKey) -> Result<Option<String>> {
        Ok(if let Some(Self::Text(text)) = Part::Source.get(tx, file)? { Some(text) } else { None })
    }
}
