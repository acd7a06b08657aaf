//! Anchors against real files.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

mod project;

mod context;
mod edits;
mod first_edition;
mod impact;
mod languages;
mod lines;
mod manifests;
mod mentions;
mod secret_files;
mod spellings;
mod symbols;
mod whole_files;
