//! One folder a language. Each gives a [`Frontend`].

mod go;
mod java;
mod python;
mod rust;
mod text;
mod typescript;
mod walk;

use std::ops::Range;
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
    pub(crate) quirks: Quirks,
}

/// Ways around the faults of a grammar.
///
/// A stand-in is a text that the parser reads in place of the file's own. It has the same length, so its
/// tree fits the real text, from which every token is read.
pub(crate) struct Quirks {
    /// A stand-in for a text that would be slow to parse.
    pub(crate) before_parsing: fn(&str) -> Option<String>,
    /// A stand-in for valid code that gave the tree under this root, which has errors.
    pub(crate) after_errors: fn(Node<'_>, &str) -> Option<String>,
    /// Where a symbol ends, given the text and the part of the symbol's node that follows its last token.
    pub(crate) end_of_symbol: fn(&str, Range<u32>) -> u32,
}

impl Quirks {
    const NONE: Self = Self {
        before_parsing: |_| None,
        after_errors: |_, _| None,
        end_of_symbol: |_, tail| tail.end,
    };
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
        Language::Json | Language::Toml | Language::Yaml | Language::Properties | Language::Env => {
            None
        }
    }
}
