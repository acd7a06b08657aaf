//! A team's server and its members, in one process.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]
#![allow(clippy::print_stdout, reason = "a run of the model that fails shows its steps")]

mod erasures;
mod logins;
mod model;
mod other_records;
mod restores;
mod support;
mod writes;
