//! Working trees on a real disk, made by real git.
#![allow(clippy::unwrap_used)]

mod checkout;
mod client_memory;
mod docs;
mod files;
