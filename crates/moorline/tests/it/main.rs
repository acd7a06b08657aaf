//! End-to-end tests: the real binary, the real model and real files, in a cleared environment.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

mod support;

mod catalog;
mod code;
mod faults;
mod notes;
mod process;
mod releases;
mod shared_notes;
mod stress;
mod teams;
