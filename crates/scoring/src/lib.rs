//! The arithmetic of search: text to terms, BM25, vector kernels, rank fusion and passages.
//!
//! Nothing here does I/O or knows where documents live, so every back end sees the same terms and
//! gives the same scores. Terms are 64-bit hashes, which keeps postings small and of one shape;
//! the price is that an index cannot list its words or match a prefix.

pub mod analysis;
pub mod bm25;
pub mod code;
pub mod conversation;
pub mod dates;
pub mod fusion;
mod passage;
mod top;
pub mod vector;

pub use passage::{best_window, snippet, table_row};
pub use top::Top;
