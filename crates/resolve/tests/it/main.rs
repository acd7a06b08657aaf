//! Resolves small projects and compares all their edges with those expected.

mod incremental;
mod project;
mod python;
mod typescript;
