//! Episodes, from transcripts in each client's format to a real store.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod amendments;
mod capture;
mod failures;
mod reading;
mod reminders;
mod shop;
mod speech;
