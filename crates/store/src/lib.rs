//! What people and agents said: the data that is gone for good if it is lost.
//!
//! Each module is one family of tables, with its record types and every statement that touches
//! them. The statements are portable and take a [`Tx`], so they serve both back ends and can
//! reach one organisation only. Rules about *when* a record may change live in `moorline-memory`.

pub mod chat;
pub mod directory;
pub mod dump;
pub mod entries;
pub mod episodes;
pub mod files;
pub mod journal;
pub mod links;
pub mod marks;
pub mod masking;
pub mod notes;
pub mod partners;
pub mod personal;
pub mod projects;
pub mod tasks;
pub mod writes;

mod json;
mod schema;
mod time;
mod words;

use std::path::Path;

use moorline_embed::Embedder;
use moorline_index::Index;
use moorline_sql::{Database, Durability, Result};
pub use moorline_sql::{Deadline, Org, PostgresAddress, Tx};
pub use schema::SCHEMA;
pub use time::Time;

/// An open store: its tables, and the search index that lives in the same transactions.
#[derive(Clone)]
pub struct Store {
    /// The database.
    pub db: Database,
    /// The search index of everything in it.
    pub index: Index,
}

impl Store {
    /// Opens a SQLite store, creating it if it is missing.
    pub fn open_sqlite(path: &Path, embedder: Embedder) -> Result<Self> {
        Ok(Self::new(Database::open_sqlite(path, &SCHEMA, Durability::Synced)?, embedder))
    }

    /// Connects to a PostgreSQL store, creating its tables if they are missing.
    pub fn open_postgres(address: &PostgresAddress, embedder: Embedder) -> Result<Self> {
        Ok(Self::new(Database::open_postgres(address, &SCHEMA)?, embedder))
    }

    /// Wraps a database that has the tables of [`SCHEMA`].
    pub fn new(db: Database, embedder: Embedder) -> Self {
        Self { index: Index::new(db.clone(), embedder), db }
    }

    /// The faults that the database finds in itself, or else those of any organisation's search index.
    pub fn check_integrity(&self, deadline: &Deadline) -> Result<Vec<String>> {
        let mut findings = self.db.check_integrity(deadline)?;
        if findings.is_empty() {
            for org in self.db.organisations(&SCHEMA.tables()?, deadline)? {
                findings.extend(self.db.read(&org, deadline, |tx| self.index.check_integrity(tx))?);
            }
        }
        Ok(findings)
    }
}

/// A new random id of 16 hexadecimal digits: short, because agents pay for it in every answer.
pub fn new_id() -> String {
    let (high, low) = uuid::Uuid::new_v4().as_u64_pair();
    format!("{:016x}", high ^ low)
}
