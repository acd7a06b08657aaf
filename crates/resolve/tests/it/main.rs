//! Resolves small projects and compares all their edges with those expected.

mod aliases;
mod go;
mod incremental;
mod java;
mod named;
mod project;
mod python;
mod rust;
mod typescript;
