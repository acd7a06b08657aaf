//! Keyword postings, vectors and the embedding queue in ordinary tables, and the one pipeline that
//! ranks what they hold.
//!
//! Documents live in named collections of one organisation. A write appends an immutable segment
//! of postings and a block of vectors inside the caller's transaction; small ones are merged as they
//! pile up. Each is named by a random number that is never used again, so a process may cache it
//! without regard to other processes, rollbacks or restored backups, and after a write it reads
//! only what is new. The price is a second copy of each text, and an occasional slower write.

mod cache;
mod codec;
mod collection;
mod dense;
mod doc_set;
mod document;
mod embedding;
mod index;
mod integrity;
mod keyword;
mod merge_policy;
mod rank;
mod write;

pub use document::{Document, Embed, Prepared, Turn};
pub use embedding::{Drained, VectorCache};
pub use index::Index;
pub use moorline_scoring::analysis::QueryTerms;
pub use moorline_scoring::{snippet, table_row};
pub use rank::{
    Confidence, Filter, Hit, Mode, NearDuplicates, Query, RERANK_POOL, Ranking, Similar, Source,
    TermStatistics, count_matches, rerank, search,
};

/// The tables of an index, for the schema of any database that holds one.
pub const SCHEMA: &str = include_str!("schema.sql");
