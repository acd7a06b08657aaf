//! One folder a language. Each gives a [`Frontend`].

mod go;
mod java;
mod python;
mod rust;
mod typescript;
mod walk;

use std::sync::LazyLock;

use crate::Language;
use crate::parse::{Grammar, Node};
use crate::recorder::Recorder;
use crate::tokens::Treat;

/// How one language is read. Both functions may recurse freely over the tree: its depth is bounded,
/// and a deep one is walked on a stack to match.
pub(crate) struct Frontend {
    pub(crate) grammar: LazyLock<Grammar>,
    /// Records what the file under this root declares and uses.
    pub(crate) extract: fn(Node<'_>, &mut Recorder),
    /// Says which tokens count in fingerprints, and how they are spelt.
    pub(crate) treat: fn(Node<'_>) -> Treat<'_>,
}

pub(crate) fn frontend(language: Language) -> Option<&'static Frontend> {
    match language {
        Language::Go => Some(&go::FRONTEND),
        Language::Java => Some(&java::FRONTEND),
        Language::Rust => Some(&rust::FRONTEND),
        Language::Python => Some(&python::FRONTEND),
        Language::JavaScript => Some(&typescript::JAVASCRIPT),
        Language::TypeScript => Some(&typescript::TYPESCRIPT),
        Language::Tsx => Some(&typescript::TSX),
        _ => None,
    }
}
