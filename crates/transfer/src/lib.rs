//! Moving data out of a store and into it.
//!
//! Everything travels as a stream of [`Record`]s. An export writes them; each source, our own
//! format among them, is a reader that yields them; one importer checks them and stores them in
//! batches. Records keep or derive their ids, so an import that is repeated, or run again after a
//! kill, stores each once.

mod backup;
mod export;
mod files;
mod import;
mod input;
mod record;
mod sources;

pub use backup::backup;
pub use export::{Exported, Selection, export_file, export_lines, export_markdown};
pub use import::{Destination, Options, Problem, Report, Tally};
pub use record::{FORMAT_VERSION, Record};
pub use sources::{Source, import};

/// Hears how much is done, and of how much.
pub type Progress<'a> = &'a dyn Fn(u64, u64);
