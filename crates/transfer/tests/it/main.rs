//! Export and import on real stores. The binary's tests cover the commands.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

mod support;

mod markdown_notes;
mod own_formats;
mod peers;
mod tables;
mod transcripts;
mod two_stores;
