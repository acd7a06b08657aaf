//! What a note states, and what a change of code does to it.
//!
//! A note is read into *mentions*, which may name code, and *terms*: the names, values and words by
//! which the lines that it speaks of are found. A change is then weighed by what it does to those
//! lines. All of it is text in and text out, in any programming language, with no parser and no
//! model. The price is that meaning is only approximated, so doubt counts against the note.

mod change;
mod code;
mod note;
mod quantity;
pub mod words;

pub use crate::change::{Assessment, Change, Conflict, Role, Severity};
pub use crate::code::{Line, declared_names, lines};
pub use crate::note::{
    Cue, Denial, Mention, Shape, Statement, Term, TermKind, TermSet, Terms, code_spans,
};
