//! The catalog of tools, and the one path that every call takes: parse, authorise, gate, run.
//!
//! A tool is a struct of typed arguments that implements [`Tool`]. Its doc comment is its
//! description and its fields' doc comments describe its arguments, so `tools/list`, `m3_index`,
//! the command line and the reference cannot drift apart. Transports see only [`Call::invoke`].

// Doc comments here are written for agents, to whom backticks around every name are only tokens.
#![allow(clippy::doc_markdown, clippy::doc_link_with_quotes)]
// The fields of arguments and results are named by the tools' contract.
#![allow(clippy::struct_field_names, clippy::struct_excessive_bools, missing_docs)]

pub mod arguments;
pub mod catalog;
pub mod results;

mod call;
mod reranking;
mod runs_on;
mod suggest;
mod tool;

// The domains of the catalog.
mod anchors;
mod chat;
pub mod coding;
mod compat;
mod diagnostics;
mod dispatcher;
mod documents;
mod files;
mod graph;
mod history;
mod links;
mod lint;
mod namespaces;
mod notes;
mod partners;
mod privacy;
mod tasks;

pub use call::{Call, Reply};
pub use history::failure as history_failure;
pub use moorline_memory::{Code, Error, Result};
pub use moorline_runtime::{
    Caller, Channel, Options, Progress, Role, Service, StoreLocation, Workspace,
};
pub use runs_on::{Join, List, RunsOn};
pub use suggest::nearest;
pub use tool::{Effect, Entry, Spec, Tool};

/// The version of this build.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
