//! Anchors against real files.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

mod project;

mod lines;
mod spellings;
mod symbols;
mod whole_files;
