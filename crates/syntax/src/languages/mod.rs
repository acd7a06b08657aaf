//! One folder a language. Each gives a [`Frontend`].

pub(crate) mod go;
pub(crate) mod java;
pub(crate) mod python;
pub(crate) mod rust;
mod text;
pub(crate) mod typescript;
mod walk;

use std::ops::Range;
use std::sync::LazyLock;

use crate::parse::{Grammar, Node};
use crate::recorder::Recorder;
use crate::tokens::TokenRule;

/// How one language is read. Both functions may recurse freely over the tree: its depth is bounded,
/// and a deep one is walked on a stack to match.
pub(crate) struct Frontend {
    pub(crate) grammar: LazyLock<Grammar>,
    /// Records what the file under this root declares and uses.
    pub(crate) extract: fn(Node<'_>, &mut Recorder),
    /// Says which tokens count in fingerprints, and how they are spelt.
    pub(crate) treat: fn(Node<'_>) -> TokenRule<'_>,
    pub(crate) quirks: Quirks,
}

/// Ways around the faults of a grammar.
///
/// A stand-in is a text that the parser reads in place of the file's own. It has the same length, so its
/// tree fits the real text, from which every token is read.
pub(crate) struct Quirks {
    /// A stand-in for a text that would be slow to parse.
    pub(crate) before_parsing: fn(&str) -> Option<String>,
    /// A stand-in for a text with errors, in which no word misleads the grammar. The first edition had none.
    pub(crate) respell: fn(&str) -> Option<String>,
    /// A stand-in for valid code that gave the tree under this root, which has errors.
    pub(crate) after_errors: fn(Node<'_>, &str) -> Option<String>,
    /// Where a symbol ends, given the text and the part of the symbol's node that follows its last token.
    pub(crate) end_of_symbol: fn(&str, Range<u32>) -> u32,
}

impl Quirks {
    pub(crate) const NONE: Self = Self {
        before_parsing: |_| None,
        respell: |_| None,
        after_errors: |_, _| None,
        end_of_symbol: |_, tail| tail.end,
    };
}
