//! One note as one Markdown file. Text in, text out.
//!
//! Repositories keep these files for ever and merge them with plain git, so the layout follows two
//! rules. Lines that change for different reasons are kept apart by lines that never change. And
//! what two branches may both add, a [`Confirmation`], is a file of its own, so there is nothing to
//! merge. No file holds source text: the price is that a diff needs git's history, and that without
//! it a change is weighed from a [`Sketch`].

mod anchors;
mod confirmation;
mod fingerprints;
mod names;
mod page;
mod sketch;
mod yaml;

pub use anchors::AnchorList;
pub use confirmation::Confirmation;
pub use names::{id_in_name, is_confirmation, note_file_name, slug};
pub use page::Page;
pub use sketch::{Redrawn, Sketch};
pub use yaml::quoted;

/// Why a file is no note.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Fault {
    #[error("it has merge conflict markers, from line {0}")]
    Conflict(usize),
    #[error("its front matter is not valid: {0}")]
    FrontMatter(String),
    #[error("it has no text")]
    Empty,
}

/// 16 hexadecimal digits that stand for some texts.
fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let joined = parts.into_iter().collect::<Vec<_>>().join("\0");
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(joined.as_bytes()))
}
