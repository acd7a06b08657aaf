//! Tests against real database files.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

#[cfg(unix)]
mod deleted_log;
mod overwriting;
mod sqlite;
