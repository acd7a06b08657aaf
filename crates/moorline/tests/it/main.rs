//! End-to-end tests: the real binary, the real model and real files, in a cleared environment.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

mod support;

mod anchors;
mod arguments;
mod catalog;
mod chat;
mod clock;
mod command_line;
mod concurrency;
mod damaged_indexes;
mod dispatcher;
mod documents;
mod erasure;
mod faults;
mod files;
mod graph_cases;
mod graph_judging;
mod graph_lookup;
mod hooks;
mod http;
mod impact;
mod isolation;
mod life_cycle;
mod life_cycle_model;
mod limits;
mod lint;
mod login;
mod namespaces;
mod notes;
mod partner_links;
mod postgres;
mod projects;
mod protocol;
mod ranking;
mod reference;
mod releases;
mod saved_trees;
mod search_misses;
mod setup;
mod stress;
mod tasks;
mod transfer;
