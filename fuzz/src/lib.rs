//! What must hold for any input. Each public function panics if its input is an exception.
//!
//! The files in `targets` hand these to libFuzzer. The checks live here so that ordinary builds,
//! which leave the targets out, still compile them.

#![allow(clippy::unwrap_used, reason = "a panic is how a fuzz target reports")]

mod anchors;
mod arguments;
mod code;
mod documents;
mod files;
mod import;
mod nesting;
mod partners;
mod scratch;
mod search;

pub use anchors::anchors;
pub use arguments::arguments;
pub use code::code;
pub use documents::documents;
pub use import::{import, round_trip};
pub use nesting::nesting;
pub use partners::partners;
pub use search::search;
