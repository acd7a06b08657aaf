//! Pages checked in real repositories.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod accepting;
mod advice;
mod ages;
mod any_text;
mod branches;
mod fixing;
mod gaps;
mod manuals;
mod names;
mod paths;
mod shop;
mod values;
