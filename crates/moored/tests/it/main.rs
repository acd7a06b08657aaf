//! The rules of moored notes, against a real store and a real working tree.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

mod advice;
mod briefing;
mod catch_up;
mod confirmation;
mod editing;
mod review;
mod severity;
mod shop;
mod small_edits;
mod verdicts;
