//! The places where a file may name something that is declared elsewhere.

use serde::{Deserialize, Serialize};

use super::ExprId;
use crate::Word;

/// A word of a file that is no comment, keyword, declaration, label or local variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Occurrence {
    /// From 1.
    pub line: u32,
    /// Which word.
    pub word: Word,
    /// What is known of it.
    pub kind: OccurrenceKind,
}

/// What the extractor made of an [`Occurrence`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum OccurrenceKind {
    /// It is the last name of this expression.
    Expr(ExprId),
    /// It is code that the extractor passed over.
    Code,
    /// It stands in a string.
    Text,
    /// It stands in a list of exported names.
    Exported,
    /// It stands on a line that did not parse.
    Unparsed,
}
