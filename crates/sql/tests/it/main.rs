//! Tests against real database files.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

mod overwriting;
#[cfg(target_os = "linux")]
mod read_only;
#[cfg(unix)]
mod replacement;
mod sqlite;
#[cfg(unix)]
mod support;
