//! Tests against real database files.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

#[cfg(unix)]
mod deleted_log;
#[cfg(unix)]
mod orchard;
mod overwriting;
#[cfg(target_os = "linux")]
mod read_only;
mod sqlite;
