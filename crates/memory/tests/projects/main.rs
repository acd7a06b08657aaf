//! Which project a checkout, a member or an import belongs to, against real repositories.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

mod checkouts;
mod format_1;
mod imports;
mod machine;
mod members;
mod merging;
mod remotes;
