//! The graph of real files, in a real database.
#![allow(clippy::unwrap_used)]
#![allow(
    clippy::redundant_closure_for_method_calls,
    reason = "a method of Reader<'a> is not general enough"
)]

mod complete;
mod exploring;
mod freshness;
mod incremental;
mod ranking;
mod secret_files;
mod support;
