//! Tests against real database files.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

mod overwriting;
mod sqlite;
