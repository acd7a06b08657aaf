//! The catalog of tools, and the one path that every call takes: parse, authorise, gate, run.
//!
//! A tool is a struct of typed arguments that implements [`Tool`]. Its doc comment is its
//! description and its fields' doc comments describe its arguments, so `tools/list`, `m3_index`,
//! the command line and the reference cannot drift apart. Transports see only [`Call::invoke`].

// Doc comments here are written for agents, to whom backticks around every name are only tokens.
#![allow(clippy::doc_markdown, clippy::doc_link_with_quotes)]
// The fields of arguments and results are named by the tools' contract.
#![allow(clippy::struct_field_names, clippy::struct_excessive_bools)]

pub mod arguments;
pub mod catalog;

mod call;
mod reranking;
mod results;
mod service;
mod suggest;
mod tool;

// The domains of the catalog.
mod anchors;
mod chat;
mod diagnostics;
mod dispatcher;
mod documents;
mod files;
mod graph;
mod links;
mod lint;
mod namespaces;
mod notes;
mod partners;
mod privacy;
mod tasks;

pub use anchors::Advice;
pub use call::{Call, Caller, Channel, Progress, Reply, Role};
pub use moorline_memory::{Code, Error, Result};
pub use service::{Options, Service, StoreLocation, Workspace};
pub use suggest::nearest;
pub use tasks::Agenda;
pub use tool::{Effect, Entry, Spec, Tool};

/// The version of this build.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
