//! The keyword lane: postings in immutable segments, and BM25 over them.

mod catalog;
mod header;
mod maintain;
mod postings;
mod score;
mod segment;

pub(crate) use catalog::Catalog;
pub(crate) use header::{Entry, TurnPosition};
pub(crate) use maintain::{append, mark_deleted, purge};
pub(crate) use postings::Posting;
pub(crate) use score::{Matches, Statistics};
